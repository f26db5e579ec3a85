"""Lining essays up with a reference answer or another essay, sentence to sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ml.arguments.space import ARGUMENT_SPACE
from ml.encoders.base import Scores, Vectors
from ml.encoders.spaces import LIKENESS, MEANING, TERMS


class Scale(NamedTuple):
    """What cosines mean in one space, which `ArgumentModel.space` names.

    On ArgKP's training cohorts, a sentence that is `matched`, `similar` or `close` to a key point
    makes that point about five, seven or nine times in ten. Credit for a pair starts well below
    `matched`, since many paraphrases fall just short.
    """

    unrelated: float
    matched: float
    similar: float
    close: float
    same: float

    def credit(self, similarity: Vectors) -> Vectors:
        """Map cosines of any shape to 0..1, from unrelated to the same point."""
        return np.clip((similarity - self.unrelated) / (self.same - self.unrelated), 0, 1)


SCALES = {
    ARGUMENT_SPACE: Scale(0.1, 0.45, 0.65, 0.8, 0.9),
    # Estimated, and not measured by itself.
    MEANING: Scale(*(cosine + LIKENESS[MEANING] for cosine in (0.1, 0.45, 0.55, 0.7, 0.8))),
    TERMS: Scale(0, 0.15, 0.35, 0.5, 0.6),
}


class Pair(NamedTuple):
    query: int
    essay: int
    similarity: float


def overlaps(query: Vectors, essays: Sequence[Vectors], matching: str = ARGUMENT_SPACE) -> Scores:
    """Per essay, how much of the query it covers, from 0 to 1.

    A sentence answers for only one of the query's, so a vague one cannot cover them all.
    """
    scores = np.zeros(len(essays))
    for number, essay in enumerate(essays):
        if len(query) and len(essay):
            credit = SCALES[matching].credit(query @ essay.T)
            scores[number] = credit[linear_sum_assignment(credit, maximize=True)].sum() / len(query)
    return scores


def align(query: Vectors, essay: Vectors, matching: str = ARGUMENT_SPACE) -> list[Pair]:
    """The matched pairs, in the query's order and then the strongest first.

    They are one to one where they can be. A sentence that is left over joins the one most like it,
    so a sentence in no pair has nothing like it on the other side.
    """
    if not (len(query) and len(essay)):
        return []
    similarity, scale = query @ essay.T, SCALES[matching]
    assigned = np.transpose(linear_sum_assignment(scale.credit(similarity), maximize=True)).tolist()
    is_matched = similarity >= scale.matched
    pairs = {(left, right) for left, right in assigned if is_matched[left, right]}
    lefts, rights = {left for left, _ in pairs}, {right for _, right in pairs}
    pairs |= {(n, best) for n, best in enumerate(similarity.argmax(1).tolist()) if n not in lefts}
    pairs |= {(best, n) for n, best in enumerate(similarity.argmax(0).tolist()) if n not in rights}
    found = [Pair(*pair, float(similarity[pair])) for pair in pairs if is_matched[pair]]
    return sorted(found, key=lambda pair: (pair.query, -pair.similarity, pair.essay))
