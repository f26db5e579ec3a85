"""How well a sentence finds the others that make the same argument."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.encoders import Vectors
from ml.evaluation.averages import mean_figures

_QUERIES_AT_ONCE = 512


@dataclass(frozen=True)
class Retrieval:
    """Means over queries. The four ranks are places in the list: 0 at its top, 1 at its bottom."""

    first: float
    median: float
    mean: float
    last: float
    mrr: float
    map: float


def retrieval_scores(vectors: Vectors, labels: Sequence[set[str]]) -> Retrieval | None:
    """Score (sentences, width) unit rows. Each queries the others for those that share a label.

    A query with nothing relevant is skipped, and None means that all were.
    """
    # Ties fall in a fixed random order: the file's own might be sorted by label.
    order = np.random.RandomState(0).permutation(len(labels))
    vectors, labels = vectors[order], [labels[row] for row in order]
    queries = []
    for start in range(0, len(labels), _QUERIES_AT_ONCE):
        similarities = vectors[start : start + _QUERIES_AT_ONCE] @ vectors.T
        for query, similarity in enumerate(similarities, start):
            ranking = np.argsort(-similarity, kind="stable").tolist()
            relevant = [bool(labels[query] & labels[row]) for row in ranking if row != query]
            queries.append(_of_one_query(relevant))
    return mean_figures(queries)


def _of_one_query(relevant: list[bool]) -> Retrieval | None:
    ranks = np.flatnonzero(relevant) + 1
    if not len(ranks):
        return None
    places = (ranks - 1) / max(1, len(relevant) - 1)
    precisions = np.arange(1, len(ranks) + 1) / ranks
    return Retrieval(
        first=places[0],
        median=np.median(places),
        mean=places.mean(),
        last=places[-1],
        mrr=precisions[0],
        map=precisions.mean(),
    )
