"""Microsoft Forms' responses: a counter, two times, an email and a name, then the answers.

Checked against the headers of English and French downloads, and their parsers, in public code.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import takewhile

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.tables.columns import STUDENT_ROLES, ColumnRole
from essaygrade.answers.readers.tables.common.form import Form
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import (
    Meaning,
    asks_something,
    meaning_of,
    narrowed,
    reads_as_question,
)
from essaygrade.answers.readers.tables.identity import EMAIL
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.readers.tables.numbers import is_number, points_in_cell
from essaygrade.answers.readers.tables.resaved import whole_numbers
from essaygrade.answers.readers.tables.times import in_time_order, is_timestamp

_PREFIXED = re.compile(r"(?P<prefix>[^\d?]{1,30}?) ?[-–—] (?P<question>.+)")
# Excel cuts a table's header at 255 characters, so a long question is repeated only in part.
_LENGTH_COMPARED = 200


class MicrosoftForm(Form):
    title = gettext_noop("Microsoft Forms' responses")

    def fits(self) -> bool:
        if not (self._times or self._counter is not None):
            return False
        # "Part B - Why?" after "Why?" may be an instructor's own, if nothing else is the form's.
        has_more = len(self._by_prefix) > 1 or self._has_emails
        if self._points and (self._times or has_more):
            return True
        is_timed = len(self._times) == 2 and self.holding(is_timestamp, self._times) is not None
        is_led = is_timed and self._has_emails
        return is_led and bool(self.asked) and not self.is_other_table

    def roles(self) -> list[ColumnRole]:
        roles = super().roles()
        if self._is_anonymous and self._counter is not None:
            roles[self._counter] = ColumnRole.STUDENT_ID
        return roles

    def warnings(self) -> list[str]:
        warnings = super().warnings()
        if self._is_anonymous and self._counter is not None:
            warnings.append(
                _("The form is anonymous, so each response counts as a student of its own.")
            )
        return warnings

    def is_quiz(self) -> bool:
        return bool(self._points)

    @cached_property
    def account(self) -> dict[ColumnRole, int]:
        following = [p for p in self.filled if p > max(self._times, default=self._counter or 0)]
        pair = list(takewhile(self._is_forms_own, following[:2]))
        email = next(filter(self._holds_accounts, pair), None)
        account = {} if email is None else {ColumnRole.EMAIL: email}
        for place in pair:
            is_name = meaning_of(self.headers[place]) == Meaning.NAME or (
                email is not None and self._follows_account(place, email)
            )
            if place != email and is_name:
                account[ColumnRole.NAME] = place
        return account

    @cached_property
    def asked(self) -> list[int]:
        last = max([*self.account.values(), *self._times, self._counter or 0])
        rest = [p for p in self.filled if p > last and p not in self._about_questions]
        # A quiz's total and feedback, then when the grade was posted and the response changed.
        own = list(takewhile(self._is_forms_own, rest[:4]))
        about_quiz = own[:2] if self._points else []
        dates = [p for p in own if self.holds_dates(p) or not any(self.column(p))]
        return [place for place in rest if place not in (*about_quiz, *dates)]

    def carries_points(self, place: int) -> bool | None:
        # Written answers have no points until they are marked, so their lack says nothing.
        cells = self.column(self._points[place]) if place in self._points else []
        return any(re.search("[1-9]", cell) for cell in cells) or None

    def oldest_first(self, attempts: Sequence[Row]) -> list[Row]:
        return sorted(attempts, key=lambda row: self._turns[row.number])

    def lms_points(self, columns: AnswerColumns, row: Row) -> Decimal | None:
        with suppress(KeyError, ValueError):
            return points_in_cell(row.cells[self._points[columns.places[ColumnRole.ANSWER]]])
        return None

    @property
    def _has_emails(self) -> bool:
        return ColumnRole.EMAIL in self.account

    @cached_property
    def _is_anonymous(self) -> bool:
        return set(super().roles()).isdisjoint(STUDENT_ROLES)

    @cached_property
    def _turns(self) -> dict[int, int]:
        """The counter goes up with each response, and unlike a date it reads only one way."""
        rows = self.table.rows
        if self._counter is not None:
            numbers = map(int, whole_numbers(self.column(self._counter)))
            return {row.number: number for row, number in zip(rows, numbers, strict=True)}
        order = in_time_order(self.column(self._times[-1]))
        return {rows[place].number: turn for turn, place in enumerate(order)}

    @cached_property
    def _counter(self) -> int | None:
        place = self.filled[0]
        cells = whole_numbers(self.column(place))
        is_counting = all(cell.isdecimal() and len(cell) < 7 for cell in cells)
        is_students = meaning_of(self.headers[place]) in (Meaning.STUDENT_ID, Meaning.STUDENT)
        return place if is_counting and not is_students else None

    @cached_property
    def _times(self) -> list[int]:
        start = 0 if self._counter is None else 1
        return list(takewhile(self.holds_dates, self.filled[start : start + 2]))

    def _is_forms_own(self, place: int) -> bool:
        return place not in self._questions.values() and not asks_something(self.headers[place])

    def _holds_accounts(self, place: int) -> bool:
        """Addresses, and in their place one word for "anonymous"."""
        cells = set(self.column(place))
        others = {cell for cell in cells if not EMAIL.fullmatch(cell)} - {""}
        meaning = meaning_of(self.headers[place])
        if meaning not in (None, Meaning.EMAIL) or len(others) > 1:
            return False
        has_addresses = bool(cells - others - {""})
        is_anonymous = cells == others and not any(" " in word for word in others)
        return has_addresses or is_anonymous or meaning == Meaning.EMAIL

    def _follows_account(self, place: int, email: int) -> bool:
        """Whether it is filled in only for those who were signed in, as their name is."""
        header = self.headers[place]
        return not (meaning_of(header) or reads_as_question(header)) and all(
            "@" in row.cells[email] or row.cells[place] in ("", row.cells[email])
            for row in self.table.rows
        )

    @cached_property
    def _prefixed(self) -> dict[int, re.Match[str]]:
        return self.matching(_PREFIXED)

    @cached_property
    def _questions(self) -> dict[int, int]:
        """For each column such as "Points - Why?", the column of the question that it repeats."""
        latest: dict[str, int] = {}
        questions = {}
        for place in self.filled:
            header = narrowed(self.headers[place])[:_LENGTH_COMPARED]
            if found := self._prefixed.get(place):
                wording = found["question"][:_LENGTH_COMPARED]
                if wording in latest:
                    questions[place] = latest[wording]
            # Excel tells a question called "Name" from the form's own column as "Name2".
            if (unnumbered := header.rstrip("0123456789")) in latest:
                latest[unnumbered] = place
            latest[header] = place
        return questions

    @cached_property
    def _by_prefix(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place in self._questions.keys() - self._questions.values():
            places[self._prefixed[place]["prefix"]].append(place)
        return places

    @cached_property
    def _points(self) -> dict[int, int]:
        """Each question's column of points. Feedback can be as empty, but comes second."""
        numeric = [
            places
            for places in self._by_prefix.values()
            if all(is_number(cell) for p in places for cell in self.column(p) if cell)
        ]
        chosen = min(
            numeric,
            key=lambda places: (not any(any(self.column(p)) for p in places), min(places)),
            default=[],
        )
        return {self._questions[place]: place for place in chosen}

    @cached_property
    def _about_questions(self) -> set[int]:
        prefixes = {p for p in self._by_prefix if self._points or meaning_of(p) == Meaning.OTHER}
        prefixed = {place for place, it in self._prefixed.items() if it["prefix"] in prefixes}
        return prefixed - set(self._questions.values())
