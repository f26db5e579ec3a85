"""From marks to the whole class's expected credit. It keeps no marks, so threads can share it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import block_diag, csr_array

from ml.encoders.base import Numbers, Scores, Vectors
from ml.learning import Kernel, logit
from ml.linkage import blocks
from ml.short_answers.guards import CEILINGS, CERTAIN
from ml.short_answers.twins import BLANK

CONFIDENT = 0.8
"""The confidence from which a prediction can be accepted unread."""

# How far, in squared logits, marks may move: all answers in proportion to their similarity,
# near twins on top of that, and the trust in the head.
_BROAD = 25.0
_NEAR = 3.0
_NEAR_FALLOFF = 6.0
_HEAD_TRUST = 0.3
# Graders start with one group. Uncentred, its marks would move all that is on the same topic.
_CENTRING = 0.35
# Answers are near only within a block, so nothing has the size of answers × answers.
_BLOCK = 256

# A score is given unread only if the marks nearby agree on it. A part mark needs nearer ones.
_SUPPORT = 0.001
_PART_SUPPORT = 0.4
_MAJORITY = 0.5
_DISSENT = 0.1
_ROUNDING = 0.15
_MAX_LEVELS = 40


_POWER = 4.35


def confidence_of(chance: Scores) -> Scores:
    return np.asarray(chance**_POWER)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value per answer."""

    credit: Scores
    confidence: Scores
    mark: Scores
    chance: Scores
    """For a confident prediction, the score to give: 0, 1 or a recorded one. Otherwise NaN."""
    marked: Numbers
    """The rows that have a mark, in order."""
    weights: Scores | None
    """Per set of twins. The next estimate can start from them."""


class Learner:
    """Everything is worked out once per set of twins, then spread back over them."""

    def __init__(self, vectors: Vectors, priors: Scores, twins: Numbers, kinds: Numbers) -> None:
        _, first, self._twins = np.unique(twins, return_index=True, return_inverse=True)
        self._first, self._vectors = first, vectors
        self._priors, self._kinds = priors[first], kinds[first]
        self._blank = self._kinds == BLANK
        self._typicality = (vectors @ vectors.sum(axis=0))[first][self._twins]

    def estimate(self, marks: Mapping[int, float], priors: Scores | None = None) -> Estimate:
        """From scores by row. An `earlier` estimate makes it quicker, and no different."""
        rows = np.array(sorted(marks), int)
        scores = np.array([marks[row] for row in rows.tolist()], float)
        twins, size = self._twins[rows], len(self._priors)
        counts = np.bincount(twins, minlength=size)
        means = np.bincount(twins, scores, size) / np.maximum(counts, 1)
        # s(1 - s) is the part of a credit's variance that part marks explain, and is no doubt.
        partial = np.bincount(twins, scores * (1 - scores), size) / np.maximum(counts, 1)
        agreed = np.full(size, np.nan)
        agreed[twins] = scores
        agreed[twins[scores != agreed[twins]]] = np.nan

        credit, weights = self._priors if priors is None else priors[self._first], None
        award = np.select([self._blank, credit >= CERTAIN], [0.0, 1.0], np.nan)
        # A blank's mark says nothing about the answers that were written.
        taught = np.flatnonzero((counts > 0) & ~self._blank)
        if len(taught):
            start = None
            credit, weights = self._kernel.learn(logit(credit), taught, means[taught], start=start)
            credit[self._blank] = 0
            near = self._near[taught]
            nearness = np.ones(len(taught), np.float32) @ near
            partial_nearby = partial[taught].astype(np.float32) @ near / (nearness + 0.05)
            partial = np.where(counts > 0, partial, partial_nearby)
            award = np.where(
                nearness >= _SUPPORT, _consensus(near, nearness, agreed[taught]), award
            )

        credit, award = np.where(counts > 0, means, credit), np.where(counts > 0, agreed, award)
        confidence = np.sqrt(np.clip(1 - 4 * (credit * (1 - credit) - partial), 0, 1))
        award[(confidence < CONFIDENT) | (np.abs(credit - award) > _ROUNDING)] = np.nan
        # Likeness alone can be sure of "100 degrees" for a mark on "10 degrees".
        confidence = np.where(np.isnan(award), np.minimum(confidence, CONFIDENT - 0.01), confidence)

        credit, confidence, award = (values[self._twins] for values in (credit, confidence, award))
        credit[rows], confidence[rows], award[rows] = scores, 1, scores
        for values in (credit, confidence, award):
            values.flags.writeable = False
        mark = np.where(np.isnan(award), credit.round(), award)
        return Estimate(credit, confidence, mark, confidence ** (1 / _POWER), rows, weights)

    def reading_order(self, estimate: Estimate) -> Iterator[int]:
        """One unmarked row for each set of twins that has any, the most doubtful first."""
        # Among equally doubtful answers, the most typical teaches most about the others.
        order = np.lexsort((-self._typicality, estimate.confidence))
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

    @cached_property
    def _kernel(self) -> Kernel:
        centred = self._vectors[self._first]
        centred -= _CENTRING * centred.sum(axis=0) / (len(centred) + 3)
        centred *= _BROAD**0.5
        trust = (_HEAD_TRUST**0.5 * logit(self._priors)).astype(np.float32)
        return Kernel(np.column_stack([centred, trust]), _NEAR * self._near)

    @cached_property
    def _near(self) -> csr_array:
        """From 1 for the same vector down towards 0, and 0 between kinds."""
        members, parts = [], []
        # An answer that a guard held down resembles right ones, so their marks cannot vouch for it.
        kinds = 2 * self._kinds + np.isin(self._priors, CEILINGS)
        for kind in np.unique(kinds):
            rows = np.flatnonzero(kinds == kind)
            vectors = self._vectors[self._first[rows]]
            for block in blocks(vectors, _BLOCK):
                members.append(rows[block])
                parts.append(np.exp(_NEAR_FALLOFF * (vectors[block] @ vectors[block].T - 1)))
        place = np.argsort(np.concatenate(members))
        return csr_array(block_diag(parts, format="csr"))[place][:, place]


def _consensus(near: csr_array, nearness: Vectors, scores: Scores) -> Scores:
    """Per column, the score that the marked answers near it agree on, or else NaN."""
    levels, uses = np.unique(scores, return_counts=True)
    levels = levels[np.argsort(-uses, kind="stable")[:_MAX_LEVELS]]
    votes = near.T @ (scores[:, None] == levels).astype(np.float32)
    winner, top = levels[votes.argmax(axis=1)], votes.max(axis=1)
    # Doubt between all and nothing shows in the confidence. Doubt between part marks does not.
    is_whole = np.isin(winner, (0, 1))
    assent = np.where(is_whole, votes[:, np.isin(levels, (0, 1))].sum(axis=1), top)
    is_agreed = (top > _MAJORITY * nearness) & (assent >= (1 - _DISSENT) * nearness)
    is_agreed &= is_whole | (top >= _PART_SUPPORT)
    return np.where(is_agreed, winner, np.nan)
