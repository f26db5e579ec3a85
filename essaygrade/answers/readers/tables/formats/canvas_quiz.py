"""Canvas's Student Analysis reports: who and when, then a few columns for each question."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.documents import html_text, is_handed_in, unread_in
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.formats.plain import Asked, TableFormat, Written
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import POSSIBLE_POINTS, canvas_questions
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.records import DocumentRecord

_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_ONLY_NAMED = gettext_noop(
    "The report only names this file. Add the quiz's ZIP, from “Download All Files”."
)
_EARNED = re.compile(r"-?\d{1,5}(?:[.,]\d{1,20})?", re.ASCII)
_TYPED_ITEMS = re.compile(r"essay|fill|file", re.IGNORECASE)


class _StudentAnalysis(TableFormat):
    title = gettext_noop("Canvas's Student Analysis report")
    has_attempts = True
    is_rough = True

    @property
    def answer_places(self) -> list[int]:
        raise NotImplementedError

    def fits(self) -> bool:
        return bool(self.answer_places)

    def roles(self) -> list[ColumnRole]:
        name, user_id = self.headed("name"), self.headed("id")
        # An anonymous survey has no names, which leaves at most three columns before the date.
        if self._submitted is not None and self._leading.index(self._submitted) >= 4:
            name = self._leading[0] if name is None else name
            user_id = self._leading[1] if user_id is None else user_id
        roles = self.with_roles({ColumnRole.NAME: name, ColumnRole.STUDENT_ID: user_id})
        for place in self.answer_places:
            roles[place] = ColumnRole.ANSWER
        return roles

    def oldest_first(self, attempts: Sequence[Row]) -> list[Row]:
        if None in map(self.attempt_number, attempts):
            return list(reversed(attempts))  # Canvas lists the latest first
        return sorted(attempts, key=lambda row: self.attempt_number(row) or 0)

    def attempt_number(self, row: Row) -> int | None:
        cell = "" if self._attempt is None else row.cells[self._attempt]
        return int(cell) if cell.isdecimal() and len(cell) < 10 else None

    def lms_points(self, columns: AnswerColumns, row: Row) -> Decimal | None:
        place = columns.places[ColumnRole.ANSWER]
        beside = "".join(row.cells[place + 1 : place + 2])
        is_given = place in self.answer_places and _EARNED.fullmatch(beside)
        return Decimal(beside.replace(",", ".")) if is_given else None

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        text = columns.cell(row, ColumnRole.ANSWER)
        if text and columns.places[ColumnRole.ANSWER] in self._uploads:
            return "", (DocumentRecord(text, b"", problem=_(_ONLY_NAMED)),)
        return text, ()

    @cached_property
    def _uploads(self) -> set[int]:
        """The file-upload questions, whose cells hold the names of files."""
        return {p for p in self.answer_places if self.holding(is_handed_in, [p]) is not None}

    @cached_property
    def _leading(self) -> list[int]:
        return [place for place in range(self.answer_places[0]) if self.headers[place]]

    @cached_property
    def _attempt(self) -> int | None:
        place = self.headed("attempt")
        is_after_date = self._submitted not in (None, self._leading[-1])
        return self._leading[-1] if place is None and is_after_date else place

    @cached_property
    def _submitted(self) -> int | None:
        return self.holding(_DATE.match, self._leading[::-1])


class ClassicAnalysis(_StudentAnalysis):
    """The student analysis of a Canvas classic quiz.

    Each question has "<id>: <text>", then a column headed by its possible points.
    """

    @cached_property
    def answer_places(self) -> list[int]:
        places = canvas_questions(self.headers)
        return places if places and places[0] >= 2 else []

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        place = columns.places[ColumnRole.ANSWER]
        if place not in self.answer_places:
            return super().questions(columns, rows, occurrence)
        key, _, text = columns.header.partition(":")
        if not key.isdecimal():
            key, text = stable_key(columns.header), columns.header
        worth = self.headers[place + 1]
        if POSSIBLE_POINTS.fullmatch(worth):
            worth = f"{Decimal(worth.replace(',', '.')):.2f}"
        asked = Asked(key, text.strip() or key, text.strip(), worth=worth)
        # A question that was drawn and left blank has its zero points beside it.
        return [asked if any(row.cells[place : place + 2]) else None for row in rows]


class NewQuizAnalysis(_StudentAnalysis):
    """The student analysis of Canvas's New Quizzes.

    Each question has ItemID, ItemType, its text, EarnedPoints and Status.
    """

    @cached_property
    def answer_places(self) -> list[int]:
        bare = [re.sub(r"[\W_]", "", header.casefold()) for header in self.headers]
        return [n for n in range(2, len(bare)) if bare[n - 2 : n] == ["itemid", "itemtype"]]

    def warnings(self) -> list[str]:
        return [_("The report does not say what each question is worth. Check the maximums.")]

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        place = columns.places[ColumnRole.ANSWER]
        if place not in self.answer_places:
            return super().questions(columns, rows, occurrence)
        # The header cannot be the text of several items.
        is_one_item = len(set(self.column(place - 2)) - {""}) == 1
        text = html_text(columns.header) if is_one_item else ""
        return [
            Asked(key, text or key, text, is_choice=not _TYPED_ITEMS.search(kind)) if key else None
            for key, kind in (row.cells[place - 2 : place] for row in rows)
        ]

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        text, documents = super().answer(columns, row)
        if re.fullmatch(r"<(?:p|div|ul|ol|h\d)\b.*>", text, re.DOTALL):
            return html_text(text), unread_in(text)
        return text, documents
