from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from essaygrade.benchmarks.options import at_least
from essaygrade.benchmarks.performance import second_stage
from essaygrade.benchmarks.performance.isolation import on_a_scratch_site
from essaygrade.benchmarks.tasks.encoder_rows import table

HELP = "how long the second model takes over short answers, and over a new argument in essays"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--short", type=Path, metavar="FILE", help="graded answers")
    parser.add_argument("--essays", type=Path, metavar="FILE", help="essays on one prompt")
    parser.add_argument("--argument", metavar="TEXT", help="a claim to look for in the essays")
    parser.add_argument(
        "--size",
        type=at_least(2),
        metavar="N",
        help="of a class (default: 300 answers, 200 essays)",
    )


def run(options: dict[str, Any]) -> Iterator[str]:
    short, essays, claim, size = (options[one] for one in ("short", "essays", "argument", "size"))
    if not (short or essays) or bool(essays) != bool(claim):
        raise CommandError("Give --short, or --essays with --argument, or both.", returncode=2)
    if short:
        yield from _times(short, second_stage.short_answers, size or 300)
    if essays:
        yield from _times(essays, second_stage.essays, size or 200, claim)


def _times(file: Path, work: Any, *arguments: object) -> Iterator[str]:
    if not file.is_file():
        raise CommandError(f"{file} is not a file.", returncode=2)
    steps = on_a_scratch_site(work, file, *arguments)
    rows = ([step.name, f"{step.seconds:.1f} s", step.pairs] for step in steps)
    yield from table(file.name, ["", "Time", "Pairs read"], rows)
