"""How rubric items add up to a mark, and what a mark says about the items."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Scores

Flags = NDArray[np.bool_]

# Every choice of so many items can be tried. With more, a total implies nothing.
_MOST_TRIED = 12


class ItemMark(NamedTuple):
    """A person's mark. Items go by their places in the rubric."""

    score: float
    """From 0 to 1."""
    items: frozenset[int] = frozenset()
    """Empty for a mark that was given as points."""
    unseen: frozenset[int] = frozenset()
    """The items that were added to the rubric after it was given."""


@dataclass(frozen=True)
class Scoring:
    """A rubric's arithmetic: `start` plus the items' points, between `floor` and `cap`."""

    points: tuple[float, ...]
    most: float
    start: float = 0
    floor: float = 0
    cap: float | None = None
    decimals: int | None = None
    """To which a total is rounded, if it is."""

    def score(self, earned: Scores) -> Scores:
        """From sums of items' points to shares of the maximum."""
        cap = self.most if self.cap is None else self.cap
        total = np.clip(self.start + earned, self.floor, cap)
        if self.decimals is not None:
            total = np.round(total + 1e-7, self.decimals)  # a half goes up
        return np.asarray(total / self.most)

    def score_of(self, items: Iterable[int]) -> float:
        return float(self.score(np.array(sum(self.points[item] for item in items))))

    @cached_property
    def spans_all(self) -> bool:
        """Whether its items can give anything from nothing to full marks."""
        points = np.array(self.points)
        ends = self.score(np.array([points[points < 0].sum(), points[points > 0].sum()]))
        return bool(same(ends, np.array([0, 1])).all())

    def explains(self, mark: ItemMark) -> bool:
        """Whether it is the sum of its items, or one key's all or nothing that items could give."""
        if mark.items:
            return bool(same(self.score_of(mark.items), mark.score))
        return mark.score in (0, 1) and self.spans_all

    def taught_by(self, mark: ItemMark) -> Scores:
        """Per item, 1 or 0 where the mark settles whether the answer has it, and otherwise NaN."""
        taught = np.full(len(self.points), np.nan)
        if mark.items:
            taught[:] = 0
            taught[list(mark.unseen)] = np.nan
            taught[list(mark.items)] = 1
            return taught
        counting, choices, scores = self._choices
        if len(possible := choices[same(scores, mark.score)]):
            is_settled = possible.all(axis=0) | ~possible.any(axis=0)
            taught[counting[is_settled]] = possible[0, is_settled]
        return taught

    def deciding(self, present: Flags, sureness: Scores) -> Flags:
        """Per answer and item, whether the total hangs on it.

        The rest, the least sure first, could all be otherwise and leave the total as it is: pure
        feedback, say, or a deduction from nothing.
        """
        points, rows = np.array(self.points), np.arange(len(present))
        low = high = present @ points
        deciding = np.ones_like(present)
        for items in np.argsort(sureness, axis=1).T:
            change = np.where(present[rows, items], -points[items], points[items])
            lower, higher = low + np.minimum(change, 0), high + np.maximum(change, 0)
            is_free = same(self.score(lower), self.score(higher))
            low, high = np.where(is_free, lower, low), np.where(is_free, higher, high)
            deciding[rows, items] = ~is_free
        return deciding

    @cached_property
    def _choices(self) -> tuple[NDArray[np.intp], Flags, Scores]:
        """The items that have points, each choice of them, and its score."""
        counting = np.flatnonzero(self.points)
        count = 2 ** len(counting) if len(counting) <= _MOST_TRIED else 0
        choices = (np.arange(count)[:, None] >> np.arange(len(counting)) & 1).astype(bool)
        return counting, choices, self.score(choices @ np.array(self.points)[counting])


def same(one: Scores | float, other: Scores | float) -> Flags:
    """Whether scores differ only by the rounding of floats."""
    return np.asarray(np.abs(np.subtract(one, other)) < 1e-7)
