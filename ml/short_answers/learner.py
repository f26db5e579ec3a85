"""From marks to the whole class's predictions. It keeps no marks, so threads can share it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import block_diag, csr_array

from ml.encoders.base import Numbers, Scores, Vectors, unit_rows
from ml.linkage import blocks
from ml.short_answers.calibration import Signs, shipped_calibration, weighed
from ml.short_answers.chance import predict_marks
from ml.short_answers.findings import OPPOSED, verdicts_in
from ml.short_answers.guards import CERTAIN, DOUBTFUL
from ml.short_answers.regression import Likeness, Regression
from ml.short_answers.twins import BLANK

CONFIDENT = 0.8
"""The confidence from which a prediction can be accepted unread."""
SURE_ENOUGH = 0.97
"""The chance that has this confidence. Most of what passes is well above it."""

# The risk, before any mark, that a question is unlike all that the chances were fitted on.
_STRANGENESS = 0.1
# Teachers who give part marks differ from themselves now and then, however clear the answer.
_PART_MARK_SLIPS = 0.015
# What is left of the chance of an answer whose number, negation or contradiction no mark has
# met yet, or whose end the second stage may not have reached. It is too little to accept.
_UNVOUCHED, _READ_CHARACTERS = 0.95, 1500
_NEAR_FALLOFF, _NEAR_CENTRING, _NEAR_ACROSS_KINDS = 6.0, 0.35, 0.3
# Answers are near only within a block, so nothing has the size of answers × answers.
_BLOCK = 256


def confidence_of(chance: Scores) -> Scores:
    """Rescale chances of being right to 0..1, where `CONFIDENT` is fit to accept."""
    return np.interp(chance, [0.5, SURE_ENOUGH, 1], [0, CONFIDENT, 1])


@dataclass(frozen=True, eq=False)
class Estimate:
    """What the marks so far predict, with a value per answer."""

    credit: Scores
    """The expected score."""
    mark: Scores
    """The likeliest score: 0, 1 or a recorded one."""
    chance: Scores
    """That the instructor would give exactly that score."""
    marked: Numbers
    """The rows that have a mark, in order."""
    signs: Signs
    """What the chance was worked out from, with a value for each set of twins."""

    @cached_property
    def confidence(self) -> Scores:
        return confidence_of(self.chance)


class Learner:
    """Predicts a class's marks from some of them.

    Everything is worked out once per set of twins, then spread back over them.
    """

    def __init__(
        self, vectors: Vectors, priors: Scores, twins: Numbers, kinds: Numbers, texts: Sequence[str]
    ) -> None:
        _, first, self._twins = np.unique(twins, return_index=True, return_inverse=True)
        self._first, self._vectors = first, vectors
        self._priors, self._blank = priors[first], kinds[first] == BLANK
        # An answer that was doubted resembles right ones, and their marks cannot vouch for it.
        self._doubted = (verdicts_in(vectors)[first] == OPPOSED) | (self._priors == DOUBTFUL)
        self._kinds = 2 * kinds[first] + self._doubted
        lengths = np.array([len(texts[row]) for row in first])
        self._is_overlong = lengths > _READ_CHARACTERS
        self._typicality = (vectors @ vectors.sum(axis=0))[first][self._twins]
        self._own_signs = {"brevity": -np.log1p(lengths), "no_doubt": -1.0 * self._doubted}
        self.weights = shipped_calibration().chance
        """Of the signs. Only fitting them changes this."""
        self._last: tuple[Regression, csr_array] | None = None

    def estimate(self, marks: Mapping[int, float], priors: Scores | None = None) -> Estimate:
        """Predict every answer from `marks`, which are scores from 0 to 1 by row.

        With other `priors` it predicts something else, such as a rubric item.
        """
        rows = np.array(sorted(marks), int)
        scores = np.array([marks[row] for row in rows.tolist()], float)
        priors = self._priors if priors is None else priors[self._first]
        given, agreement = _commonest(self._twins[rows], scores, len(priors))
        # A blank's mark says nothing about the answers that were written.
        taught = np.flatnonzero((agreement > 0) & ~self._blank)
        credit, mark, signs = predict_marks(*self._taught_by(taught), priors, given[taught])
        signs |= self._own_signs
        chance = weighed(signs, self.weights) * (1 - _STRANGENESS / (1 + len(taught)) ** 2)
        is_vouched = np.zeros(len(mark), bool)
        for score in np.unique(mark):
            kinds = self._kinds[taught[given[taught] == score]]
            is_vouched |= (mark == score) & np.isin(self._kinds, kinds)
        is_risky = ~is_vouched & ((mark > 0) | self._doubted) | self._is_overlong
        chance = np.where(is_risky, chance * _UNVOUCHED, chance)
        if (given[taught] % 1).any():
            chance *= 1 - _PART_MARK_SLIPS
        if not len(taught):
            credit = priors
        for is_known, score, sureness in (
            ((priors == CERTAIN) & (mark == 1), 1.0, np.maximum(chance, CERTAIN)),
            (self._blank, 0.0, 1.0),
            (agreement > 0, given, agreement),
        ):
            mark, chance = np.where(is_known, score, mark), np.where(is_known, sureness, chance)
        credit = np.where(self._blank | (agreement > 0), mark, credit)

        credit, mark, chance = (values[self._twins] for values in (credit, mark, chance))
        credit[rows], mark[rows], chance[rows] = scores, scores, 1
        for values in (credit, mark, chance):
            values.flags.writeable = False
        return Estimate(credit, mark, chance, rows, signs)

    def reading_order(self, estimate: Estimate) -> Iterator[int]:
        """One unmarked row for each set of twins that has any, the most doubtful first."""
        # All that is unfit to accept needs reading. Those nearest half marks teach most, and cost
        # most if the grader stops early. Among equals, the most typical teaches most.
        is_fit = estimate.confidence >= CONFIDENT
        sureness = np.where(is_fit, estimate.chance, np.abs(estimate.credit - 0.5))
        order = np.lexsort((-self._typicality, sureness, is_fit))
        order = order[~np.isin(order, estimate.marked)]
        firsts = np.unique(self._twins[order], return_index=True)[1]
        return map(int, order[np.sort(firsts)])

    def nearest_marked(self, estimate: Estimate, row: int, count: int) -> list[tuple[int, float]]:
        """Other marked rows, one per set of twins, with their similarity: the most alike first."""
        is_blank = self._blank[self._twins[estimate.marked]]
        others = estimate.marked[
            (estimate.marked != row) & (is_blank == self._blank[self._twins[row]])
        ]
        others = others[np.unique(self._twins[others], return_index=True)[1]]
        similarity = np.clip(self._vectors[others] @ self._vectors[row], 0, 1)
        order = np.argsort(-similarity, kind="stable")[:count]
        return list(zip(others[order].tolist(), similarity[order].tolist(), strict=True))

    def _taught_by(self, taught: Numbers) -> tuple[Regression, csr_array]:
        """The last is cached, since a rubric's items are mostly marked on the same answers."""
        last = self._last
        if last is None or not np.array_equal(last[0].marked, taught):
            last = self._last = Regression(self._likeness, taught), self._near[taught]
        return last

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self._vectors[self._first], self._kinds)

    @cached_property
    def _near(self) -> csr_array:
        vectors = self._vectors[self._first]
        vectors = unit_rows(vectors - _NEAR_CENTRING * vectors.sum(axis=0) / (len(vectors) + 3))
        members, parts = blocks(vectors, _BLOCK), []
        for rows in members:
            part = np.exp(_NEAR_FALLOFF * (vectors[rows] @ vectors[rows].T - 1))
            part[self._kinds[rows, None] != self._kinds[rows]] *= _NEAR_ACROSS_KINDS
            np.fill_diagonal(part, 0)
            parts.append(part)
        place = np.argsort(np.concatenate(members))
        return csr_array(block_diag(parts, format="csr"))[place][:, place]


def _commonest(sets: Numbers, scores: Scores, size: int) -> tuple[Scores, Scores]:
    """Each set's commonest score, and the share of its marks that have it: 0 if it has none."""
    # As complex numbers, pairs sort many times faster than as rows.
    pairs, uses = np.unique(sets + 1j * scores, return_counts=True)
    owners, values = pairs.real, pairs.imag
    order = np.argsort(uses, kind="stable")
    given, most = np.zeros((2, size))
    given[owners[order].astype(int)], most[owners[order].astype(int)] = values[order], uses[order]
    return given, most / np.maximum(np.bincount(sets, minlength=size), 1)
