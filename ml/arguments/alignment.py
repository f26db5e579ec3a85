"""Lining essays up with a reference answer or another essay, sentence to sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ml.encoders.base import Scores, Vectors

# On ArgKP's training cohorts, a sentence at these cosines from a key point makes that point about
# half the time, seven times in ten, and nearly always. See docs/benchmarks.md.
MATCHED = 0.45
SIMILAR = 0.55
CLOSE = 0.7

# A pair's credit rises from nothing to full between these. Crediting only matched pairs ranks
# worse, since many paraphrases fall just short.
_UNRELATED = 0.1
_SAME = 0.8


class Pair(NamedTuple):
    query: int
    essay: int
    similarity: float


def overlaps(query: Vectors, essays: Sequence[Vectors]) -> Scores:
    """Per essay, how much of the query it covers, from 0 to 1.

    A sentence answers for only one of the query's, so a vague one cannot cover them all.
    """
    scores = np.zeros(len(essays))
    for number, essay in enumerate(essays):
        if len(query) and len(essay):
            credit = _credit(query @ essay.T)
            scores[number] = credit[linear_sum_assignment(credit, maximize=True)].sum() / len(query)
    return scores


def align(query: Vectors, essay: Vectors) -> list[Pair]:
    """The matched pairs, in the query's order and then the strongest first.

    They are one to one where they can be. A sentence that is left over joins the one most like it,
    so a sentence in no pair has nothing like it on the other side.
    """
    if not (len(query) and len(essay)):
        return []
    similarity = query @ essay.T
    assigned = np.transpose(linear_sum_assignment(_credit(similarity), maximize=True)).tolist()
    pairs = {(left, right) for left, right in assigned if similarity[left, right] >= MATCHED}
    lefts, rights = {left for left, _ in pairs}, {right for _, right in pairs}
    pairs |= {(n, best) for n, best in enumerate(similarity.argmax(1).tolist()) if n not in lefts}
    pairs |= {(best, n) for n, best in enumerate(similarity.argmax(0).tolist()) if n not in rights}
    found = [Pair(*pair, float(similarity[pair])) for pair in pairs if similarity[pair] >= MATCHED]
    return sorted(found, key=lambda pair: (pair.query, -pair.similarity, pair.essay))


def _credit(similarity: Vectors) -> Vectors:
    return np.clip((similarity - _UNRELATED) / (_SAME - _UNRELATED), 0, 1)
