"""Whose each row of a table is."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_NAME_LENGTH
from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.layout import Columns
from essaygrade.answers.readers.tables.numbers import is_scientific
from essaygrade.answers.readers.tables.resaved import whole_numbers
from essaygrade.answers.records import StudentRecord


def participant_key(number: str) -> str:
    """Moodle's number for a student within one assignment, the same in its ZIP and worksheet."""
    return f"Participant {int(number)}"


def read_students(columns: Columns, rows: Sequence[Row]) -> list[StudentRecord | None]:
    """A student per row, or None where a row names nobody."""
    if not columns.places:
        return [StudentRecord(f"Row {ordinal}") for ordinal in range(1, len(rows) + 1)]
    first_seen: dict[str, tuple[Row, StudentRecord]] = {}
    students: list[StudentRecord | None] = []
    numbers = whole_numbers([columns.cell(row, ColumnRole.STUDENT_ID) for row in rows])
    for row, number in zip(rows, numbers, strict=True):
        student = _student(columns, row, number)
        if student is None:
            students.append(None)
            continue
        # A name typed in another letter case is the same person, but an ID need not be.
        same = student.key.casefold() if student.key == student.name else student.key
        first_row, first = first_seen.setdefault(same, (row, student))
        if student.is_other_than(first.name, first.email):
            raise UnreadableFile(
                _(
                    "“%(key)s” is %(first)s in row %(first_row)s but %(second)s in row "
                    "%(second_row)s. Give each their own ID."
                )
                % {
                    "key": student.key,
                    "first": first.name or first.email,
                    "first_row": first_row.number,
                    "second": student.name or student.email,
                    "second_row": row.number,
                }
            )
        students.append(first)
    return students


def _student(columns: Columns, row: Row, number: str) -> StudentRecord | None:
    # `whole_numbers` leaves "1.23457E+11" as it is.
    if is_scientific(number):
        raise UnreadableFile(
            _(
                "Row %(number)s has the student ID “%(id)s”, whose last digits a spreadsheet "
                "program has dropped. Use the file as it was downloaded, or ignore that column."
            )
            % {"number": row.number, "id": number}
        )
    parts = [columns.cell(row, role) for role in (ColumnRole.FIRST_NAME, ColumnRole.LAST_NAME)]
    name = " ".join((columns.cell(row, ColumnRole.NAME) or " ".join(parts)).split())
    email = columns.cell(row, ColumnRole.EMAIL)
    key = " ".join(number.split()) or email.lower() or name
    if max(len(key), len(name), len(email)) > MAX_NAME_LENGTH:
        raise UnreadableFile(
            _("Row %(number)s has over %(limit)s characters where the student should be.")
            % {"number": row.number, "limit": MAX_NAME_LENGTH}
        )
    return StudentRecord(key, name, email) if key else None
