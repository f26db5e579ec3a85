"""The essay paper's whole evaluation of a gold file, and the essay model's own figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from ml.arguments.model import ArgumentModel
from ml.datasets.cohorts import LabelledCohort
from ml.datasets.errors import DatasetError
from ml.encoders import DEFAULT_ENCODER, Encoder, EncoderUnavailable, fit_to
from ml.entailment import (
    CachingCrossEncoder,
    CrossEncoder,
    CrossEncoderUnavailable,
    load_cross_encoder,
)
from ml.evaluation.arguments.baseline import BaselineArgumentModel
from ml.evaluation.arguments.model import (
    SEEDS,
    ClusterAgreement,
    Matching,
    ModelFactory,
    cluster_agreement,
    matching_f1,
    outlasting_a_rejection,
    retrieval_map,
)
from ml.evaluation.arguments.statistics import Statistics, dataset_statistics
from ml.evaluation.averages import mean_figures
from ml.evaluation.clustering import (
    Clustering,
    clustering_scores,
    true_cluster_count,
    ward_by_count,
)
from ml.evaluation.encoders import NotMeasured, SharedEncoders, WhatRan
from ml.evaluation.retrieval import Retrieval, retrieval_scores

T = TypeVar("T")


@dataclass(frozen=True)
class Scores:
    retrieval: Retrieval
    clustering: Clustering


@dataclass(frozen=True)
class CohortSummary:
    name: str
    statistics: Statistics
    clusters: int | None
    """How many Ward was asked for. None: no two sentences share a label, so it is left out."""


@dataclass(frozen=True)
class EncoderResult:
    ran: WhatRan
    mean: Scores
    by_cohort: list[Scores | None]


@dataclass(frozen=True)
class ModelResult:
    name: str
    encoder: WhatRan
    map: float | None
    clusters: ClusterAgreement | None
    matching: Matching | None
    both_sides_described: Matching | None
    """The cohorts that share a prompt as one class, with no essay read."""
    both_sides: Matching | None
    outlasting_a_rejection: float | None = None
    cross_encoder: str = ""


@dataclass(frozen=True)
class ArgumentReport:
    """The argument benchmark's results. `dataclasses.asdict` makes JSON of it."""

    statistics: Statistics
    cohorts: list[CohortSummary]
    described_labels: int
    seeds: int
    encoders: list[EncoderResult] = field(default_factory=list)
    models: list[ModelResult] = field(default_factory=list)
    not_measured: list[NotMeasured] = field(default_factory=list)


def default_specs(encoder: str = DEFAULT_ENCODER) -> list[str]:
    """The representations that need nothing beyond the encoder that the models use."""
    return ["tfidf", encoder, f"blend:{encoder}"]


def benchmark_arguments(
    cohorts: Sequence[LabelledCohort],
    specs: Sequence[str],
    *,
    model_encoder: str | None = DEFAULT_ENCODER,
    cross_encoder: Callable[[], CrossEncoder] = load_cross_encoder,
    clusters: int | None = None,
    seeds: int = SEEDS,
    on_start: Callable[[str], object] = lambda name: None,
) -> ArgumentReport:
    """A row per encoder spec and, unless `model_encoder` is None, the model and its baseline.

    `clusters` replaces the true count. `on_start` hears of each row before it is measured.
    """
    summaries = [_summary(cohort, clusters) for cohort in cohorts]
    usable = [one for one, summary in zip(cohorts, summaries, strict=True) if summary.clusters]
    if not usable:
        raise DatasetError("No two sentences of a cohort share a label.")
    described = sum(len(cohort.descriptions) for cohort in cohorts)
    report = ArgumentReport(dataset_statistics(cohorts), summaries, described, seeds)
    encoders = SharedEncoders()
    for spec in dict.fromkeys(specs):
        on_start(spec)
        try:
            report.encoders.append(_encoder_result(*encoders.load(spec), cohorts, summaries))
        except EncoderUnavailable as error:
            report.not_measured.append(NotMeasured(spec, str(error)))
    if model_encoder is None:
        return report

    def default(name: str, encoder: Encoder, ran: WhatRan) -> ModelResult:
        reader = CachingCrossEncoder(cross_encoder())
        make = _fitting(partial(ArgumentModel, cross_encoder=reader), encoder)
        return replace(
            _model_result(name, ran, usable, make, seeds),
            outlasting_a_rejection=outlasting_a_rejection(usable, make),
            cross_encoder=f"{reader.name}@{reader.revision}",
        )

    def baseline(name: str, encoder: Encoder, ran: WhatRan) -> ModelResult:
        return _model_result(name, ran, usable, _fitting(BaselineArgumentModel, encoder), seeds)

    for name, measure in (("default model", default), ("plain model", baseline)):
        on_start(name)
        try:
            report.models.append(measure(name, *encoders.load(model_encoder)))
        except (EncoderUnavailable, CrossEncoderUnavailable) as error:
            report.not_measured.append(NotMeasured(name, str(error)))
    return report


def _summary(cohort: LabelledCohort, clusters: int | None) -> CohortSummary:
    count = true_cluster_count(cohort.labels) if clusters is None else clusters
    if cohort.shares_a_label and not 1 <= count <= len(cohort.labels):
        raise DatasetError(
            f"The cohort “{cohort.name}” has {len(cohort.labels)} sentences, so it cannot have "
            f"{count} clusters."
        )
    return CohortSummary(
        cohort.name, dataset_statistics([cohort]), count if cohort.shares_a_label else None
    )


def _encoder_result(
    encoder: Encoder, ran: WhatRan, cohorts: Sequence[LabelledCohort], counts: list[CohortSummary]
) -> EncoderResult:
    by_cohort = [
        _scores(encoder, cohort, summary.clusters) if summary.clusters else None
        for cohort, summary in zip(cohorts, counts, strict=True)
    ]
    retrieval = mean_figures(scores.retrieval for scores in by_cohort if scores)
    clustering = mean_figures(scores.clustering for scores in by_cohort if scores)
    assert retrieval and clustering
    return EncoderResult(ran, Scores(retrieval, clustering), by_cohort)


def _scores(encoder: Encoder, cohort: LabelledCohort, clusters: int) -> Scores:
    vectors = fit_to(encoder, cohort.sentences).encode(cohort.sentences)
    if not vectors.any():
        raise EncoderUnavailable(f"It knows none of the words in the cohort “{cohort.name}”.")
    retrieval = retrieval_scores(vectors, cohort.labels)
    assert retrieval
    return Scores(retrieval, clustering_scores(ward_by_count(vectors, clusters), cohort.labels))


def _fitting(model: Callable[..., T], encoder: Encoder) -> Callable[[str, list[list[str]]], T]:
    def make(prompt: str, essays: list[list[str]]) -> T:
        sentences = [sentence for essay in essays for sentence in essay]
        return model(prompt, essays, encoder=fit_to(encoder, sentences))

    return make


def _model_result(
    name: str, ran: WhatRan, cohorts: list[LabelledCohort], make: ModelFactory, seeds: int
) -> ModelResult:
    return ModelResult(
        name,
        ran,
        retrieval_map(cohorts, make),
        cluster_agreement(cohorts, make),
        matching_f1(cohorts, make, seeds=seeds),
        matching_f1(cohorts, make, share_read=0, sides_together=True),
        matching_f1(cohorts, make, seeds=seeds, sides_together=True),
    )
