"""How a class did on one question. Only decisions count, and nobody is named."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from statistics import mean, median

from essaygrade.answers.models import Question
from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.decisions.rubric import live_items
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


class MarkReport:
    """The distribution of a question's marks, and the use of its rubric items."""

    def __init__(self, question: Question) -> None:
        self._question = question
        marks = marks_in_scope(question).order_by()
        rows = list(marks.values_list("points", "how", "items"))
        self.count = len(rows)
        self._points = [points for points, _how, _items in rows if points is not None]
        self._ways = Counter(how for _points, how, _items in rows)
        self._uses = Counter(pk for _points, _how, items in rows for pk in items)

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
    def items(self) -> list[tuple[RubricItem, Tally]]:
        items = live_items(self._question)
        return [(item, Tally(self._uses[item.pk], self.count)) for item in items]

    def costly_items(self) -> list[tuple[RubricItem, Tally]]:
        """The commonest items that deduct or give no credit. Counting down, 0 is full credit."""
        counts_down = self._question.starts_from_full
        costly = [
            (item, tally)
            for item, tally in self.items
            if tally.count and (item.points < 0 or not (item.points or counts_down))
        ]
        return sorted(costly, key=lambda pair: -pair[1].count)[:COMMONEST]
