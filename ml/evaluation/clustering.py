"""How well clusters of sentences agree with the arguments that the sentences make."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from ml.encoders import Vectors

DRAWS = 50


@dataclass(frozen=True)
class Clustering:
    """The clustering metrics. Deviations are over draws of one label for each sentence."""

    ari: float
    ari_sd: float
    ami: float
    ami_sd: float
    accuracy: float


def true_cluster_count(labels: Sequence[set[str]]) -> int:
    """The labels, and one more for each unlabelled sentence; but no more than the sentences."""
    return min(len(labels), len(set().union(*_numbered(labels))))


def ward_by_count(vectors: Vectors, count: int) -> list[int]:
    """A cluster per row. With too few rows for `count`, each is alone."""
    if count >= len(vectors):
        return list(range(len(vectors)))
    if vectors.shape[1] > len(vectors):
        # The same distances in fewer columns, which is much quicker for TF-IDF.
        vectors = np.asarray(np.linalg.qr(vectors.T, mode="r")).T
    return [int(one) for one in AgglomerativeClustering(count, linkage="ward").fit_predict(vectors)]


def clustering_scores(clusters: Sequence[int], labels: Sequence[set[str]]) -> Clustering:
    """Compare each sentence's cluster with its labels. One without has a label of its own."""
    return Clustering(
        *over_draws(adjusted_rand_score, clusters, labels),
        *over_draws(adjusted_mutual_info_score, clusters, labels),
        accuracy=cluster_accuracy(clusters, labels),
    )


def cluster_accuracy(clusters: Sequence[int], labels: Sequence[set[str]]) -> float:
    """The share of sentences that carry their cluster's most frequent label."""
    counts: dict[int, Counter[int]] = {}
    for cluster, numbers in zip(clusters, _numbered(labels), strict=True):
        counts.setdefault(cluster, Counter()).update(numbers)
    return sum(max(count.values()) for count in counts.values()) / len(labels)


def over_draws(
    metric: Callable[[Sequence[int], Sequence[int]], float],
    clusters: Sequence[int],
    labels: Sequence[set[str]],
) -> tuple[float, float]:
    """A metric's mean and standard deviation. The same labels always get the same draws."""
    choices = _numbered(labels)
    picks = np.random.RandomState(0).randint(
        [len(one) for one in choices], size=(DRAWS, len(choices))
    )
    draws = [tuple(one[pick] for one, pick in zip(choices, row, strict=True)) for row in picks]
    scored = {draw: metric(draw, clusters) for draw in set(draws)}
    scores = [scored[draw] for draw in draws]
    return float(np.mean(scores)), float(np.std(scores))


def _numbered(labels: Sequence[set[str]]) -> list[list[int]]:
    numbers = {name: number for number, name in enumerate(sorted(set().union(*labels)))}
    return [
        sorted(numbers[name] for name in names) or [len(numbers) + row]
        for row, names in enumerate(labels)
    ]
