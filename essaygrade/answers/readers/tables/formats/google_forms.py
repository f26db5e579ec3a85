"""Google Forms' responses, from the form or its sheet: when, perhaps who and a total, the answers.

Checked against a French quiz's CSV download and several sheets' headers in public repositories.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext_noop

from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.common.form import Form
from essaygrade.answers.readers.tables.common.plain import Asked
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import (
    meaning_of,
    narrowed,
    reads_as_question,
)
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.readers.tables.numbers import OUT_OF, is_number, points_in_cell
from essaygrade.answers.readers.tables.times import in_time_order, is_timestamp

_SUFFIXED = re.compile(r"(?P<question>.*\S) ?\[(?P<suffix>[^\[\]]{1,40})\]")


class GoogleForm(Form):
    title = gettext_noop("Google Forms' responses")

    def fits(self) -> bool:
        if len(self.filled) < 2 or not self.holds_dates(self.filled[0]):
            return False
        if self._scores:
            return True
        first, second = (self.holding(is_timestamp, [p]) is not None for p in self.filled[:2])
        # Google has one word for it in each language, and "Submitted" or "Date" is someone else's.
        is_named = self.headed("timestamp", "aikaleima") == self.filled[0]
        header = self.headers[self.filled[0]]
        is_googles = is_named or not (meaning_of(header) or reads_as_question(header))
        return first and not second and is_googles and not self.is_other_table

    @cached_property
    def account(self) -> dict[ColumnRole, int]:
        leading = [p for p in self.filled[1:3] if p not in self._scores]
        email = self.email_among([p for p in leading if not reads_as_question(self.headers[p])])
        return {} if email is None else {ColumnRole.EMAIL: email}

    @cached_property
    def asked(self) -> list[int]:
        others = {*self.account.values(), *self._about_questions, self._total}
        return [place for place in self.filled[1:] if place not in others]

    def is_quiz(self) -> bool:
        return bool(self._scores) or self._total is not None

    def carries_points(self, place: int) -> bool | None:
        worths = self._worths
        return bool(worths[place]) if place in worths and any(worths.values()) else None

    def oldest_first(self, attempts: Sequence[Row]) -> list[Row]:
        return sorted(attempts, key=lambda row: self._turns[row.number])

    def lms_points(self, columns: AnswerColumns, row: Row) -> Decimal | None:
        place = self._scores.get(columns.places[ColumnRole.ANSWER])
        found = None if place is None else OUT_OF.fullmatch(row.cells[place])
        return points_in_cell(found["points"]) if found and found["points"] else None

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        asked = super().questions(columns, rows, occurrence)
        worth = self._worths.get(columns.places[ColumnRole.ANSWER])
        # A question is worth 0 until the form's author sets its points.
        if worth is None or not any(self._worths.values()):
            return asked
        return [one and replace(one, worth=str(worth)) for one in asked]

    @cached_property
    def _turns(self) -> dict[int, int]:
        order = in_time_order(self.column(self.filled[0]))
        return {self.table.rows[place].number: turn for turn, place in enumerate(order)}

    @cached_property
    def _total(self) -> int | None:
        leading = [p for p in self.filled[1:3] if not reads_as_question(self.headers[p])]
        found = self.holding(OUT_OF.fullmatch, leading)
        # The download has a total before its first question, even if it was saved as a number.
        before = [p for p in leading if p < min(self._scores, default=0)]
        numbers = self.holding(is_number, before)
        return numbers if found is None else found

    @cached_property
    def _worths(self) -> dict[int, Decimal]:
        worths = {}
        for question, place in self._scores.items():
            found = Counter(it["most"] for it in map(OUT_OF.fullmatch, self.column(place)) if it)
            worths[question] = points_in_cell(found.most_common(1)[0][0])
        return worths

    @cached_property
    def _suffixed(self) -> dict[int, re.Match[str]]:
        return self.matching(_SUFFIXED)

    @cached_property
    def _scores(self) -> dict[int, int]:
        """For a quiz's question, the column that repeats it and holds "1.00 / 2" or "-- / 2"."""
        latest, scores = {}, {}
        for place in self.filled:
            latest[narrowed(self.headers[place])] = place
            found = self._suffixed.get(place)
            question = latest.get(found["question"]) if found else None
            if question is not None and self.holding(OUT_OF.fullmatch, [place]) is not None:
                scores[question] = place
        return scores

    @cached_property
    def _about_questions(self) -> set[int]:
        """The scores and feedback. A grid's "Question [Row 1]" is neither."""
        suffixes = {"Score", "Feedback"}
        for place in self._scores.values():
            score, beside = self._suffixed[place], self._suffixed.get(place + 1)
            suffixes.add(score["suffix"])
            if beside and beside["question"] == score["question"]:
                suffixes.add(beside["suffix"])
        return {place for place, found in self._suffixed.items() if found["suffix"] in suffixes}
