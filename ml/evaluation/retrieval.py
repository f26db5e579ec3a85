"""How well a sentence finds the others that make the same argument."""

from collections.abc import Sequence

import numpy as np

from ml.arguments.model import ArgumentModel
from ml.encoders import CachingEncoder, Encoder, Vectors
from ml.evaluation.datasets import LabelledCohort


def mean_average_precision(vectors: Vectors, labels: Sequence[set[str]]) -> float | None:
    """Each sentence queries all others; a result is relevant if they share a label.

    A query with nothing relevant is skipped, and None means that all were.
    """
    precisions = []
    for query, wanted in enumerate(labels):
        ranking = np.argsort(-(vectors @ vectors[query]), kind="stable")
        relevant = [bool(wanted & labels[row]) for row in ranking if row != query]
        ranks = np.flatnonzero(relevant) + 1
        if len(ranks):
            precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return float(np.mean(precisions)) if precisions else None


def evaluate_retrieval(cohorts: Sequence[LabelledCohort], encoder: Encoder) -> dict[str, float]:
    """MAP averaged over cohorts, for the model's vectors and for the bare encoder's."""
    encoder = CachingEncoder(encoder)
    results: dict[str, list[float]] = {}
    for cohort in cohorts:
        methods = {
            "essaygrade": ArgumentModel(cohort.prompt, cohort.essays, encoder=encoder).vectors(),
            "encoder alone": encoder.encode([text for essay in cohort.essays for text in essay]),
        }
        for method, vectors in methods.items():
            if (figure := mean_average_precision(vectors, cohort.labels)) is not None:
                results.setdefault(method, []).append(figure)
    return {method: float(np.mean(figures)) for method, figures in results.items()}
