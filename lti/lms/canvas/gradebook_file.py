"""A CSV that Canvas's gradebook imports. It takes no comments, and a blank would clear a grade."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers import Table
from essaygrade.answers.spreadsheets import Cell
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student
from essaygrade.courses.names import spellings
from lti.lms.totals import FinalGrades
from lti.models import ActivityKind, CourseLink, Source, Vendor

_UPLOAD_IT = gettext_noop("Export the course's gradebook from Canvas, and choose it here.")


def gradebook_file(grades: FinalGrades, exported: Table | None) -> list[list[Cell]]:
    """The rows of a file to import into Canvas's gradebook.

    Canvas goes by the ID alone, so each one comes from its roster or from its own export.
    """
    assessment = grades.assessment
    is_canvas = CourseLink.objects.filter(
        course=assessment.course, deployment__platform__vendor=Vendor.CANVAS
    ).exists()
    if Source.objects.filter(assessment=assessment, is_anonymous=True).exists():
        raise Refused(
            _("Canvas imports no grades while marking is anonymous. Release them instead.")
        )
    if exported and len(exported.headers) < 3:
        raise Refused(_("That is not a Canvas gradebook. %(remedy)s") % {"remedy": _(_UPLOAD_IT)})
    names = {row.cells[1]: row.cells[0] for row in exported.rows} if exported else {}

    def ids(student: Student) -> list[str]:
        if is_canvas and student.is_matched:
            return [person.lms_id for person in student.people.all() if person.lms_id]
        is_same_person = spellings(student.name) & spellings(names.get(student.key, ""))
        return [student.key] if is_same_person else []

    rows: list[list[Cell]] = [
        [str(student), canvas_id, None, grade.total]
        for student, grade in grades.complete.items()
        for canvas_id in ids(student)
    ]
    if not rows:
        remedy = _("Match the students to the roster first.") if is_canvas else _(_UPLOAD_IT)
        raise Refused(
            _("No student with a complete total has a known Canvas ID. %(remedy)s")
            % {"remedy": remedy}
        )
    # There is no Points Possible row, since importing one changes the assignment's points.
    return [["Student", "ID", "Section", _heading(grades)], *rows]


def _heading(grades: FinalGrades) -> str:
    """Without an ID, Canvas goes by the title, or asks which assignment is meant."""
    title = grades.assessment.title
    source = Source.objects.filter(assessment=grades.assessment).first()
    if source and source.kind == ActivityKind.NEW_QUIZ:
        return f"{title} (essaygrade)"
    return f"{title} ({source.activity_id})" if source else title
