from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandError

from essaygrade.answers.records import Kind
from essaygrade.benchmarks.performance.scratch import Recipe
from essaygrade.benchmarks.performance.timing import measure

HELP = "how long decisions and pages take"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--short", type=Path, metavar="FILE", help="graded short answers")
    parser.add_argument("--essays", type=Path, nargs="+", metavar="FILE", help="files of essays")
    parser.add_argument(
        "--scale", type=float, default=1, help="1 is 2,000 short answers and 200 essays"
    )
    parser.add_argument("--rounds", type=int, default=40, help="times to repeat each request")
    parser.add_argument(
        "--home", type=Path, metavar="DIR", help="keep the analysed classes here for next time"
    )


def run(options: dict[str, Any]) -> Iterator[str]:
    scale, rounds, short = options["scale"], options["rounds"], options["short"]
    files = {Kind.SHORT.value: short and [short], Kind.ESSAY.value: options["essays"]}
    recipes = [Recipe(kind, tuple(some), scale) for kind, some in files.items() if some]
    if not recipes:
        raise CommandError("Give --short, --essays or both.", returncode=2)
    if not 0.05 <= scale <= 30 or rounds < 1:
        raise CommandError("--scale must be 0.05 to 30, and --rounds at least 1.", returncode=2)
    with TemporaryDirectory() as temporary:
        for recipe in recipes:
            yield from measure(options["home"] or Path(temporary), recipe, rounds)
