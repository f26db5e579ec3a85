"""How a class did on one question. Only decisions count, and nobody is named."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from math import isnan
from statistics import mean, median

from essaygrade.answers.models import Question
from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.learning.given_marks import given_marks, scoring_of
from essaygrade.grading.models import How, RubricItem
from essaygrade.grading.reports.histogram import Histogram

COMMONEST = 5
_HUNDREDTH = Decimal("0.01")


@dataclass(frozen=True)
class Tally:
    count: int
    out_of: int

    @property
    def share(self) -> float:
        return self.count / self.out_of if self.out_of else 0

    @property
    def width(self) -> str:
        return f"{self.share:.1%}"


@dataclass(frozen=True)
class ItemTally(Tally):
    """It is out of the marks that say whether the answer has the item."""

    implied: int
    """Of the count, those whose points can only have come about with it."""
    unknown: int


class MarkReport:
    """The distribution of a question's marks, and the use of its rubric items."""

    def __init__(self, question: Question) -> None:
        self._question = question
        marks = marks_in_scope(question).order_by()
        rows = list(marks.values_list("answer", "points", "how", "items"))
        self.count = len(rows)
        self._points = [points for _pk, points, _how, _items in rows if points is not None]
        self._ways = Counter(how for _pk, _points, how, _items in rows)
        self._ticked = {pk: tuple(items) for pk, _points, _how, items in rows}

    @property
    def mean(self) -> Decimal:
        return mean(self._points).quantize(_HUNDREDTH)

    @property
    def median(self) -> Decimal:
        return median(self._points)

    @cached_property
    def histogram(self) -> Histogram:
        return Histogram(self._points, self._question.max_points)

    def ways(self) -> list[tuple[How, Tally]]:
        """How the marks were given."""
        return [(how, Tally(self._ways[how], self.count)) for how in How]

    @cached_property
    def items(self) -> list[tuple[RubricItem, ItemTally]]:
        """A mark given as points ticks no item, but often leaves no doubt: full marks need all."""
        question = self._question
        if not (items := list(live_items(question))):
            return []
        given = given_marks(question, items, marks_in_scope(question))
        alike = Counter((given[pk], ticked) for pk, ticked in self._ticked.items() if pk in given)
        scoring, place = scoring_of(question, items), {one.pk: n for n, one in enumerate(items)}
        ticks, implied, unknown = Counter[int](), Counter[int](), Counter[int]()
        for (mark, ticked), count in alike.items():
            said = scoring.taught_by(mark.as_learnt(question.max_points, place))
            for item, has in zip(items, said.tolist(), strict=True):
                if item.pk in ticked:
                    ticks[item.pk] += count
                elif has == 1:
                    implied[item.pk] += count
                elif isnan(has) and item.points:
                    unknown[item.pk] += count
        return [
            (
                item,
                ItemTally(
                    ticks[pk] + implied[pk], self.count - unknown[pk], implied[pk], unknown[pk]
                ),
            )
            for pk, item in zip(place, items, strict=True)
        ]

    def costly_items(self) -> list[tuple[RubricItem, ItemTally]]:
        """The commonest items that deduct or give no credit. Counting down, 0 is full credit."""
        counts_down = self._question.starts_from_full
        costly = [
            (item, tally)
            for item, tally in self.items
            if tally.count and (item.points < 0 or not (item.points or counts_down))
        ]
        return sorted(costly, key=lambda pair: -pair[1].count)[:COMMONEST]
