"""An essay model's three figures, through the methods that the site calls.

Each takes cohorts and a factory, such as `partial(ml.ArgumentModel, encoder=encoder)`, and
averages over the cohorts. None means that no cohort had the labels to measure it.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from ml.datasets.cohorts import LabelledCohort
from ml.encoders import Vectors
from ml.evaluation.averages import mean_figures
from ml.evaluation.clustering import over_draws
from ml.evaluation.retrieval import retrieval_scores

SHARE_READ = 0.2
SEEDS = 5


class EssayModel(Protocol):
    def vectors(self) -> Vectors: ...
    def clusters(self) -> list[int]: ...
    def describe(self, name: str, description: str) -> None: ...
    def record(self, essay: int, labels: Sequence[Collection[str]]) -> None: ...
    def predict(self) -> list[list[set[str]]]: ...


ModelFactory = Callable[[str, list[list[str]]], EssayModel]
"""From a prompt and its essays."""


@dataclass(frozen=True)
class ClusterAgreement:
    """On the labelled sentences, under both readings of "in no cluster"."""

    ami_alone: float
    """Each unclustered sentence is a cluster of its own."""
    ami_together: float
    """The unclustered sentences are one cluster."""
    unclustered: float


@dataclass(frozen=True)
class Matching:
    """Over the cells of the unread essays' essay-by-argument table."""

    f1: float
    precision: float
    recall: float
    f1_sd: float = 0.0
    """Over the random choices of essays to read."""


def retrieval_map(cohorts: Sequence[LabelledCohort], make: ModelFactory) -> float | None:
    scores = mean_figures(
        retrieval_scores(make(one.prompt, one.essays).vectors(), one.labels) for one in cohorts
    )
    return None if scores is None else scores.map


def cluster_agreement(
    cohorts: Sequence[LabelledCohort], make: ModelFactory
) -> ClusterAgreement | None:
    """The model clusters every sentence, with no count given."""
    return mean_figures(_agreement(cohort, make) for cohort in cohorts)


def matching_f1(
    cohorts: Sequence[LabelledCohort],
    make: ModelFactory,
    *,
    share_read: float = SHARE_READ,
    seeds: int = SEEDS,
) -> Matching | None:
    """The model is given the labels' descriptions, and a random share of the essays as read."""
    runs = [
        mean_figures(_matching(cohort, make, share_read, seed) for cohort in cohorts)
        for seed in range(seeds)
    ]
    if (mean := mean_figures(runs)) is None:
        return None
    deviation = float(np.std([run.f1 for run in runs if run is not None]))
    return Matching(mean.f1, mean.precision, mean.recall, deviation)


def _agreement(cohort: LabelledCohort, make: ModelFactory) -> ClusterAgreement | None:
    rows = [row for row, names in enumerate(cohort.labels) if names]
    # With one label, or no two sentences that share one, there is no grouping to find.
    if not 1 < len({frozenset(cohort.labels[row]) for row in rows}) < len(rows):
        return None
    clusters = make(cohort.prompt, cohort.essays).clusters()
    together = [clusters[row] for row in rows]
    alone = [cluster if cluster >= 0 else -1 - place for place, cluster in enumerate(together)]
    labels = [cohort.labels[row] for row in rows]
    return ClusterAgreement(
        ami_alone=over_draws(adjusted_mutual_info_score, alone, labels)[0],
        ami_together=over_draws(adjusted_mutual_info_score, together, labels)[0],
        unclustered=together.count(-1) / len(rows),
    )


def _matching(
    cohort: LabelledCohort, make: ModelFactory, share_read: float, seed: int
) -> Matching | None:
    gold = cohort.labels_by_essay()
    order = np.random.RandomState(seed).permutation(len(gold)).tolist()
    count = max(round(share_read * len(gold)), share_read > 0)
    read, unread = order[:count], order[count:]

    def cells(labels: list[list[set[str]]]) -> set[tuple[int, str]]:
        return {(essay, name) for essay in unread for names in labels[essay] for name in names}

    if not (true := cells(gold)):
        return None
    model = make(cohort.prompt, cohort.essays)
    for name, description in cohort.descriptions.items():
        model.describe(name, description)
    for essay in read:
        model.record(essay, gold[essay])
    predicted = cells(model.predict())
    right = len(true & predicted)
    return Matching(
        f1=2 * right / (len(true) + len(predicted)),
        precision=right / max(1, len(predicted)),
        recall=right / len(true),
    )
