"""A first draft of the rubric: clusters of sentences that several essays share."""

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Vectors, similarity_to_the_rest, unit_rows
from ml.linkage import ward_clusters

NO_CLUSTER = -1

# Ward's merge cost grows with the root of a cluster's size, so the cut must rise with the class.
_BASE_HEIGHT = 1.36
_HEIGHT_GROWTH = 0.025
_SAME_CLUSTER = 0.68
_MIN_SIMILARITY = 0.47
_MIN_TO_THE_REST = 0.2
_REFINEMENTS = 3


def cluster_sentences(vectors: Vectors, essay_of: NDArray[np.int_]) -> NDArray[np.int_]:
    """A cluster per sentence, numbered from the one that most essays share."""
    clusters = ward_clusters(vectors, _BASE_HEIGHT + _HEIGHT_GROWTH * len(vectors) ** 0.5)
    for _ in range(_REFINEMENTS):
        if (clusters == NO_CLUSTER).all():
            break
        similarity = vectors @ _merged_centres(vectors, clusters).T
        near_enough = similarity.max(axis=1) >= _MIN_SIMILARITY
        clusters = np.where(near_enough, similarity.argmax(axis=1), NO_CLUSTER)
    for number in _numbers(clusters):
        # In a small cluster, a sentence is near the centre just by being part of it.
        rows = np.flatnonzero(clusters == number)
        clusters[rows[similarity_to_the_rest(vectors[rows]) < _MIN_TO_THE_REST]] = NO_CLUSTER

    essays = {number: len(set(essay_of[clusters == number])) for number in _numbers(clusters)}
    shared = sorted((number for number in essays if essays[number] > 1), key=lambda n: -essays[n])
    ranks = {number: rank for rank, number in enumerate(shared)}
    return np.array([ranks.get(number, NO_CLUSTER) for number in clusters], int)


def _merged_centres(vectors: Vectors, clusters: NDArray[np.int_]) -> Vectors:
    """The clusters' centres, joining those that Ward kept apart only because they are large."""
    sums = np.array([vectors[clusters == number].sum(axis=0) for number in _numbers(clusters)])
    while True:
        centres = unit_rows(sums)
        likeness = np.triu(centres @ centres.T, 1)
        if likeness.max() < _SAME_CLUSTER:
            return centres
        kept, merged = np.unravel_index(likeness.argmax(), likeness.shape)
        sums[kept] += sums[merged]
        sums = np.delete(sums, merged, axis=0)


def _numbers(clusters: NDArray[np.int_]) -> list[int]:
    return [int(number) for number in np.unique(clusters) if number != NO_CLUSTER]
