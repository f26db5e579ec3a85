"""An essay model's figures, through the methods that the site calls.

Each takes cohorts and a factory, such as `partial(ml.ArgumentModel, encoder=encoder)`, and
averages over the cohorts. None means that no cohort had the labels to measure it.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from ml.arguments.matching import SUGGESTED
from ml.arguments.model import ArgumentModel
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
    """How clusters agree with the labelled sentences, under both readings of being in none."""

    ami_alone: float
    """Each unclustered sentence is a cluster of its own."""
    ami_together: float
    """The unclustered sentences are one cluster."""
    unclustered: float


@dataclass(frozen=True)
class Matching:
    """How well arguments are matched, over the unread essays' essay-by-argument table."""

    f1: float
    precision: float
    recall: float
    f1_sd: float = 0.0
    """Over the random choices of essays to read."""
    right_side: float = 1.0
    """Of the suggestions, the share whose argument is from the essay's own cohort."""


def retrieval_map(cohorts: Sequence[LabelledCohort], make: ModelFactory) -> float | None:
    scores = mean_figures(
        retrieval_scores(make(one.prompt, one.essays).vectors(), one.labels) for one in cohorts
    )
    return None if scores is None else scores.map


def cluster_agreement(
    cohorts: Sequence[LabelledCohort], make: ModelFactory
) -> ClusterAgreement | None:
    """The mean agreement over cohorts, when the model clusters with no count given."""
    return mean_figures(_agreement(cohort, make) for cohort in cohorts)


def matching_f1(
    cohorts: Sequence[LabelledCohort],
    make: ModelFactory,
    *,
    share_read: float = SHARE_READ,
    seeds: int = SEEDS,
    sides_together: bool = False,
) -> Matching | None:
    """Score the model's matches, given the descriptions and a random share of the essays as read.

    With `sides_together`, it is measured where cohorts share a prompt, on those as one class.
    """
    classes = [[cohort] for cohort in cohorts]
    if sides_together:
        prompts = dict.fromkeys(cohort.prompt for cohort in cohorts)
        by_prompt = ([one for one in cohorts if one.prompt == prompt] for prompt in prompts)
        classes = [sides for sides in by_prompt if len(sides) > 1]
    runs = [
        mean_figures(_matching(sides, make, share_read, seed) for sides in classes)
        for seed in range(seeds if share_read else 1)
    ]
    if (mean := mean_figures(runs)) is None:
        return None
    deviation = float(np.std([run.f1 for run in runs if run is not None]))
    return replace(mean, f1_sd=deviation)


def outlasting_a_rejection(
    cohorts: Sequence[LabelledCohort], make: Callable[[str, list[list[str]]], ArgumentModel]
) -> float | None:
    """The share of right suggestions that remain once their argument's top wrong one is rejected.

    The model has only the descriptions. An argument with no wrong suggestion is left out.
    """
    before = after = 0
    for cohort in (one for one in cohorts if one.descriptions):
        model = make(cohort.prompt, cohort.essays)
        places = [(essay, n) for essay, one in enumerate(cohort.essays) for n in range(len(one))]
        for name, description in cohort.descriptions.items():
            model.describe(name, description)
        for name in cohort.descriptions:
            scores = np.array(model.scores(name))
            is_right = np.array([name in names for names in cohort.labels])
            if (wrong := np.where(is_right, 0, scores)).max() > SUGGESTED:
                rows = is_right & (scores > SUGGESTED)
                model.decide(*places[wrong.argmax()], name, False)
                before += int(rows.sum())
                after += int((np.array(model.scores(name))[rows] > SUGGESTED).sum())
                model.forget(*places[wrong.argmax()], name)
    return after / before if before else None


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
    sides: list[LabelledCohort], make: ModelFactory, share_read: float, seed: int
) -> Matching | None:
    gold = [labels for side in sides for labels in side.labels_by_essay()]
    descriptions = {name: text for side in sides for name, text in side.descriptions.items()}
    order = np.random.RandomState(seed).permutation(len(gold)).tolist()
    count = max(round(share_read * len(gold)), share_read > 0)
    read, unread = order[:count], order[count:]

    def cells(labels: list[list[set[str]]]) -> set[tuple[int, str]]:
        return {(essay, name) for essay in unread for names in labels[essay] for name in names}

    if not ((true := cells(gold)) and (read or descriptions)):
        return None
    model = make(sides[0].prompt, [essay for side in sides for essay in side.essays])
    for name, description in descriptions.items():
        model.describe(name, description)
    for essay in read:
        model.record(essay, gold[essay])
    predicted = cells(model.predict())
    right = len(true & predicted)
    own = [names for side in sides for names in [set(side.label_names)] * len(side.essays)]
    astray = sum(name not in own[essay] for essay, name in predicted) if len(sides) > 1 else 0
    return Matching(
        f1=2 * right / (len(true) + len(predicted)),
        precision=right / max(1, len(predicted)),
        recall=right / len(true),
        right_side=1 - astray / max(1, len(predicted)),
    )
