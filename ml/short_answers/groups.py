"""Short answers that are alike enough to share a mark, at four degrees of likeness."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Numbers, Scores, Vectors
from ml.linkage import ward_cuts
from ml.short_answers.twins import BLANK, kinds_of, near_twins_of, numbered, twins_of

# Groups of one or two save no reading, so the cut rises through these until they are larger.
_HEIGHTS = np.linspace(1.15, 1.55, 21)
_WANTED_SIZE = 3.2
_SUBGROUP_HEIGHT = 0.9
_HEIGHT_PER_FINENESS = 0.85
# Of two answers in like words, often only one has the word that makes it right.
_PRIOR_WEIGHT = 2.5
_MOST_COPIES = 3


class Grouping(NamedTuple):
    """A number per answer at each level. Each level divides the one before."""

    kinds: Numbers
    groups: Numbers
    subgroups: Numbers
    near_twins: Numbers
    twins: Numbers


def group_answers(
    texts: Sequence[str],
    vectors: Vectors,
    priors: Scores,
    language: str,
    fineness: int = 0,
    opposed: NDArray[np.bool_] | None = None,
) -> Grouping:
    """`opposed` marks the answers that contradict a reference. They are of kinds of their own."""
    twins = twins_of(texts, language)
    _, rows, writers = np.unique(twins, return_index=True, return_counts=True)
    distinct = [texts[row] for row in rows]
    kinds = kinds_of(distinct, language)
    if opposed is not None:
        is_opposed = np.bincount(twins, opposed) > 0
        kinds = np.where(kinds == BLANK, BLANK, numbered(zip(kinds, is_opposed, strict=True)))
    near_twins = near_twins_of(distinct, kinds, language)

    points = np.column_stack([vectors[rows], _PRIOR_WEIGHT * priors[rows]])
    scale = _HEIGHT_PER_FINENESS**fineness
    heights = [*_HEIGHTS, *(scale * _HEIGHTS), scale * _SUBGROUP_HEIGHT]
    cuts = np.zeros((len(heights), len(rows)), int)
    counts = np.zeros(len(heights))
    for kind in np.unique(kinds):
        found = _weighted_cuts(points[kinds == kind], writers[kinds == kind], heights)
        cuts[:, kinds == kind] = found
        counts += found.max(axis=1) + 1
    too_low = int((counts[: len(_HEIGHTS) - 1] > len(texts) / _WANTED_SIZE).sum())
    cuts = cuts[[len(_HEIGHTS) + too_low, -1]]
    # A typo can throw a vector far, so near twins go where the first of them goes.
    leaders = np.unique(near_twins, return_index=True)[1][near_twins]
    groups, subgroups = (numbered(zip(kinds, cut[leaders], strict=True)) for cut in cuts)
    return Grouping(kinds[twins], groups[twins], subgroups[twins], near_twins[twins], twins)


def _weighted_cuts(points: Scores, writers: Numbers, heights: list[float]) -> Numbers:
    """An answer that several wrote is slower to join others, since a wrong group costs more."""
    copies = np.minimum(writers, _MOST_COPIES)
    return ward_cuts(np.repeat(points, copies, axis=0), heights)[:, np.cumsum(copies) - 1]
