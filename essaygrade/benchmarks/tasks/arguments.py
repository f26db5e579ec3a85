from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from essaygrade.analysis.second_stage.cross_encoding import site_cross_encoder
from essaygrade.benchmarks.options import at_least
from essaygrade.benchmarks.tasks import encoder_rows
from essaygrade.benchmarks.tasks.encoder_rows import table
from ml.datasets.cohorts import read_labelled_cohorts
from ml.evaluation.arguments.baseline import BASELINE_METHOD
from ml.evaluation.arguments.benchmark import (
    ArgumentReport,
    ModelResult,
    Scores,
    benchmark_arguments,
    default_specs,
)
from ml.evaluation.arguments.model import SEEDS, SHARE_READ
from ml.evaluation.arguments.plot import plot_arguments
from ml.evaluation.clustering import DRAWS

HELP = "the essay paper's tables, and the essay model's figures, on labelled sentences"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="labelled sentences, as JSON Lines")
    encoder_rows.add_options(parser, "TF-IDF, the site's encoder and their blend")
    parser.add_argument(
        "--clusters", type=at_least(1), metavar="N", help="per cohort, in place of the true count"
    )
    parser.add_argument(
        "--seeds",
        type=at_least(1),
        default=SEEDS,
        metavar="N",
        help="random choices of the essays that the model reads (default: %(default)s)",
    )
    parser.add_argument("--per-cohort", action="store_true", help="print each cohort's tables too")


def run(options: dict[str, Any]) -> Iterator[str]:
    cohorts = read_labelled_cohorts(options["file"])
    path = encoder_rows.results_path("arguments", options)
    site = encoder_rows.site_spec()
    report = benchmark_arguments(
        cohorts,
        options["encoder"] or default_specs(site),
        model_encoder=None if options["no_model"] else site,
        cross_encoder=site_cross_encoder,
        clusters=options["clusters"],
        seeds=options["seeds"],
        on_start=encoder_rows.announce,
    )
    yield from _dataset(report)
    if options["per_cohort"]:
        for place, cohort in enumerate(report.cohorts):
            rows = {one.ran.spec: one.by_cohort[place] for one in report.encoders}
            yield from _paper(cohort.name, {spec: one for spec, one in rows.items() if one})
    yield from _paper("mean over cohorts", {one.ran.spec: one.mean for one in report.encoders})
    yield from _models(report)
    yield from encoder_rows.what_ran(
        [(one.ran.spec, one.ran) for one in report.encoders]
        + [(one.name, one.encoder) for one in report.models],
        report.not_measured,
    )
    for model in report.models:
        if model.cross_encoder:
            yield f"The {model.name} read with {model.cross_encoder}."
    if report.models:
        yield f"The plain model is {BASELINE_METHOD}."
    if not options["encoder"]:
        yield "The paper's other rows need --encoder: vectors:FILE, laser:FILE and bert:NAME."

    encoder_rows.write_json(path, {"file": options["file"].name} | asdict(report))
    plot_arguments(report, options["file"].name).savefig(path.with_suffix(".png"))
    yield f"Wrote {path} and {path.with_suffix('.png')}."


def _dataset(report: ArgumentReport) -> Iterator[str]:
    rows = [(one.name, one.statistics, one.clusters) for one in report.cohorts]
    yield from table(
        "Dataset",
        ["cohort", "essays", "sentences", "labels", "labels per sentence", "clusters"],
        (
            [name, one.essays, one.sentences, one.labels, f"{one.labels_per_sentence:.2f}", count]
            for name, one, count in [*rows, ("all", report.statistics, None)]
        ),
    )
    if left_out := [one.name for one in report.cohorts if one.clusters is None]:
        yield f"Left out, since no two sentences share a label: {', '.join(left_out)}"
        yield ""
    histogram = report.statistics.histogram
    yield from table(
        "Labels per sentence",
        ["labels", *map(str, range(len(histogram)))],
        [["sentences", *histogram]],
    )


def _paper(subject: str, rows: dict[str, Scores]) -> Iterator[str]:
    retrieval = {spec: scores.retrieval for spec, scores in rows.items()}
    yield from table(
        f"Retrieval, {subject} (ranks of the relevant sentences: 0% is the top of the list)",
        ["", "first", "median", "mean", "last", "MRR", "MAP"],
        (
            [spec, *map(_percent, (one.first, one.median, one.mean, one.last)), one.mrr, one.map]
            for spec, one in retrieval.items()
        ),
    )
    clustering = {spec: scores.clustering for spec, scores in rows.items()}
    yield from table(
        f"Ward clustering, {subject} (sd over {DRAWS} draws of one label per sentence)",
        ["", "ARI", "sd", "AMI", "sd", "accuracy"],
        (
            [spec, one.ari, one.ari_sd, one.ami, one.ami_sd, _percent(one.accuracy)]
            for spec, one in clustering.items()
        ),
    )


def _models(report: ArgumentReport) -> Iterator[str]:
    columns = [_model_figures(model) for model in report.models]
    yield from table(
        f"The essay model, mean over cohorts (F1 after reading a random {SHARE_READ:.0%}, with "
        f"{report.described_labels} of {report.statistics.labels} labels described; "
        f"{report.seeds} seeds)",
        ["", *(model.name for model in report.models)],
        ([name, *(column[name] for column in columns)] for name in (columns or [{}])[0]),
    )


def _model_figures(model: ModelResult) -> dict[str, object]:
    clusters, matching = model.clusters, model.matching
    outlasting = model.outlasting_a_rejection
    figures: dict[str, object] = {
        "retrieval MAP": model.map,
        "AMI of clusters(), each unclustered sentence alone": clusters and clusters.ami_alone,
        "AMI of clusters(), the unclustered as one cluster": clusters and clusters.ami_together,
        "labelled sentences left unclustered": clusters and _percent(clusters.unclustered),
        "essay-by-argument F1 on the unread": matching and matching.f1,
        "  sd over seeds": matching and matching.f1_sd,
        "  precision": matching and matching.precision,
        "  recall": matching and matching.recall,
        "right suggestions that outlast one rejection": outlasting and _percent(outlasting),
    }
    for name, sides in (
        ("from descriptions alone", model.both_sides_described),
        ("after reading", model.both_sides),
    ):
        figures[f"a prompt's cohorts as one class: F1 {name}"] = sides and sides.f1
        figures[f"  on the right side, {name}"] = sides and _percent(sides.right_side)
    return figures


def _percent(share: float) -> str:
    return f"{share:.1%}"
