"""From marks to the whole class's expected credit. NumPy only, and safe to share among threads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ml.encoders.base import Numbers, Scores, Vectors
from ml.learning import learn, logit

_BROAD = 15.0
_NEAR = 3.0
_NEAR_FALLOFF = 6.0
_HEAD_TRUST = 0.3
_CENTRING = 0.5
BLANK = -1


@dataclass(frozen=True, eq=False)
class Estimate:
    credit: Scores
    confidence: Scores
    scores: Mapping[int, float]


class Learner:
    def __init__(self, vectors: Vectors, priors: Scores, twins: Numbers, kinds: Numbers) -> None:
        _, first, self._twins = np.unique(twins, return_index=True, return_inverse=True)
        self._vectors, self._priors, self._kinds = vectors[first], priors[first], kinds[first]
        self._blank = self._kinds == BLANK
        self._typicality = (self._vectors @ vectors.sum(axis=0))[self._twins]

    def estimate(self, marked: Mapping[int, float]) -> Estimate:
        rows, scores = list(marked), np.array(list(marked.values()))
        credit, twins = self._priors, self._twins[rows]
        counts = np.bincount(twins, minlength=len(credit))
        means = np.bincount(twins, scores, len(credit)) / np.maximum(counts, 1)
        partial = np.bincount(twins, scores * (1 - scores), len(credit)) / np.maximum(counts, 1)
        taught = np.flatnonzero((counts > 0) & ~self._blank).tolist()
        if taught:
            prior_logits = logit(credit)
            vectors = self._vectors
            similarity = (vectors @ vectors[taught].T).astype(np.float64)
            near = np.exp(_NEAR_FALLOFF * (similarity - 1))
            near *= self._kinds[:, None] == self._kinds[taught]
            trust = np.outer(prior_logits, prior_logits[taught])
            centred = vectors - _CENTRING * vectors.sum(axis=0) / (len(vectors) + 3)
            kernel = _BROAD * (centred @ centred[taught].T) + _NEAR * near + _HEAD_TRUST * trust
            learned = learn(prior_logits, kernel, taught, means[taught])
            credit = np.where(self._blank, 0, learned)
            partial_nearby = near @ partial[taught] / (near.sum(axis=1) + 0.05)
            partial = np.where(counts > 0, partial, partial_nearby)
        credit = np.where(counts > 0, means, credit)
        variance = credit * (1 - credit) - partial
        credit, confidence = (
            credit[self._twins],
            np.sqrt(np.clip(1 - 4 * variance, 0, 1))[self._twins],
        )
        credit[rows], confidence[rows] = scores, 1
        return Estimate(credit, confidence, dict(marked))

    def reading_order(self, estimate: Estimate) -> Iterator[int]:
        """One unmarked row for each set of twins that has any, the most doubtful first."""
        # Among equally doubtful answers, the most typical teaches most about the others.
        order = np.lexsort((-self._typicality, estimate.confidence))
        order = order[~np.isin(order, list(estimate.scores))]
        firsts = np.unique(self._twins[order], return_index=True)[1]
        return iter(order[np.sort(firsts)].tolist())

    def nearest_marked(self, estimate: Estimate, row: int, count: int) -> list[tuple[int, float]]:
        """Other marked rows, one per set of twins, with their similarity: the most alike first."""
        others = np.array([other for other in estimate.scores if other != row], int)
        twins, firsts = np.unique(self._twins[others], return_index=True)
        own = self._twins[row]
        similarity = np.clip(self._vectors[twins] @ self._vectors[own], 0, 1)
        order = np.argsort(-similarity, kind="stable")
        order = order[self._blank[twins[order]] == self._blank[own]][:count]
        return list(zip(others[firsts[order]].tolist(), similarity[order].tolist(), strict=True))
