"""A CSV that Canvas's gradebook imports. It takes no comments, and a blank would clear a grade."""

import re
from collections import Counter, defaultdict
from contextlib import suppress

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.models import Assessment
from essaygrade.answers.readers import Table
from essaygrade.answers.spreadsheets import Cell
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student
from essaygrade.courses.names import is_local_key, spellings
from essaygrade.grading.release import outbox
from lti.lms.canvas import oauth
from lti.lms.canvas.connector import CanvasConnector, why_column
from lti.lms.column import Column
from lti.lms.totals import FileGrades
from lti.models import CourseLink, Source, Vendor

_UPLOAD_IT = gettext_noop("Export the course's gradebook from Canvas, and choose it here.")
_SCHOOLS_ID = re.compile(r"SIS User ID|SIS Login ID|Integration ID", re.IGNORECASE)


def gradebook_file(grades: FileGrades, exported: Table | None) -> list[list[Cell]]:
    """The rows of a file to import into Canvas's gradebook.

    Canvas goes by the ID alone, so each one comes from its roster or from its own export.
    """
    assessment = grades.assessment
    link = CourseLink.objects.filter(
        course=assessment.course, deployment__platform__vendor=Vendor.CANVAS
    ).first()
    if Source.objects.filter(assessment=assessment, is_anonymous=True).exists():
        raise Refused(
            _("Canvas imports no grades while marking is anonymous. Release them instead.")
        )
    if exported and len(exported.headers) < 3:
        raise Refused(_("That is not a Canvas gradebook. %(remedy)s") % {"remedy": _(_UPLOAD_IT)})
    listed = _Listed(exported) if exported else None

    def ids(student: Student) -> list[str]:
        if link and student.is_matched:
            return [person.lms_id for person in student.people.all() if person.lms_id]
        return listed.ids_of(student) if listed else []

    rows: list[list[Cell]] = [
        [str(student), canvas_id, None, grade.total]
        for student, grade in grades.complete.items()
        for canvas_id in ids(student)
    ]
    if not rows:
        remedy = _("Match the students to the roster first.") if link else _(_UPLOAD_IT)
        raise Refused(
            _("No student with a complete total has a known Canvas ID. %(remedy)s")
            % {"remedy": remedy}
        )
    counts = Counter(row[1] for row in rows)
    if twice := [str(row[0]) for row in rows if counts[row[1]] > 1]:
        raise Refused(
            _("Canvas has one student where there are several here: %(names)s.")
            % {"names": ", ".join(twice[:6])}
        )
    grades.require_known(ids)
    # There is no Points Possible row, since importing one changes the assignment's points.
    return [["Student", "ID", "Section", _heading(assessment, link)], *rows]


class _Listed:
    """The students in Canvas's own export, by each of their identifiers."""

    def __init__(self, table: Table) -> None:
        # The name is in two columns if the gradebook splits it.
        own = 2 if table.headers[2] == "ID" else 1
        schools = [n for n, title in enumerate(table.headers) if _SCHOOLS_ID.fullmatch(title)]
        self._names: dict[str, set[str]] = {}
        self._by_schools_id: dict[str, set[str]] = defaultdict(set)
        for cells in (row.cells for row in table.rows if row.cells[own]):
            self._names[cells[own]] = spellings(" ".join(cells[:own]))
            for identifier in filter(None, (cells[place] for place in schools)):
                self._by_schools_id[identifier.casefold()].add(cells[own])

    def ids_of(self, student: Student) -> list[str]:
        """Their Canvas ID, if exactly one row has an identifier of theirs and no other name."""
        keys = [student.email]
        # Without a name to confirm it, a small number may mean something in one file only.
        if student.name or not is_local_key(student.key):
            keys.append(student.key)
        found = {one for key in keys for one in self._by_schools_id.get(key.casefold(), ())}
        if student.name:
            names = spellings(student.name)
            found = {one for one in found | {student.key} if names & self._names.get(one, set())}
        return list(found) if len(found) == 1 else []


def _heading(assessment: Assessment, link: CourseLink | None) -> str:
    """Where a release would go. Without an ID, Canvas goes by the title, or asks."""
    source = Source.objects.filter(assessment=assessment).first()
    last = outbox.delivered().filter(release__assessment=assessment).last()
    is_in_column = last is not None and last.release.gradebook == Column.key
    if link and (is_in_column or (source and _needs_column(link, source))):
        return f"{assessment.title[:235]} (essaygrade)"
    return f"{assessment.title} ({source.activity_id})" if source else assessment.title


def _needs_column(link: CourseLink, source: Source) -> bool:
    """Whether Canvas says that the activity takes no points. The file is made without it too."""
    with suppress(Refused):
        if instructor := oauth.permitting_instructor(link):
            listed = CanvasConnector(link, instructor, retries=False).activities()
            return any(why_column(one) for one in listed if one.id == source.activity_id)
    return False
