from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from essaygrade.analysis.encoding import site_encoder
from ml.evaluation.datasets import read_labelled_cohorts
from ml.evaluation.retrieval import evaluate_retrieval

HELP = "retrieval of sentences by argument"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="labelled sentences, as JSON Lines")


def run(options: dict[str, Any]) -> Iterator[str]:
    results = evaluate_retrieval(read_labelled_cohorts(options["file"]), site_encoder())
    if not results:
        raise CommandError(f"No two sentences in {options['file']} share a label.", returncode=2)
    for method, figure in results.items():
        yield f"{method:16} MAP {figure:.3f}"
