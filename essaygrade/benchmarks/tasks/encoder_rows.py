"""What the benchmarks that compare encoders share: their options, tables and files."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from ml.encoders import DEFAULT_ENCODER
from ml.encoders.specs import SYNTAX
from ml.evaluation.encoders import NotMeasured, WhatRan


def add_options(parser: ArgumentParser, default_rows: str) -> None:
    parser.add_argument(
        "--encoder",
        action="append",
        metavar="SPEC",
        help=f"a row, in place of {default_rows}; repeat it for more. One of: {SYNTAX}",
    )
    parser.add_argument("--no-model", action="store_true", help="measure the encoders alone")
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("benchmark-results"),
        metavar="DIR",
        help="where the results are written (default: %(default)s)",
    )


def site_spec() -> str:
    return settings.ENCODER or DEFAULT_ENCODER


def announce(row: str) -> None:
    print(f"Measuring {row}", file=sys.stderr)


def results_path(task: str, options: dict[str, Any]) -> Path:
    """Where the JSON goes. Its folder is made now, so that a bad one is refused before the work."""
    folder: Path = options["output"]
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{task}-{options['file'].stem}.json"


def write_json(path: Path, results: dict[str, Any]) -> None:
    path.write_text(json.dumps(results, indent=2) + "\n", "utf-8")


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """A table's lines, or none if it has no rows. The first column names the row."""
    lines = [header, *([_cell(value) for value in row] for row in rows)]
    if len(lines) > 1:
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        yield title
        for name, *cells in lines:
            yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        yield ""


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def what_ran(ran: Sequence[tuple[str, WhatRan]], missing: Sequence[NotMeasured]) -> Iterator[str]:
    """A line per row. If no row at all was measured, the command fails."""
    reasons = [f"Not measured: {one.spec}: {' '.join(one.reason.split())}" for one in missing]
    if not ran:
        raise CommandError("\n".join(reasons), returncode=2)
    yield "What ran"
    for name, one in ran:
        weights = f" (weights {one.revision})" if one.revision else ""
        yield f"{name}: {'' if name == one.spec else 'over '}{one.method}{weights}"
    yield from reasons
