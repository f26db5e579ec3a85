"""How any table is read. Each LMS's export overrides what it does differently."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from django.utils.translation import gettext as _

from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.readers.tables.cells import Written
from essaygrade.answers.readers.tables.columns import ColumnRole, guess_roles
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import is_label, split_worth
from essaygrade.answers.readers.tables.identity import EMAIL
from essaygrade.answers.readers.tables.layout import AnswerColumns, Columns
from essaygrade.answers.readers.tables.resaved import plain_form
from essaygrade.answers.readers.tables.students import read_students
from essaygrade.answers.readers.tables.table import Table
from essaygrade.answers.records import StudentRecord


@dataclass(frozen=True)
class Asked:
    """The question that one cell answers."""

    key: str
    name: str
    text: str = ""
    label: str = ""
    worth: str = ""
    is_choice: bool = False


class TableFormat:
    title = ""
    has_attempts = False
    """The rows are whole attempts at a quiz, each with every question that it drew."""
    is_rough = False
    """See `AnswerRecord.is_rough`."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.headers = table.headers

    def fits(self) -> bool:
        return True

    def roles(self) -> list[ColumnRole]:
        return guess_roles(self.headers, [row.cells for row in self.table.rows])

    def is_quiz(self) -> bool:
        """Whether the system gives each question a maximum, which the file may lack."""
        return bool(self.title)

    def check(self, roles: Sequence[ColumnRole]) -> None:
        """Raise `UnreadableFile` if this format knows better than to ask for a mapping."""

    def rows(self) -> list[Row]:
        return list(self.table.rows)

    def rows_of_attempt(self, row: Row) -> Sequence[Row]:
        """Every row of the attempt that this one belongs to. The first stands for it."""
        return [row]

    def reason_to_skip(self, row: Row) -> str:
        return ""

    def remark(self, row: Row) -> str:
        return ""

    def warnings(self) -> list[str]:
        return []

    def oldest_first(self, attempts: Sequence[Row]) -> list[Row]:
        return list(attempts)

    def attempt_number(self, row: Row) -> int | None:
        return None

    def lms_points(self, columns: AnswerColumns, row: Row) -> Decimal | None:
        """What the LMS has given the answer."""
        return None

    def students(self, columns: Columns, rows: Sequence[Row]) -> list[StudentRecord | None]:
        return [
            student and replace(student, key=self.student_key(student.key))
            for student in read_students(columns, rows)
        ]

    def student_key(self, key: str) -> str:
        return key

    def goes_by_slot(self, columns: AnswerColumns) -> bool:
        """Whether the column would mix several questions' answers, had the quiz been shuffled."""
        return False

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        """The question that each row answers.

        `occurrence` counts the answer columns that have this header.
        """
        for role in (ColumnRole.QUESTION_ID, ColumnRole.QUESTION):
            if names := {columns.cell(row, role) for row in rows} - {""}:
                # A file of one question may name it only once.
                only_name = next(iter(names)) if len(names) == 1 else ""
                named = cache(_named)
                return [
                    named(
                        role,
                        columns.cell(row, role) or only_name,
                        columns.cell(row, ColumnRole.QUESTION),
                    )
                    for row in rows
                ]
        header, worth = split_worth(columns.header)
        name = header if occurrence == 1 else f"{header} ({occurrence})"
        label, text = (header, "") if is_label(header) else ("", header)
        return [Asked(stable_key(name), name, text, label, worth)] * len(rows)

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        return self.text(columns, row, ColumnRole.ANSWER), ()

    def text(self, columns: AnswerColumns, row: Row, role: ColumnRole) -> str:
        # What is left of a Moodle report still has "-" for nothing; elsewhere a student wrote it.
        cell = columns.cell(row, role)
        is_moodles = re.fullmatch(r"(response|vastaus|antwort|svar) \d+", columns.header, re.I)
        return "" if cell == "-" and is_moodles else cell

    def unrecognised(self, places: Sequence[int]) -> list[str]:
        """A warning about these columns, which may hold answers."""
        headers = ", ".join(f"“{self.headers[place][:40] or place + 1}”" for place in places)
        doubt = _("Not recognised as questions: %(headers)s. Map any that is one as “Answer”.")
        return [doubt % {"headers": headers}] if places else []

    def column(self, place: int) -> list[str]:
        return [row.cells[place] for row in self.table.rows]

    def headed(self, *names: str) -> int | None:
        """The first column with one of these headers, less its spaces and punctuation."""
        bare = ["".join(re.findall(r"[^\W_]", header.casefold())) for header in self.headers]
        return next((place for place, header in enumerate(bare) if header in names), None)

    def holding(self, test: Callable[[str], object], places: Sequence[int]) -> int | None:
        """The first of these columns in which most of what is filled in passes the test."""
        for place in places:
            cells = [cell for cell in self.column(place) if cell not in ("", "-")]
            passing = sum(bool(test(cell) or test(plain_form(cell))) for cell in cells)
            if 2 * passing > len(cells):
                return place
        return None

    def email_among(self, places: Sequence[int]) -> int | None:
        return self.holding(EMAIL.fullmatch, places)

    def with_roles(self, places: dict[ColumnRole, int | None]) -> list[ColumnRole]:
        by_place = {place: role for role, place in places.items()}
        return [by_place.get(place, ColumnRole.IGNORED) for place in range(len(self.headers))]


def _named(role: ColumnRole, name: str, text: str) -> Asked | None:
    if not name:
        return None
    if role == ColumnRole.QUESTION:
        return Asked(stable_key(name), name, text=name)
    return Asked(stable_key(name), name, text, label=name)
