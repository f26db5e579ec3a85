"""Blackboard's “Download Results” of a test, with a row for each attempt or for each answer.

Who comes first. Each question then has its slot, text, answer, possible points and two scores.
The layout is as in the README and tests of github.com/rchillyard/TableParser.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.documents import is_handed_in
from essaygrade.answers.readers.tables.cells import Written, attached, cell_text, read_cell
from essaygrade.answers.readers.tables.columns import STUDENT_ROLES, ColumnRole
from essaygrade.answers.readers.tables.common.worded import (
    Cell,
    Drawn,
    WordedQuiz,
    with_maximums_rounded,
)
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import Meaning, meaning_of, number_in
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.readers.tables.numbers import is_number, number_from

_HEADERS = ("questionid", "question", "answer", "possiblepoints", "autoscore", "manualscore")
_BRACKETED = re.compile(r"<[^\W\d_a-z][^<>=/\d]{1,40}>")
_UNANSWERED = re.compile(
    r"<(?:unanswered|not answered|no answer|sin (?:responder|respuesta|contestar)|sans réponse"
    r"|unbeantwortet|onbeantwoord|nicht beantwortet|niet beantwoord|não respondid[ao]"
    r"|sem resposta|obesvarad)>",
    re.I,
)
_MOST_CHOICES = 6


class _Places(NamedTuple):
    slot: int | None
    question: int
    answer: int
    worth: int | None = None
    auto_score: int | None = None
    manual_score: int | None = None


class BlackboardResults(WordedQuiz):
    title = gettext_noop("Blackboard's test results")

    def fits(self) -> bool:
        return bool(self._questions)

    def roles(self) -> list[ColumnRole]:
        guessed = super().roles()
        people = {guessed[n]: n for n in self._people if guessed[n] in STUDENT_ROLES}
        # Whatever their headers, the first columns are the username, the last and the first name.
        if not self._named and len(self._people) >= 3:
            order = (ColumnRole.STUDENT_ID, ColumnRole.LAST_NAME, ColumnRole.FIRST_NAME)
            if not set(order) <= set(people):
                people = dict(zip(order, self._people, strict=False))
        roles = self.with_roles(dict(people))
        for places in self._questions.values():
            roles[places.question], roles[places.answer] = ColumnRole.QUESTION, ColumnRole.ANSWER
            if places.worth is not None:
                roles[places.worth] = ColumnRole.MAX_POINTS
        return roles

    def rows(self) -> list[Row]:
        worths = [one.worth for one in self._questions.values() if one.worth is not None]
        return [with_maximums_rounded(row, worths) for row in self.table.rows]

    def remark(self, row: Row) -> str:
        if any(read_cell(_cell(row, self._additional))):
            return _("Has additional content, which you must read in Blackboard")
        return ""

    def warnings(self) -> list[str]:
        known = {place for one in self._questions.values() for place in one}
        warnings = self.unrecognised(
            [n for n in range(len(self.headers)) if n not in known and self._may_hold_answers(n)]
        )
        if self._unanswered:
            warnings.append(
                _("“%(words)s” is taken for a blank answer.") % {"words": self._unanswered}
            )
        attempts = {(self._person(row), self.attempt_of(row)) for row in self.table.rows}
        if self._people and len(attempts) > len({person for person, _attempt in attempts}):
            warnings.append(_("The file has no dates, so a later row counts as a later attempt."))
        return warnings

    def attempt_of(self, row: Row) -> Hashable:
        return self._attempt_of_row.get(row.number, row.number)

    def lms_points(self, columns: AnswerColumns, row: Row) -> Decimal | None:
        if not (places := self._questions.get(columns.places[ColumnRole.ANSWER])):
            return None
        manual = number_from(_cell(row, places.manual_score))
        return number_from(_cell(row, places.auto_score)) if manual is None else manual

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        text, documents = read_cell(columns.cell(row, ColumnRole.ANSWER))
        if _UNANSWERED.fullmatch(text) or text == self._unanswered:
            return "", documents
        places = self._questions.get(columns.places[ColumnRole.ANSWER])
        is_marked = places and number_from(_cell(row, places.auto_score))
        if not (documents or is_marked) and is_handed_in(text):
            return text, attached()
        return text, documents

    @cached_property
    def drawn(self) -> dict[Cell, Drawn]:
        return {
            (row.number, places.answer): Drawn(
                self.attempt_of(row),
                _cell(row, places.slot) or self.headers[places.answer],
                row.cells[places.question],
            )
            for places in self._questions.values()
            for row in self.table.rows
            if row.cells[places.question] or row.cells[places.answer]
        }

    def is_choice(self, cells: Sequence[Cell]) -> bool:
        """The file has no types, but Blackboard marks a choice, and students share its answers."""
        given = [
            (row.cells[place], number_from(_cell(row, self._questions[place].auto_score)))
            for row, place in ((self._numbered[number], place) for number, place in cells)
            if row.cells[place] and not _BRACKETED.fullmatch(row.cells[place])
        ]
        scores = [score for _reply, score in given]
        is_twice = len({self.drawn[cell].attempt for cell in cells}) < len(cells)
        is_shared = len({reply for reply, _score in given}) <= min(_MOST_CHOICES, len(given) / 2)
        return None not in scores and any(scores) and (is_shared or is_twice)

    @cached_property
    def _numbered(self) -> dict[int, Row]:
        return {row.number: row for row in self.table.rows}

    @cached_property
    def _additional(self) -> int | None:
        return self.headed("additionalcontent")

    @cached_property
    def _people(self) -> list[int]:
        first = min(place for one in self._questions.values() for place in one if place is not None)
        return [place for place in range(first) if self.headers[place]]

    def _may_hold_answers(self, place: int) -> bool:
        if self._named:
            return _letters(self.headers[place]) == "answer"
        return number_in(self.headers[place]) is not None and any(self.column(place))

    def _person(self, row: Row) -> tuple[str, ...]:
        return tuple(row.cells[place] for place in self._people[:3])

    @cached_property
    def _attempt_of_row(self) -> dict[int, Hashable]:
        """With a row for each answer, only a slot that comes again shows another attempt."""
        places, *others = self._questions.values()
        if others or number_in(self.headers[places.answer]) is not None:
            return {}
        by_person = defaultdict(list)
        for row in self.table.rows:
            by_person[self._person(row)].append(row)
        attempts: dict[int, Hashable] = {}
        for person, rows in by_person.items():
            slots = [_cell(row, places.slot) or row.cells[places.question] for row in rows]
            for row, attempt in zip(rows, _attempt_numbers(slots), strict=True):
                attempts[row.number] = person, attempt
        return attempts

    @cached_property
    def _unanswered(self) -> str:
        """What another language has for <Unanswered>."""
        cells = (cell for place in self._questions for cell in self.column(place))
        short = (cell_text(cell) for cell in cells if len(cell) < 60)
        found = Counter(text for text in short if _BRACKETED.fullmatch(text))
        if self._named or not found or any(map(_UNANSWERED.fullmatch, found)):
            return ""
        return found.most_common(1)[0][0]

    @cached_property
    def _questions(self) -> dict[int, _Places]:
        """By their answers' columns."""
        found = self._named or [
            _Places(*range(start, start + len(_HEADERS)))
            for start in range(len(self.headers) - len(_HEADERS) + 1)
            if self._begins_question(start)
        ]
        return {places.answer: places for places in found}

    @cached_property
    def _named(self) -> list[_Places]:
        by_number: dict[int | None, dict[str, int]] = defaultdict(dict)
        for place, header in enumerate(self.headers):
            by_number[number_in(header)][_letters(header)] = place
        found = [
            _Places(
                named.get(_HEADERS[0]),
                named["question"],
                named["answer"],
                *map(named.get, _HEADERS[3:]),
            )
            for named in by_number.values()
            if "question" in named and "answer" in named
        ]
        is_telling = any(
            (one.worth is not None and one.auto_score is not None)
            or (one.slot is not None and self._names_slots(one.slot))
            for one in found
        )
        return found if is_telling else []

    def _begins_question(self, start: int) -> bool:
        headers = self.headers[start : start + len(_HEADERS)]
        numbers = {number_in(header) for header in headers}
        if start < 2 or len(numbers) > 1 or meaning_of(headers[0]) == Meaning.QUESTION:
            return False
        if not all(map(_letters, headers)):
            return False
        is_numbered = None not in numbers and self.holding(is_number, [start]) is not None
        is_scored = not any(self.column(start + 4)) or self.holding(is_number, [start + 4])
        has_slots = self._names_slots(start) or (is_numbered and bool(is_scored))
        return has_slots and self.holding(is_number, [start + 3]) is not None

    def _names_slots(self, place: int) -> bool:
        """Under “Question ID” stand “Question ID 1” and so on."""
        words = {_letters(self.headers[place]), _HEADERS[0]}

        def is_slot(cell: str) -> bool:
            return len(cell) < 60 and _letters(cell) in words and number_in(cell) is not None

        return self.holding(is_slot, [place]) is not None


def _attempt_numbers(slots: Sequence[str]) -> list[int]:
    """For one student's rows, whether they go attempt by attempt or were sorted by question."""
    is_sorted = len(list(groupby(slots))) == len(set(slots))
    seen: Counter[str] = Counter()
    numbers, earlier = [], 0
    for slot in slots:
        if seen[slot] and not is_sorted:
            seen.clear()
            earlier += 1
        seen[slot] += 1
        numbers.append(earlier + seen[slot])
    return numbers


def _cell(row: Row, place: int | None) -> str:
    return "" if place is None else row.cells[place]


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.casefold())
