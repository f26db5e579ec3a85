import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from essaygrade.analysis.encoding import site_encoder
from essaygrade.benchmarks.options import add_paper_options
from essaygrade.benchmarks.tasks.site_models import cross_encoder_name, site_models
from ml.datasets.graded_files import paths_of_tests
from ml.datasets.questions import Questions, read_test_splits, read_train_split
from ml.evaluation.short_answers.benchmark import SplitResult, compare_models
from ml.evaluation.short_answers.contenders import CONTENDERS, Setup
from ml.evaluation.short_answers.credit_metrics import Figure
from ml.evaluation.short_answers.predictions import cross_validate

HELP = "predicted credit, by the default model and the short-answer paper's"

_COLUMNS = {"accuracy": "accuracy", "mse": "MSE", "macro_f1": "macro-F1"}
_WIDTH = 22


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, help="holds train.csv and test-*.csv, or SemEval's XML"
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument(
        "--models",
        nargs="+",
        choices=list(CONTENDERS),
        metavar="NAME",
        help=f"some of: {', '.join(CONTENDERS)}",
    )
    which.add_argument(
        "--cross-validate",
        action="store_true",
        help="the default model on the train split alone, to choose settings",
    )
    add_paper_options(parser)
    parser.add_argument("--output", type=Path, metavar="DIR", help="write short.json here")


def run(options: dict[str, Any]) -> Iterator[str]:
    train = read_train_split(options["folder"])
    if options["output"]:
        options["output"].mkdir(parents=True, exist_ok=True)
    measure = _cross_validate if options["cross_validate"] else _compare
    results: list[dict[str, Any]] = []
    yield from measure(train, options, results)
    if options["output"]:
        report = {"data": options["folder"].resolve().name, "seed": options["seed"]}
        text = json.dumps(report | {"splits": results}, indent=2)
        (options["output"] / "short.json").write_text(text + "\n", "utf-8")


def _cross_validate(
    train: Questions, options: dict[str, Any], results: list[dict[str, Any]]
) -> Iterator[str]:
    accuracies = cross_validate(train, site_models())
    results += map(asdict, accuracies)
    yield f"{'':24}{'answers':>8}{'accuracy':>10}{'majority':>10}"
    for one in accuracies:
        yield f"{one.name:24}{one.answers:8}{one.accuracy:10.3f}{one.majority_baseline:10.3f}"


def _compare(
    train: Questions, options: dict[str, Any], results: list[dict[str, Any]]
) -> Iterator[str]:
    folder = options["folder"]
    tests = read_test_splits(folder) if paths_of_tests(folder) else {}
    progress = partial(print, file=sys.stderr)
    setup = Setup(
        train,
        options["vectors"],
        site_encoder,
        options["seed"],
        options["epochs"],
        progress,
        cross_encoder_name(),
    )
    ran: dict[str, None] = {}
    for split in compare_models(setup, tests, options["models"] or CONTENDERS):
        results.append(asdict(split))
        ran |= {f"{name}: {one.note}": None for name, one in split.models.items() if one.metrics}
        yield from _table(split)
    yield from sorted(ran)
    if not tests:
        yield f"{folder} has no official test splits."


def _table(split: SplitResult) -> Iterator[str]:
    yield (
        f"{split.name}: {split.answers} answers to {split.questions} questions "
        f"({split.unseen_questions} unseen); 95% intervals by resampling {split.resampled}"
    )
    if split.also_in_train:
        yield f"Not a fair test: {split.also_in_train} of these answers are also trained on."
    columns = _COLUMNS | ({"over_half": "same side of half"} if split.has_part_marks else {})
    yield _row("", *columns.values())
    for name, one in split.models.items():
        if one.metrics:
            yield _row(name, *(_figure(getattr(one.metrics, column)) for column in columns))
        else:
            yield _row(name, one.note)
    yield ""


def _row(*cells: str) -> str:
    return "".join(cell.ljust(_WIDTH) for cell in cells).rstrip()


def _figure(figure: Figure) -> str:
    interval = " [{:.3f}, {:.3f}]".format(*figure.interval) if figure.interval else ""
    return f"{figure.value:.3f}{interval}"
