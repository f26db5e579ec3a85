"""From wordings and marks to each answer's rubric items, and to the mark that they add up to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ml.encoders.base import Numbers, Scores
from ml.learning import logit, sigmoid
from ml.short_answers.learner import CONFIDENT, Estimate, Learner, confidence_of
from ml.short_answers.rubric.scoring import Flags, ItemMark, Scoring, same
from ml.short_answers.twins import BLANK

# How much of a wording's logit is believed before any mark. The name of a deduction or of pure
# feedback is often about the answer ("Too vague"), and not something that the answer could say.
_TRUST_IN_POINT, _TRUST_IN_REMARK = 0.8, 0.2
# How far marks may move that trust, and how common the item is: variances.
_FREEDOM = np.array([0.3, 1.0])
_STEPS = 8
# The chance that an item is not about what its wording and its first marks suggest.
_MISTAKEN = 0.12
# Marks that are not sums of items, as a share, from which the rubric is not how marks are given.
_MOST_UNEXPLAINED = 0.1
# After so many marks without one item, the rubric is not in use.
_PATIENCE = 8
# Under what is fit to accept.
_DOUBTFUL = 0.9


@dataclass(frozen=True, eq=False)
class ItemEstimate:
    """Which answers have which rubric items, as arrays of shape (answers, items)."""

    chance: Scores
    """That the answer has the item."""
    sureness: Scores
    """That it is right to go by `present`."""

    @cached_property
    def present(self) -> Flags:
        return self.chance > 0.5


class RubricEstimate:
    """What the marks so far say. Each part is worked out when it is first asked for.

    `wordings` has, per item, each answer's chance by the wording alone, or None without one.
    `is_read` is False while a wording is yet to be read, and no sum is then fit to accept.
    """

    def __init__(
        self,
        learner: Learner,
        kinds: Numbers,
        scoring: Scoring,
        wordings: Sequence[Scores | None],
        marks: Mapping[int, ItemMark],
        *,
        is_read: bool = True,
    ) -> None:
        self._learner, self._scoring, self._wordings = learner, scoring, wordings
        self._blank, self._marks, self._is_read = kinds == BLANK, marks, is_read
        self._written = {row: mark for row, mark in marks.items() if not self._blank[row]}
        self._uses = Counter(self._written.values())

    @cached_property
    def by_rubric(self) -> bool:
        """Whether marks are given as sums of items. If not, they are learnt as ordered levels."""
        is_used = any(mark.items for mark in self._uses) or len(self._written) < _PATIENCE
        return self._scoring.spans_all and is_used and self._unexplained <= _MOST_UNEXPLAINED

    @cached_property
    def marks(self) -> Estimate:
        return self._summed() if self.by_rubric else self._levels

    @cached_property
    def items(self) -> ItemEstimate:
        shape = (len(self._blank), len(self._wordings))
        chance, sureness = np.zeros(shape), np.ones(shape)
        rows = np.array(list(self._written), int)
        lessons = {mark: self._scoring.taught_by(mark) for mark in self._uses}
        taught = np.array([lessons[mark] for mark in self._written.values()])
        for item, targets in enumerate(taught.reshape(len(rows), shape[1]).T):
            known = ~np.isnan(targets)
            chance[:, item], sureness[:, item] = self._item(item, rows[known], targets[known])
        chance[self._blank], sureness[self._blank] = 0, 1
        return ItemEstimate(chance, sureness)

    @cached_property
    def given(self) -> Flags:
        """Per answer, the items that go with its predicted mark. They add up to it, or are none."""
        if not self.by_rubric and not any(mark.items for mark in self._uses):
            return np.zeros((len(self._blank), len(self._wordings)), bool)
        items, mark = self.items, self.marks.mark
        is_sure = confidence_of(items.sureness) >= CONFIDENT
        # The wording alone is no reason to tell a student something.
        is_used = np.isin(
            np.arange(len(self._wordings)), [i for one in self._uses for i in one.items]
        )
        needed = self._deciding if self.by_rubric else False
        given = items.present & (needed | is_sure & is_used)
        given &= same(self._scoring.score(given @ np.array(self._scoring.points)), mark)[:, None]
        # Two kinds of half mark add up to full marks too, and would make nonsense as its feedback.
        whole = np.flatnonzero(same(mark, 0) | same(mark, 1))
        is_like_one = np.zeros(len(whole), bool)
        counts = np.array(self._scoring.points) != 0
        for chosen in {one.items for one in self._uses}:
            flags = np.isin(np.arange(len(counts)), list(chosen))
            is_like_one |= (given[whole] == flags)[:, counts].all(axis=1)
        given[whole[~is_like_one]] = False
        return np.asarray(given)

    @cached_property
    def _levels(self) -> Estimate:
        return self._learner.estimate({row: mark.score for row, mark in self._marks.items()})

    @cached_property
    def _unexplained(self) -> float:
        count = sum(n for mark, n in self._uses.items() if not self._scoring.explains(mark))
        return count / max(1, len(self._written))

    @cached_property
    def _deciding(self) -> Flags:
        return self._scoring.deciding(self.items.present, self.items.sureness)

    def _item(self, item: int, rows: Numbers, targets: Scores) -> tuple[Scores, Scores]:
        wording = self._wordings[item]
        said = np.zeros(len(self._blank)) if wording is None else logit(wording)
        trust = _TRUST_IN_POINT if self._scoring.points[item] > 0 else _TRUST_IN_REMARK
        slope, offset = _recalibrated(said[rows], targets, trust)
        marks = dict(zip(rows.tolist(), targets.tolist(), strict=True))
        estimate = self._learner.estimate(marks, sigmoid(slope * said + offset))
        # A marked answer's twins are certain, and stay so.
        mistaken = np.where(estimate.chance < 1, _MISTAKEN / (1 + len(rows)), 0)
        sureness = np.maximum(estimate.chance + mistaken * (1 - 2 * estimate.chance), 0.5)
        return np.where(estimate.mark > 0.5, sureness, 1 - sureness), sureness

    def _summed(self) -> Estimate:
        levels, items, points = self._levels, self.items, np.array(self._scoring.points)
        mark = self._scoring.score(items.present @ points)
        chance = np.where(self._deciding, items.sureness, 1).prod(axis=1)
        chance *= 1 - self._unexplained
        credit = self._scoring.score(items.chance @ points)

        # The levels see what no item is about, such as nonsense under a rubric of deductions.
        # They can lower a sum's chance, or take it to nothing, but never give what no item earns.
        is_level = np.any([same(mark, one) for one in {0, 1, *(m.score for m in self._uses)}], 0)
        differs = ~same(mark, levels.mark)
        ours, theirs = chance * (1 - levels.chance), levels.chance * (1 - chance)
        share = ours / np.maximum(ours + theirs, 1e-12)
        gives_way = differs & is_level & (share < 0.5) & (levels.mark == 0)
        chance = np.where(differs & is_level, np.minimum(chance, share), chance)
        chance = np.where(gives_way, np.minimum(levels.chance, 1 - share), chance)
        chance = np.where(differs | (not self._is_read), np.minimum(chance, _DOUBTFUL), chance)

        is_settled = self._blank | (levels.chance == 1)
        chance = np.where(is_settled, levels.chance, chance)
        return replace(
            levels,
            credit=np.where(is_settled | gives_way, levels.credit, credit),
            mark=np.where(is_settled | gives_way, levels.mark, mark),
            chance=chance,
        )


def _recalibrated(said: Scores, targets: Scores, trust: float) -> Scores:
    """The slope and offset that take a wording's logits to the marks. The slope may turn over."""
    features, start = np.column_stack([said, np.ones(len(said))]), np.array([trust, 0])

    def loss(weights: Scores) -> float:
        logits = features @ weights
        fit = np.logaddexp(0, logits).sum() - targets @ logits
        return float(fit + ((weights - start) ** 2 / _FREEDOM).sum() / 2)

    weights = start
    for _ in range(_STEPS):
        fitted = sigmoid(features @ weights)
        slope = features.T @ (targets - fitted) - (weights - start) / _FREEDOM
        curvature = features.T * (fitted * (1 - fitted)) @ features + np.diag(1 / _FREEDOM)
        step = np.linalg.solve(curvature, slope)
        # A full step overshoots from a wording that is confidently wrong.
        while np.abs(step).max() > 1e-3 and loss(weights + step) > loss(weights):
            step /= 2
        weights = weights + step
        if np.abs(step).max() < 1e-2:
            break
    return weights
