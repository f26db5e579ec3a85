from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from essaygrade.benchmarks.tasks.site_models import site_models
from ml.datasets.questions import read_test_splits
from ml.evaluation.short_answers.audit import simulate, unread_errors

HELP = "how often the audit's bound holds on real errors"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="holds test-*.csv")
    parser.add_argument("--answers", type=int, default=2000, help="about how many to grade")
    parser.add_argument("--runs", type=int, default=2000, help="random orders to audit them in")


def run(options: dict[str, Any]) -> Iterator[str]:
    folder, answers, runs = options["folder"], options["answers"], options["runs"]
    if answers < 1 or runs < 1:
        raise CommandError("--answers and --runs must be at least 1.", returncode=2)
    questions = [one for split in read_test_splits(folder).values() for one in split.values()]
    # The largest classes first, since those are the ones graded without reading.
    questions.sort(key=lambda one: -len(one.answers))
    for name, errors in unread_errors(questions, site_models(), answers).items():
        if not len(errors):
            raise CommandError(f"{folder} has too few answers to audit.", returncode=2)
        yield f"Accepting {name}: {errors.sum()} of {len(errors)} marks are wrong"
        yield f"{'':24}{'held':>8}{'read':>8}{'bound':>8}{'truth':>8}"
        for one in simulate(errors, runs):
            yield f"{one.rule:24}{one.held:8.2%}{one.read:8.0f}{one.bound:8.1%}{one.remaining:8.1%}"
