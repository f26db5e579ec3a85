"""A grading worksheet that Moodle imports.

A comment in it replaces Moodle's, and a blank one erases it. So grades and comments are two files.
"""

import re
from collections import Counter
from decimal import Decimal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.points import format_points, parse_points
from essaygrade.answers.readers import Table
from essaygrade.answers.spreadsheets import Cell
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student
from essaygrade.courses.names import could_be_one_person
from essaygrade.grading.release.counting import rounded
from essaygrade.grading.release.results import feedback_on_all
from essaygrade.grading.release.totals import Grade
from lti.lms.moodle.grades import comment_html
from lti.lms.totals import FileGrades

_PARTICIPANT = re.compile(r"Participant \d+")
_NUMBERED = re.compile(r"\D+?(\d+)")
_MAXIMUM = re.compile(r"\d+([.,])\d+")
_SIGNS_AFTER_A_BREAK = re.compile(r"[;\t\r\n][-=+@\s]+")
_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "-=+@"}
_HEADERS = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")
_UPLOAD_IT = gettext_noop(
    "Download the assignment's grading worksheet from Moodle, and choose it here."
)


def worksheet(
    grades: FileGrades, blank: Table | None, *, replaces: bool = False
) -> list[list[Cell]]:
    """Grades with comments, for students who have a comment here and nothing in Moodle yet.

    With `replaces`, whatever they have in Moodle. If nobody has a comment, it is the grades alone.
    """
    if not any(map(_comment, grades.complete.values())):
        return grades_worksheet(grades, blank)
    if not (blank or replaces):
        raise Refused(
            _("Only Moodle's own worksheet tells who has a comment there already. %(remedy)s")
            % {"remedy": _(_UPLOAD_IT)}
        )
    header, *rows = _filled(grades, blank, replaces=replaces) if blank else _made(grades)
    if not header[3:]:
        raise Refused(_("That assignment has no feedback comments. Download the grades instead."))
    if not (commented := [row for row in rows if row[3]]):
        raise Refused(
            _(
                "Everyone with a comment here has a grade or a comment in Moodle already. Download "
                "the grades alone, or choose to replace Moodle's comments."
            )
        )
    return [header, *commented]


def grades_worksheet(grades: FileGrades, blank: Table | None) -> list[list[Cell]]:
    return [row[:3] for row in (_filled(grades, blank) if blank else _made(grades))]


def _made(grades: FileGrades) -> list[list[Cell]]:
    if not grades.complete:
        raise Refused(_("No student has a complete total yet."))
    if not all(map(_is_participant, grades.complete)):
        raise Refused(
            _("Moodle's participant numbers are not known here. %(remedy)s")
            % {"remedy": _(_UPLOAD_IT)}
        )
    rows: list[list[Cell]] = [
        # With no date, Moodle asks before it overwrites a grade that was given there.
        [student.key, grade.total, None, _comment(grade)]
        for student, grade in grades.complete.items()
    ]
    return [list(_HEADERS), *rows]


def _is_participant(student: Student) -> bool:
    """A named folder of a ZIP may be a group's, whose number would be some other participant's."""
    is_vouched_for = bool(student.email) or student.is_nameless
    return is_vouched_for and bool(_PARTICIPANT.fullmatch(student.key))


def _filled(grades: FileGrades, blank: Table, *, replaces: bool = False) -> list[list[Cell]]:
    """By position, since Moodle translates the headers and wants its own back.

    A comment is None where Moodle may have one: a picture leaves no trace in the worksheet.
    """
    first = blank.rows[0].cells
    numbers = {place for place, cell in enumerate(first) if _MAXIMUM.fullmatch(cell)}
    # The maximum follows the grade, which may be empty.
    place = min((place for place in numbers if place + 1 not in numbers), default=len(first))
    if not _NUMBERED.fullmatch(first[0]) or len(first) < place + 3:
        raise Refused(
            _("That is not a grading worksheet with a grade in points. %(remedy)s")
            % {"remedy": _(_UPLOAD_IT)}
        )
    maximum, grade_place = first[place], place - 1
    # The comments come last, after the date of the grade, in an assignment that has them.
    dates = [place for place, header in enumerate(blank.headers) if header.endswith((")", "）"))]
    date_place = dates[-1] if dates else len(first) - 1
    places = [0, grade_place, *range(date_place, min(date_place + 2, len(first)))]

    rows: list[list[Cell]] = []
    find, found = _Finder(grades), set()
    for row in blank.rows:
        if student := find(row.cells[: grade_place + 1]):
            found.add(student)
            grade = grades.complete[student]
            points = rounded(grade.total * _number(maximum) / grades.out_of)
            written = format_points(points).replace(".", "," if "," in maximum else ".")
            identifier, _old_grade, date, *comment = (row.cells[place] for place in places)
            rows.append([identifier, written, date.strip("-")])
            is_free = replaces or not (any(comment) or date.strip("-"))
            rows[-1] += [_comment(grade) if is_free else None] * len(comment)
    if not rows:
        raise Refused(_("No row of that worksheet is a student with a complete total here."))
    grades.require_known(found.__contains__)
    return [[blank.headers[place] for place in places], *rows]


class _Finder:
    """By email; else by participant number, which differs from one assignment to the next."""

    def __init__(self, grades: FileGrades) -> None:
        self._by_key = {student.key: student for student in grades.complete}
        emails = [
            (email.lower(), student)
            for student in grades.complete
            for email in {one.email for one in student.people.all()} or {student.email}
        ]
        counts = Counter(email for email, _ in emails)
        self._by_email = {email: one for email, one in emails if email and counts[email] == 1}

    def __call__(self, cells: list[str]) -> Student | None:
        number = _NUMBERED.fullmatch(cells[0])
        by_email = next(filter(None, (self._by_email.get(cell.lower()) for cell in cells)), None)
        student = self._by_key.get(f"Participant {number[1]}" if number else "")
        if by_email or student is None:
            return by_email
        # A group's folder in a ZIP has a number too, which is no participant's.
        is_named_alike = any(could_be_one_person(student.name, cell) for cell in cells[1:])
        return student if student.is_nameless or is_named_alike else None


def _number(text: str) -> Decimal:
    return parse_points(re.sub(r"([.,]\d\d)0+$", r"\1", text))


def _comment(grade: Grade) -> str:
    """Signs that could begin a formula become entities, or `as_csv` would add apostrophes."""
    html = comment_html(feedback_on_all(grade.marks))
    return _SIGNS_AFTER_A_BREAK.sub(lambda found: found[0].translate(_ENTITIES), html)
