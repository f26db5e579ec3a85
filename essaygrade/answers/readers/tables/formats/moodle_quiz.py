"""Moodle's Responses report: names, four columns about the attempt, the grade, then each slot."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from itertools import combinations, pairwise

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.readers.tables.cells import Written, attached
from essaygrade.answers.readers.tables.columns import STUDENT_ROLES, ColumnRole
from essaygrade.answers.readers.tables.common.moodle import NOTHING, MoodleTable, parse_time
from essaygrade.answers.readers.tables.common.moodle_choices import choice_questions
from essaygrade.answers.readers.tables.common.moodle_columns import roles_of_pairs
from essaygrade.answers.readers.tables.common.plain import Asked
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import MOODLE_GRADE, Meaning, meaning_of
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.records import DocumentRecord

_SLOT = re.compile(r"(?P<word>[^\d/]*[^\d/ _]|[ _])[ _]*(?P<number>\d[\w.]{0,5})")
_NUMBER_FIRST = re.compile(r"(?P<number>\d{1,3})\.? ?(?P<word>[^\d/]+)")
_SLOT_ROLES = {
    Meaning.QUESTION: ColumnRole.QUESTION,
    Meaning.ANSWER: ColumnRole.ANSWER,
    Meaning.REFERENCE: ColumnRole.REFERENCE,
}
_NOT_NAMES = (ColumnRole.EMAIL, ColumnRole.STUDENT_ID)
_UNFINISHED = {"in progress", "never submitted", "overdue", "not started"}
_SIZE = r" \(\d[\d.,]*\s?[^\W\d]+\)"
_ATTACHMENTS = re.compile(r"(?:Attachments|Liitteet|Anhänge|Bilagor): (.+)\Z")
_ENDS_IN_FILE = re.compile(rf"\.[a-zA-Z]\w{{1,4}}{_SIZE}\Z")
_ENDS_IN_SIZE = re.compile(rf".{_SIZE}\Z")
_ONLY_NAMED = gettext_noop("The report only names this file. Open it in Moodle.")


class ResponsesReport(MoodleTable):
    title = gettext_noop("Moodle's Responses report")
    has_attempts = True

    def fits(self) -> bool:
        is_whole = None not in (self._status, self._started, self._completed)
        has_names = {Meaning.FIRST_NAME, Meaning.LAST_NAME} <= set(map(meaning_of, self.headers))
        is_trimmed = self._is_english and (has_names or self._grade is not None)
        return bool(self._slots) and (is_whole or is_trimmed)

    def roles(self) -> list[ColumnRole]:
        roles = [role if role in STUDENT_ROLES else ColumnRole.IGNORED for role in super().roles()]
        people = [place for place in range(self._status or 0) if self.headers[place]]
        has_names = {ColumnRole.FIRST_NAME, ColumnRole.LAST_NAME} <= set(roles)
        # Whatever their headers, the first two columns are the last and the first name.
        are_names = {roles[place] for place in people[:2]}.isdisjoint(_NOT_NAMES)
        if len(people) >= 2 and are_names and not has_names:
            roles[people[0]], roles[people[1]] = ColumnRole.LAST_NAME, ColumnRole.FIRST_NAME
        if ColumnRole.EMAIL not in roles and (email := self.email_among(people)) is not None:
            roles[email] = ColumnRole.EMAIL
        for role, places in self._slot_columns.items():
            for place in places:
                roles[place] = role
        return roles

    def check(self, roles: Sequence[ColumnRole]) -> None:
        """With "All tries", only an attempt's first row has an email, and only its last a state."""
        super().check(roles)
        if ColumnRole.ANSWER not in roles and len(self._slot_columns) < len(self._by_word) == 2:
            first, second = (self.headers[places[0]] for places in self._by_word.values())
            raise UnreadableFile(
                _(
                    "“%(first)s” and “%(second)s” may be the question and the response, or the "
                    "response and the right answer. Map the columns, or download the report with "
                    "all three."
                )
                % {"first": first, "second": second}
            )
        if self._status is None or ColumnRole.EMAIL not in roles:
            return
        email = roles.index(ColumnRole.EMAIL)
        for row, following in pairwise(self.table.rows):
            is_try = row.cells[email] and not row.cells[self._status]
            if is_try and not following.cells[email] and any(self.column(self._status)):
                raise UnreadableFile(
                    _(
                        "This report has a row for every try within an attempt. In Moodle, set "
                        "“Which tries” to “Last try”, and download it again."
                    )
                )

    def reason_to_skip(self, row: Row) -> str:
        status = "" if self._status is None else row.cells[self._status].casefold()
        is_open = self._completed is not None and row.cells[self._completed] == "-"
        if status == "-":
            return _("Left out, for having no attempt")
        return _("Left out, as an unfinished attempt") if is_open or status in _UNFINISHED else ""

    def warnings(self) -> list[str]:
        warnings = [
            _(
                "Moodle writes 10³ as 103 in this report, and does not show what is struck out. If "
                "that matters, pull the quiz from Moodle instead."
            )
        ]
        if not any(map(self._start_time, self.table.rows)):
            warnings.append(
                _("Its dates cannot be read, so a later row counts as a later attempt.")
            )
        return warnings

    def oldest_first(self, attempts: Sequence[Row]) -> list[Row]:
        times = {row.number: self._start_time(row) for row in attempts}
        if None in times.values():
            return list(attempts)
        return sorted(attempts, key=lambda row: times[row.number] or datetime.min)

    def goes_by_slot(self, columns: AnswerColumns) -> bool:
        return {ColumnRole.QUESTION, ColumnRole.QUESTION_ID}.isdisjoint(columns.places)

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        if ColumnRole.QUESTION in columns.places:
            return [self._asked(self.text(columns, row, ColumnRole.QUESTION)) for row in rows]
        slot = self._slots.get(columns.places[ColumnRole.ANSWER]) or _SLOT.fullmatch(columns.header)
        if not slot or occurrence > 1:
            return super().questions(columns, rows, occurrence)
        name = f"Response {slot['number']}"
        return [Asked(stable_key(name), name, label=name)] * len(rows)

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        text = self.text(columns, row, ColumnRole.ANSWER)
        found = _ATTACHMENTS.search(text, text.rfind("\n") + 1)
        if not (found and _ENDS_IN_SIZE.search(found[1])):
            # In another language, nothing shows where the student's own words end.
            if not self._is_english and _ENDS_IN_FILE.search(text[-100:]):
                return text, attached()
            return text, ()
        names = filter(None, re.split(f"{_SIZE}(?:, )?", found[1]))
        documents = tuple(DocumentRecord(name, b"", problem=_(_ONLY_NAMED)) for name in names)
        return text[: found.start()].strip(), documents

    def text(self, columns: AnswerColumns, row: Row, role: ColumnRole) -> str:
        return "" if columns.cell(row, role) == "-" else super().text(columns, row, role)

    def _start_time(self, row: Row) -> datetime | None:
        return None if self._started is None else parse_time(row.cells[self._started])

    def _asked(self, text: str) -> Asked | None:
        name = self._choice_names.get(text, text)
        is_choice = text in self._choice_names
        return Asked(stable_key(name), name, name, is_choice=is_choice) if text else None

    @cached_property
    def _choice_names(self) -> dict[str, str]:
        replies: dict[str, set[str]] = defaultdict(set)
        for question in self._slot_columns.get(ColumnRole.QUESTION, []):
            number = self._slots[question]["number"]
            others = [p for p, slot in self._slots.items() if slot["number"] == number]
            columns = AnswerColumns({ColumnRole.QUESTION: question})
            for row in self.table.rows:
                text = self.text(columns, row, ColumnRole.QUESTION)
                replies[text] |= {row.cells[p].removeprefix("'") for p in others if p != question}
        return choice_questions({text: given - {*NOTHING} for text, given in replies.items()})

    @cached_property
    def _slots(self) -> dict[int, re.Match[str]]:
        after = self._grade or 0
        found = {
            place: _SLOT.fullmatch(header)
            or (_NUMBER_FIRST.fullmatch(header) if 6 <= after < place else None)
            for place, header in enumerate(self.headers)
        }
        return {
            place: slot
            for place, slot in found.items()
            if slot and (meaning_of(slot[0]) in _SLOT_ROLES or 0 < after < place)
        }

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        by_word = defaultdict(list)
        for place, slot in self._slots.items():
            by_word[slot["word"].casefold()].append(place)
        return {word: by_word[word] for word in self._order or by_word}

    @cached_property
    def _order(self) -> tuple[str, ...]:
        """The words as most whole slots have them. A column may have been moved or deleted."""
        by_number = defaultdict(list)
        for slot in self._slots.values():
            by_number[slot["number"]].append(slot["word"].casefold())
        words = sorted({word for slot in by_number.values() for word in slot})
        orders = Counter(tuple(slot) for slot in by_number.values() if sorted(slot) == words)
        return next((one for one, count in orders.items() if 2 * count > orders.total()), ())

    @cached_property
    def _slot_columns(self) -> dict[ColumnRole, list[int]]:
        by_word = self._by_word
        roles = [_SLOT_ROLES.get(meaning_of(word) or Meaning.OTHER) for word in by_word]
        # Moodle keeps their order, so unknown words may leave just one possibility.
        possible = [
            order
            for order in combinations(_SLOT_ROLES.values(), len(roles))
            if ColumnRole.ANSWER in order
            and all(role in (None, other) for role, other in zip(roles, order, strict=True))
        ]
        if not self._order and roles.count(None) > 1:
            possible = []
        elif len(possible) > 1 and len(roles) == 2:
            shown = roles_of_pairs(self._pairs())
            possible = [order for order in possible if order == shown]
        elif roles == [None] and self._is_all_alike():
            possible = []
        chosen = possible[0] if len(possible) == 1 else roles
        return {role: places for role, places in zip(chosen, by_word.values(), strict=True) if role}

    def _pairs(self) -> list[list[tuple[str, str]]]:
        return [
            [(row.cells[first], row.cells[second]) for row in self._finished]
            for first, second in zip(*self._by_word.values(), strict=False)
        ]

    def _is_all_alike(self) -> bool:
        """Whether every attempt has the same, as with only questions or only right answers."""
        given = {tuple(row.cells[place] for place in self._slots) for row in self._finished}
        return len(self._finished) > 2 and len(given) == 1

    @cached_property
    def _finished(self) -> list[Row]:
        return [row for row in self.table.rows if not self.reason_to_skip(row)]

    @cached_property
    def _is_english(self) -> bool:
        return any(slot["word"].casefold() == "response" for slot in self._slots.values())

    @cached_property
    def _grade(self) -> int | None:
        graded = (place for place, one in enumerate(self.headers) if MOODLE_GRADE.fullmatch(one))
        return next(graded, None)

    @cached_property
    def _status(self) -> int | None:
        return self._about_attempt(4, "status", "state", "tila")

    @cached_property
    def _started(self) -> int | None:
        return self._about_attempt(3, "started", "startedon", "aloitettu", "begonnen", "startad")

    @cached_property
    def _completed(self) -> int | None:
        return self._about_attempt(2, "completed", "suoritettu", "beendet", "avslutad")

    def _about_attempt(self, before_grade: int, *names: str) -> int | None:
        place = self.headed(*names)
        if place is not None or self._is_english or self._grade is None:
            return place
        is_in_place = 6 <= self._grade < min(self._slots, default=0)
        return self._grade - before_grade if is_in_place else None
