"""Parting a cluster's sentences from their opposites, which resemble them more than anything."""

from collections.abc import Sequence

import numpy as np

from ml.arguments.clusters import NO_CLUSTER
from ml.arguments.known import by_typicality
from ml.arguments.readings import denials_in
from ml.encoders.base import Numbers, Vectors
from ml.entailment import CrossEncoder, Pair


def side_pairs(
    clusters: Numbers, texts: Sequence[str], vectors: Vectors, settled: int = 0
) -> dict[int, Pair]:
    """By row, each clustered sentence with its cluster's most typical one.

    The first `settled` rows have been parted already, so only they can stand for a cluster.
    """
    pairs: dict[int, Pair] = {}
    for number in np.unique(clusters[clusters != NO_CLUSTER]):
        rows = np.flatnonzero(clusters == number)
        standing = rows[rows < settled] if rows[0] < settled else rows
        claim = texts[by_typicality(standing, texts, vectors)[0]]
        unread = (row for row in rows[rows >= settled].tolist() if texts[row] != claim)
        pairs |= {row: (texts[row], claim) for row in unread}
    return pairs


def parted(
    clusters: Numbers,
    pairs: dict[int, Pair],
    cross_encoder: CrossEncoder,
    essay_of: Numbers,
    settled: int = 0,
) -> Numbers:
    """A cluster number per sentence, once those that deny their cluster have left it.

    They form a new one if two essays share them.
    Once some rows are `settled`, the clusters stay as they are, and a later opposite joins none.
    """
    result = clusters.copy()
    if not pairs:
        return result
    rows = np.array(list(pairs))[denials_in(cross_encoder.read(list(pairs.values())))]
    if settled:
        result[rows] = NO_CLUSTER
        return result
    result[rows] += clusters.max() + 1
    for number in np.unique(result[np.isin(clusters, clusters[rows])]):
        if len(np.unique(essay_of[result == number])) < 2:
            result[result == number] = NO_CLUSTER
    return result
