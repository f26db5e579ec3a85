"""Canvas's Student Analysis reports: who and when, then a few columns for each question."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.documents import html_text, is_handed_in
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.readers.tables.cells import Written, read_cell
from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.common.plain import Asked, TableFormat
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import (
    canvas_questions,
    reads_as_question,
)
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.readers.tables.numbers import is_number, number_from
from essaygrade.answers.records import DocumentRecord

_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_ONLY_NAMED = gettext_noop(
    "The report only names this file. Add the quiz's ZIP, from “Download All Files”."
)
_TYPED_ITEMS = re.compile(r"essay|fill|file", re.IGNORECASE)
# How pandas, R, Power Query and others tell a repeated header's copies apart.
_COPY_OF_POINTS = re.compile(r"(\d+[.,]\d+(?=\.)|\d+(?:[.,]\d+)?(?=\.\.|[_ (]))[._ (]+\d+\)?")
_ITEM_HEADERS = ("itemid", "itemtype", "earnedpoints", "status")


class _StudentAnalysis(TableFormat):
    title = gettext_noop("Canvas's Student Analysis report")
    has_attempts = True
    is_rough = True

    @property
    def answer_places(self) -> list[int]:
        raise NotImplementedError

    @property
    def beside_answers(self) -> set[int]:
        """The columns that describe a question or its mark."""
        raise NotImplementedError

    def fits(self) -> bool:
        return bool(self.answer_places)

    def warnings(self) -> list[str]:
        known = {*self.answer_places, *self.beside_answers}
        unknown = [
            place
            for place in range(self.answer_places[0], len(self.headers))
            if place not in known and not self._is_total(place)
        ]
        return self.unrecognised(unknown)

    def _is_total(self, place: int) -> bool:
        cells = set(self.column(place)) - {""}
        is_last = place > self.answer_places[-1] and not reads_as_question(self.headers[place])
        return not cells or (is_last and all(map(is_number, cells)))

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
        cell = "" if self._attempt is None else _whole(row.cells[self._attempt])
        return int(cell) if cell.isdecimal() and len(cell) < 10 else None

    def lms_points(self, columns: AnswerColumns, row: Row) -> Decimal | None:
        place = columns.places[ColumnRole.ANSWER]
        beside = "".join(row.cells[place + 1 : place + 2])
        return number_from(beside) if place in self.answer_places else None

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
        is_after_date = self._submitted not in (None, *self._leading[-1:])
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
        places = canvas_questions(self._unnumbered)
        return places if places and places[0] >= 2 else []

    @property
    def beside_answers(self) -> set[int]:
        places = (place + 1 for place in self.answer_places)
        return {n for n in places if all(map(is_number, filter(None, self.column(n))))}

    def warnings(self) -> list[str]:
        doubt = _(
            "The header “%(header)s” is taken for a maximum of %(points)s, since Excel numbers "
            "repeated headers. Check that question's maximum."
        )
        return super().warnings() + [
            doubt % {"header": header, "points": points}
            for header, points in zip(self.headers, self._unnumbered, strict=True)
            if header != points and header.isdecimal()
        ]

    @cached_property
    def _unnumbered(self) -> list[str]:
        """The headers, with the points as they were before a tool made each one unique."""
        headers: list[str] = []
        copies = 0
        is_unique = len(set(self.headers)) == len(self.headers)
        for place, header in enumerate(self.headers):
            found = _COPY_OF_POINTS.fullmatch(header)
            original = found[1] if found else header
            # An Excel table only adds a number: 1.0, 1.02, 1.03, or 1, 12, 13.
            for cut in range(1, len(header)) if is_unique and is_number(header) else ():
                first, count = header[:cut], headers.count(header[:cut])
                is_in_turn = count and header[cut:] in (str(count + 1), str(copies + 2))
                if is_in_turn and self._has_none_above(first, place):
                    original, copies = first, copies + 1
                    break
            headers.append(original)
        return headers

    def _has_none_above(self, worth: str, place: int) -> bool:
        most = number_from(worth) or 0
        return all((number_from(cell) or 0) <= most for cell in self.column(place))

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        place = columns.places[ColumnRole.ANSWER]
        if place not in self.answer_places:
            return super().questions(columns, rows, occurrence)
        key, _, text = columns.header.partition(":")
        if not key.isdecimal():
            key, text = stable_key(columns.header), columns.header
        stated = number_from(self._unnumbered[place + 1])
        worth = "" if stated is None else f"{stated:.2f}"
        asked = Asked(key, text.strip() or key, text.strip(), worth=worth)
        # A question that was drawn and left blank has its zero points beside it.
        return [asked if any(row.cells[place : place + 2]) else None for row in rows]


class NewQuizAnalysis(_StudentAnalysis):
    """The student analysis of Canvas's New Quizzes.

    Each question has ItemID, ItemType, its text, EarnedPoints and Status.
    """

    @cached_property
    def answer_places(self) -> list[int]:
        words = self._words
        if ("itemid", "itemtype") not in pairwise(words):
            return []
        # One whole pair shows the format. A question whose headers were edited must not vanish.
        return [
            place
            for place in range(2, len(words))
            if words[place] not in _ITEM_HEADERS
            and (words[place - 1] == "itemtype" or words[place + 1 : place + 2] == ["earnedpoints"])
        ]

    @property
    def beside_answers(self) -> set[int]:
        return {place for place, word in enumerate(self._words) if word in _ITEM_HEADERS}

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        place = columns.places[ColumnRole.ANSWER]
        if place not in self.answer_places:
            return super().questions(columns, rows, occurrence)
        text = html_text(columns.header)
        ids = [n for n in (place - 2, place - 1) if self._words[n] == "itemid"]
        if not ids:
            return [Asked(stable_key(text), text, text)] * len(rows)
        # The header cannot be the text of several items.
        if len(set(self.column(ids[0])) - {""}) != 1:
            text = ""
        items = ((_whole(row.cells[ids[0]]), self._type(place, row)) for row in rows)
        return [
            Asked(key, text or key, text, is_choice=not _TYPED_ITEMS.search(kind)) if key else None
            for key, kind in items
        ]

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        text, documents = super().answer(columns, row)
        # A blank is filled in with plain text, in which a tag is the student's own.
        is_plain = "fill" in self._type(columns.places[ColumnRole.ANSWER], row).casefold()
        if documents or (is_plain and not re.fullmatch(r"<(?:p|div)\b.*</\w+>", text, re.DOTALL)):
            return text, documents
        return read_cell(text)

    def _type(self, place: int, row: Row) -> str:
        return row.cells[place - 1] if self._words[place - 1] == "itemtype" else "essay"

    @cached_property
    def _words(self) -> list[str]:
        """The headers' letters, since a tool may number the repeats: ItemID.1, ItemID (2)."""
        words = [re.sub(r"[\W\d_]", "", header.casefold()) for header in self.headers]
        # A question may well read “Status?”.
        return [
            "" if before == "itemtype" and word != "earnedpoints" else word
            for before, word in pairwise(["", *words])
        ]


def _whole(cell: str) -> str:
    """An ID or a count, which a tool may have saved as 51.0."""
    number = None if cell.isdecimal() else number_from(cell)
    return cell if number is None or number != number.to_integral_value() else f"{number:.0f}"
