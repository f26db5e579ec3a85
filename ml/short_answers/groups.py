"""Short answers that are alike enough to share a mark, at four degrees of likeness."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ml.encoders.base import Numbers, Scores, Vectors
from ml.linkage import ward_clusters
from ml.short_answers.learner import BLANK
from ml.text.words import figures, fold, is_negated

_HEIGHT = 1.2
# Of two answers in like words, often only one has the word that makes it right.
_PRIOR_WEIGHT = 1.5


class Grouping(NamedTuple):
    """A number per answer at each level. Each level divides the one before."""

    kinds: Numbers
    groups: Numbers
    subgroups: Numbers
    near_twins: Numbers
    twins: Numbers


def numbered(keys: Iterable[Hashable]) -> Numbers:
    """Equal keys get equal numbers, from 0 in order of appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def twins_of(texts: Sequence[str]) -> Numbers:
    return numbered(map(fold, texts))


def kinds_of(texts: Sequence[str], language: str) -> Numbers:
    kinds = numbered((is_negated(text, language), figures(text)) for text in texts)
    return np.where([bool(fold(text)) for text in texts], kinds, BLANK)


def group_answers(
    texts: Sequence[str], vectors: Vectors, priors: Scores, language: str
) -> Grouping:
    twins = twins_of(texts)
    rows = np.unique(twins, return_index=True)[1]
    kinds = kinds_of([texts[row] for row in rows], language)
    points = np.column_stack([vectors[rows], _PRIOR_WEIGHT * priors[rows]])
    levels = [kinds]
    for height in (_HEIGHT, 0.75, 0.3):
        parts = np.full(len(kinds), -1)
        for whole in np.unique(levels[-1]):
            inside = levels[-1] == whole
            parts[inside] = parts.max() + 1 + ward_clusters(points[inside], height)
        levels.append(parts)
    kinds, groups, subgroups, near_twins = (level[twins] for level in levels)
    return Grouping(kinds, groups, subgroups, near_twins, twins)
