"""A first draft of the rubric: clusters of sentences that several essays share."""

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Vectors, similarity_to_the_rest, unit_rows
from ml.encoders.spaces import BOTH, LIKENESS
from ml.linkage import MAX_TREE, ward_clusters

NO_CLUSTER = -1

# Ward's merge cost grows with the root of a cluster's size, so the cut must rise with the class.
_BASE_HEIGHT = 1.36
_HEIGHT_GROWTH = 0.025
_SAME_CLUSTER = 0.68
_MIN_SIMILARITY = 0.47
_MIN_TO_THE_REST = 0.2
_REFINEMENTS = 3
# What a step of fineness does to the cut, to merging, and to how near a sentence must be.
_HEIGHT_PER_FINENESS = 0.88
_SAME_PER_FINENESS = 0.06
_SIMILARITY_PER_FINENESS = 0.03


def cluster_sentences(
    vectors: Vectors, essay_of: NDArray[np.int_], matching: str = BOTH, fineness: int = 0
) -> NDArray[np.int_]:
    """A cluster per sentence, numbered from the one that most essays share."""
    # In a large class a sample finds the centres, and the refinement places every sentence.
    sample = np.sort(np.random.RandomState(0).permutation(len(vectors))[:MAX_TREE])
    height = (_BASE_HEIGHT + _HEIGHT_GROWTH * len(sample) ** 0.5) * _HEIGHT_PER_FINENESS**fineness
    same = _SAME_CLUSTER + _SAME_PER_FINENESS * fineness
    # Shared terms alone seldom bring a sentence as near to a centre.
    least = _MIN_SIMILARITY + _SIMILARITY_PER_FINENESS * fineness + min(0, LIKENESS[matching])
    clusters = np.full(len(vectors), NO_CLUSTER)
    clusters[sample] = ward_clusters(vectors[sample], height)
    for _ in range(_REFINEMENTS):
        if (clusters == NO_CLUSTER).all():
            break
        similarity = vectors @ _merged_centres(vectors, clusters, same).T
        near_enough = similarity.max(axis=1) >= least
        clusters = np.where(near_enough, similarity.argmax(axis=1), NO_CLUSTER)
    for number in _numbers(clusters):
        # In a small cluster, a sentence is near the centre just by being part of it.
        rows = np.flatnonzero(clusters == number)
        clusters[rows[similarity_to_the_rest(vectors[rows]) < _MIN_TO_THE_REST]] = NO_CLUSTER

    essays = {number: len(set(essay_of[clusters == number])) for number in _numbers(clusters)}
    shared = sorted((number for number in essays if essays[number] > 1), key=lambda n: -essays[n])
    ranks = {number: rank for rank, number in enumerate(shared)}
    return np.array([ranks.get(number, NO_CLUSTER) for number in clusters], int)


def _merged_centres(vectors: Vectors, clusters: NDArray[np.int_], same: float) -> Vectors:
    """The clusters' centres, joining those that Ward kept apart only because they are large."""
    sums = np.array([vectors[clusters == number].sum(axis=0) for number in _numbers(clusters)])
    while True:
        centres = unit_rows(sums)
        likeness = np.triu(centres @ centres.T, 1)
        if likeness.max() < same:
            return centres
        kept, merged = np.unravel_index(likeness.argmax(), likeness.shape)
        sums[kept] += sums[merged]
        sums = np.delete(sums, merged, axis=0)


def _numbers(clusters: NDArray[np.int_]) -> list[int]:
    return [int(number) for number in np.unique(clusters) if number != NO_CLUSTER]
