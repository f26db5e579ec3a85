"""A grading worksheet that Moodle imports. Only graded rows are in it: a blank erases a comment."""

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
from essaygrade.grading.release.results import feedback_on_all
from lti.lms.gradebook import Grade, rounded
from lti.lms.moodle.grades import comment_html
from lti.lms.totals import FinalGrades

_PARTICIPANT = re.compile(r"Participant \d+")
_NUMBERED = re.compile(r"\D+?(\d+)")
_MAXIMUM = re.compile(r"\d+([.,])\d+")
_SIGNS_AFTER_A_BREAK = re.compile(r"[;\t\r\n][-=+@\s]+")
_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "-=+@"}
_HEADERS = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")
_UPLOAD_IT = gettext_noop(
    "Download the assignment's grading worksheet from Moodle, and choose it here."
)


def worksheet(grades: FinalGrades, blank: Table | None) -> list[list[Cell]]:
    """The rows of a grading worksheet: `blank` filled in, or else one for a Moodle in English."""
    header, *rows = _filled(grades, blank) if blank else _made(grades)
    if not any(row[3:] and row[3] for row in rows):
        return [row[:3] for row in (header, *rows)]
    if at_risk := [str(row[0]) for row in rows if row[3] is None]:
        raise Refused(
            _(
                "Moodle has a comment for %(students)s and there is none here. A worksheet would "
                "erase it. Give them feedback here, or download the grades only."
            )
            % {"students": ", ".join(at_risk[:5])}
        )
    return [header, *rows]


def grades_worksheet(grades: FinalGrades, blank: Table | None) -> list[list[Cell]]:
    return [row[:3] for row in (_filled(grades, blank) if blank else _made(grades))]


def _made(grades: FinalGrades) -> list[list[Cell]]:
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


def _filled(grades: FinalGrades, blank: Table) -> list[list[Cell]]:
    """By position, since Moodle translates the headers and wants its own back.

    A comment that only Moodle has is None: its copy in the worksheet has lost its formatting.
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
    find = _Finder(grades)
    for row in blank.rows:
        if grade := find(row.cells[: grade_place + 1]):
            points = rounded(grade.total * _number(maximum) / grades.out_of)
            written = format_points(points).replace(".", "," if "," in maximum else ".")
            identifier, _old_grade, date, *comment = (row.cells[place] for place in places)
            rows.append([identifier, written, date.strip("-")])
            rows[-1] += [_comment(grade) or (None if theirs else "") for theirs in comment]
    if not rows:
        raise Refused(_("No row of that worksheet is a student with a complete total here."))
    return [[blank.headers[place] for place in places], *rows]


class _Finder:
    """By email; else by participant number, which differs from one assignment to the next."""

    def __init__(self, grades: FinalGrades) -> None:
        self._grades = grades.complete
        self._by_key = {student.key: student for student in grades.complete}
        emails = [
            (email.lower(), grade)
            for student, grade in grades.complete.items()
            for email in {one.email for one in student.people.all()} or {student.email}
        ]
        counts = Counter(email for email, _ in emails)
        self._by_email = {email: grade for email, grade in emails if email and counts[email] == 1}

    def __call__(self, cells: list[str]) -> Grade | None:
        number = _NUMBERED.fullmatch(cells[0])
        by_email = next(filter(None, (self._by_email.get(cell.lower()) for cell in cells)), None)
        student = self._by_key.get(f"Participant {number[1]}" if number else "")
        if by_email or student is None:
            return by_email
        # A group's folder in a ZIP has a number too, which is no participant's.
        is_named_alike = any(could_be_one_person(student.name, cell) for cell in cells[1:])
        return self._grades[student] if student.is_nameless or is_named_alike else None


def _number(text: str) -> Decimal:
    return parse_points(re.sub(r"([.,]\d\d)0+$", r"\1", text))


def _comment(grade: Grade) -> str:
    """Signs that could begin a formula become entities, or `as_csv` would add apostrophes."""
    html = comment_html(feedback_on_all(grade.marks))
    return _SIGNS_AFTER_A_BREAK.sub(lambda found: found[0].translate(_ENTITIES), html)
