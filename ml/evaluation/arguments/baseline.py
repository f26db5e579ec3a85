"""The untuned essay model that the default one is measured against."""

from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

import numpy as np

from ml.encoders import Encoder, Vectors, unit_rows
from ml.evaluation.clustering import ward_by_count

_MATCH = 0.5
BASELINE_METHOD = (
    "the bare encoder, Ward into sqrt(sentences / 2) clusters, and the nearest "
    f"argument if its cosine is over {_MATCH}"
)


def baseline_clusters(vectors: Vectors) -> list[int]:
    """A Ward cluster per row of (sentences, width). Their count is the root of half the rows."""
    return ward_by_count(vectors, max(1, round((len(vectors) / 2) ** 0.5)))


class BaselineArgumentModel:
    """The bare encoder, Ward's clusters, and the nearest argument. Nothing in it was fitted."""

    def __init__(self, prompt: str, essays: Sequence[Sequence[str]], *, encoder: Encoder) -> None:
        self._encoder = encoder
        self._vectors = encoder.encode([sentence for essay in essays for sentence in essay])
        self._rows = [slice(*ends) for ends in pairwise(accumulate(map(len, essays), initial=0))]
        self._totals: dict[str, Vectors] = {}

    def vectors(self) -> Vectors:
        return self._vectors

    def clusters(self) -> list[int]:
        return baseline_clusters(self._vectors)

    def describe(self, name: str, description: str) -> None:
        self._add(name, self._encoder.encode([description])[0])

    def record(self, essay: int, labels: Sequence[Collection[str]]) -> None:
        for vector, names in zip(self._vectors[self._rows[essay]], labels, strict=True):
            for name in sorted(names):
                self._add(name, vector)

    def predict(self) -> list[list[set[str]]]:
        """The argument whose description and read sentences are nearest, if near enough."""
        labels: list[set[str]] = [set() for _ in self._vectors]
        if names := list(self._totals):
            similarity = self._vectors @ unit_rows(np.array(list(self._totals.values()))).T
            for row in np.flatnonzero(similarity.max(axis=1) > _MATCH):
                labels[row].add(names[similarity[row].argmax()])
        return [labels[rows] for rows in self._rows]

    def _add(self, name: str, vector: Vectors) -> None:
        self._totals[name] = self._totals.get(name, 0) + vector
