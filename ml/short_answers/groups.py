"""Short answers that are alike enough to share a mark, at four degrees of likeness."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Numbers, Scores, Vectors
from ml.learning import logit
from ml.linkage import ward_cuts
from ml.short_answers.findings import NO_VERDICT, OPPOSED
from ml.short_answers.outlines import Clashes, outlines_of
from ml.short_answers.twins import BLANK, kinds_of, numbered, twins_of

# Groups of one or two save no reading, so the cut rises through these until they are larger,
# or so few that they are quickly read.
_HEIGHTS = np.linspace(1.15, 1.55, 21)
_WANTED_SIZE = 3.2
_FEW_GROUPS = 5
_SUBGROUP_HEIGHT = 0.9
_HEIGHT_PER_FINENESS = 0.85
# Of two answers in like words, often only one has the word that makes it right.
_PRIOR_WEIGHT = 2.5
# A group's first predictions lie within this many logits, leaving aside the extremes.
_PRIOR_GAP, _PRIOR_RANGE = 1.6, (0.1, 0.9)
# Some of what is taken for a contradiction is right, so those answers must be this alike to join.
_ALIKE_IF_OPPOSED = 0.45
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
    verdicts: Numbers | None = None,
) -> Grouping:
    """Group the answers, given their (answers, width) vectors and a prior for each.

    Answers with different `verdicts` from the second stage are of different kinds.
    """
    twins = twins_of(texts, language)
    rows = np.unique(twins, return_index=True)[1]
    distinct = [texts[row] for row in rows]
    kinds = kinds_of(distinct, language)
    verdicts = np.full(len(rows), NO_VERDICT) if verdicts is None else verdicts[rows]
    kinds = np.where(kinds == BLANK, BLANK, numbered(zip(kinds, verdicts, strict=True)))
    outlines = outlines_of(distinct, language)
    near_twins = numbered(zip(kinds.tolist(), outlines, strict=True))

    # A typo can throw a vector far, so near twins go where the first of them goes.
    leaders = np.unique(near_twins, return_index=True)[1]
    points = np.column_stack([vectors[rows[leaders]], _PRIOR_WEIGHT * priors[rows[leaders]]])
    clashes = Clashes([outlines[leader] for leader in leaders])
    writers = np.bincount(near_twins[twins])
    scale = _HEIGHT_PER_FINENESS**fineness
    heights = [*_HEIGHTS, *(scale * _HEIGHTS), scale * _SUBGROUP_HEIGHT]
    cuts = np.zeros((len(heights), len(leaders)), int)
    counts = np.zeros(len(heights))
    for members in _gathered(kinds[leaders]):
        if len(members) > 1:
            apart = partial(_apart, points, clashes, verdicts[leaders[members[0]]] == OPPOSED)
            cuts[:, members] = _weighted_cuts(members, points, writers, apart, heights)
        counts += cuts[:, members].max(axis=1) + 1
    wanted = max(_FEW_GROUPS, len(texts) / _WANTED_SIZE)
    too_low = int((counts[: len(_HEIGHTS) - 1] > wanted).sum())
    cuts = cuts[[len(_HEIGHTS) + too_low, -1]]
    groups, subgroups = (numbered(zip(kinds, cut[near_twins], strict=True)) for cut in cuts)
    return Grouping(kinds[twins], groups[twins], subgroups[twins], near_twins[twins], twins)


def _gathered(numbers: Numbers) -> list[Numbers]:
    """The rows of each number."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.unique(numbers[order], return_index=True)[1])[1:]


def _apart(points: Scores, clashes: Clashes, are_opposed: bool, rows: Numbers) -> NDArray[np.bool_]:
    """A square of the pairs that no group may hold. A point is a vector and then its prior."""
    apart, vectors = clashes.among(rows), points[rows, :-1].astype(np.float32)
    logits = logit(np.clip(points[rows, -1] / _PRIOR_WEIGHT, *_PRIOR_RANGE))
    is_above = logits[:, None] > logits + _PRIOR_GAP
    apart |= is_above | is_above.T
    if are_opposed:
        apart |= (vectors @ vectors.T < _ALIKE_IF_OPPOSED) & (rows[:, None] != rows)
    return apart


def _weighted_cuts(
    members: Numbers,
    points: Scores,
    writers: Numbers,
    apart: Callable[[Numbers], NDArray[np.bool_]],
    heights: list[float],
) -> Numbers:
    """An answer that several wrote is slower to join others, since a wrong group costs more."""
    copies = np.minimum(writers[members], _MOST_COPIES)
    repeated = np.repeat(members, copies)
    cuts = ward_cuts(points[repeated], heights, lambda rows: apart(repeated[rows]))
    return cuts[:, np.cumsum(copies) - 1]
