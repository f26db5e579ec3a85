from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from essaygrade.analysis.encoding import site_encoder
from ml.evaluation.datasets import read_graded_questions, read_test_splits
from ml.evaluation.short_answers import cross_validate, evaluate_test_splits

HELP = "accuracy of predicted correctness"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="holds train.csv and test-*.csv")
    parser.add_argument(
        "--cross-validate", action="store_true", help="use train.csv alone, to choose settings"
    )


def run(options: dict[str, Any]) -> Iterator[str]:
    train = read_graded_questions(options["folder"] / "train.csv")
    if options["cross_validate"]:
        results = cross_validate(train, site_encoder())
    else:
        results = evaluate_test_splits(train, read_test_splits(options["folder"]), site_encoder())
    yield f"{'':24}{'answers':>8}{'accuracy':>10}{'majority':>10}"
    for one in results:
        yield f"{one.name:24}{one.answers:8}{one.accuracy:10.3f}{one.majority_baseline:10.3f}"
