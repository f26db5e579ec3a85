from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from essaygrade.benchmarks.performance.isolation import on_a_scratch_site
from essaygrade.benchmarks.performance.walking import walk_classes
from ml.datasets.questions import read_graded_questions

HELP = "the key presses and readings that the Grade button asks for"
_COLUMNS = ("answers", "in turn", "presses", "read", "on sheets", "corrected", "wrong")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="graded short answers")
    parser.add_argument("--size", type=int, default=40, help="answers in a class")
    parser.add_argument("--classes", type=int, default=10, help="at most this many")
    parser.add_argument("--two-way", action="store_true", help="right or wrong, with no part marks")


def run(options: dict[str, Any]) -> Iterator[str]:
    file, size, count = options["file"], options["size"], options["classes"]
    if size < 1 or count < 1:
        raise CommandError("--size and --classes must be at least 1.", returncode=2)
    large = [one for one in read_graded_questions(file).values() if len(one.answers) >= size]
    if not large:
        raise CommandError(f"No question in {file} has {size} answers.", returncode=2)
    # Evenly spaced, since a file may list the answers by their label.
    classes = [one.subset(n * len(one.answers) // size for n in range(size)) for one in large]
    classes = classes[:: max(1, len(classes) // count)][:count]
    if options["two_way"]:
        classes = [replace(one, scores=[]) for one in classes]
    rows = [astuple(effort) for effort in on_a_scratch_site(walk_classes, classes)]
    yield f"{'':6}" + "".join(f"{name:>11}" for name in _COLUMNS)
    for number, row in enumerate(rows, 1):
        yield f"{number:<6}" + "".join(f"{value:11}" for value in row)
    means = (sum(column) / len(rows) for column in zip(*rows, strict=True))
    yield f"{'mean':6}" + "".join(f"{value:11.1f}" for value in means)
