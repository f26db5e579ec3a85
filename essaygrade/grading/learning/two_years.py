"""One learner over a class and an earlier one's answers, in which the class's own marks lead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ml.encoders.base import Numbers, Scores, Vectors
from ml.short_answers.learner import CONFIDENT, Estimate, Learner
from ml.short_answers.rubric.scoring import ItemMark
from ml.short_answers.twins import BLANK

_REPEATED, _DISPUTED = 0.99, 0.6
# With this, one overruled suggestion is a slip, and two in a small class make the rest doubtful.
_BENEFIT_OF_DOUBT = 60
# The marking has changed if this many of the earlier marks' sure predictions were overruled,
# and that is at least these shares of those that were checked, and of them all.
_OVERRULED, _OF_CHECKED, _OF_ALL = 3, 0.25, 0.1
# Scaled marks are rounded.
_SAME_SCORE = 0.011


class Rows(NamedTuple):
    """What a `Learner` is made of."""

    vectors: Vectors
    priors: Scores
    twins: Numbers
    kinds: Numbers
    texts: Sequence[str]


@dataclass(frozen=True)
class Repeats:
    """The marks that the same wordings got earlier, by row."""

    marks: Mapping[int, ItemMark]
    chance: float

    def applied_to(self, estimate: Estimate, size: int) -> Estimate:
        """The estimate's first rows, with these marks in the place of its own."""
        if not self.marks and len(estimate.mark) == size:
            return estimate
        credit, mark, chance = (
            values[:size].copy() for values in (estimate.credit, estimate.mark, estimate.chance)
        )
        rows = list(self.marks)
        credit[rows] = mark[rows] = [one.score for one in self.marks.values()]
        chance[rows] = self.chance
        marked = estimate.marked[estimate.marked < size]
        return replace(estimate, credit=credit, mark=mark, chance=chance, marked=marked)


class TwoYears:
    """The learner's rows are the class's, and then one for each earlier wording.

    `earlier.twins` has the class's set of twins with that wording, or a number below 0.
    """

    def __init__(self, own: Rows, earlier: Rows, teaches: Sequence[bool]) -> None:
        self._own_twins, self._twins = own.twins.tolist(), earlier.twins.tolist()
        self._teaching = np.flatnonzero(teaches).tolist()
        self.kinds = np.concatenate([own.kinds, earlier.kinds])
        # Apart from the class's twins, or many earlier marks would outvote one given now.
        apart = own.twins.max() + 1 + np.arange(len(self._twins))
        self.learner = Learner(
            np.vstack([own.vectors, earlier.vectors]),
            np.concatenate([own.priors, earlier.priors]),
            np.concatenate([own.twins, apart]),
            self.kinds,
            [*own.texts, *earlier.texts],
        )
        self._alone: tuple[object, dict[int, float]] | None = None

    def lessons(
        self, own: Mapping[int, ItemMark], earlier: Sequence[ItemMark], *, is_reworded: bool = False
    ) -> tuple[dict[int, ItemMark], Repeats]:
        """The earlier marks to learn from, by the learner's rows, and those to suggest again.

        If the question or its marking has changed, none is learnt from, and none is sure.
        """
        size, twins = len(self._own_twins), self._own_twins
        given = {twins[row]: mark.score for row, mark in own.items()}
        same = {twin: mark for twin, mark in zip(self._twins, earlier, strict=True) if twin >= 0}
        repeated = {twin: mark.score for twin, mark in same.items()}
        sure = self._sure_by(earlier) | repeated
        bar = max(_OVERRULED, _OF_CHECKED * len(sure.keys() & given), _OF_ALL * len(sure))
        has_changed = is_reworded or _overruled(sure, given) >= bar
        doubt = _overruled(repeated, given) / (len(repeated) + _BENEFIT_OF_DOUBT)
        repeats = Repeats(
            {row: same[one] for row, one in enumerate(twins) if one in same and one not in given},
            _DISPUTED if has_changed else _REPEATED * (1 - doubt),
        )
        teaching = [] if has_changed else self._teaching
        return {size + n: earlier[n] for n in teaching if self._twins[n] not in given}, repeats

    def _sure_by(self, earlier: Sequence[ItemMark]) -> dict[int, float]:
        """By set of twins, the scores that the earlier marks alone predict with confidence."""
        size, last = len(self._own_twins), self._alone
        scores = {size + n: earlier[n].score for n in self._teaching}
        if last is None or last[0] != scores:
            estimate = self.learner.estimate(scores)
            is_sure = (estimate.confidence >= CONFIDENT) & (self.kinds != BLANK)
            rows = np.flatnonzero(is_sure[:size]).tolist()
            sure = {self._own_twins[row]: float(estimate.mark[row]) for row in rows}
            last = self._alone = scores, sure
        return last[1]


def _overruled(expected: Mapping[int, float], given: Mapping[int, float]) -> int:
    return sum(abs(expected[one] - given[one]) > _SAME_SCORE for one in expected.keys() & given)
