"""The file's inside: a line of JSON for the manifest, then each table's heading and its rows."""

import base64
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import date, time, timedelta
from itertools import groupby
from typing import IO, Any
from uuid import UUID

from django.utils.duration import duration_iso_string

Row = list[Any]


@dataclass(frozen=True)
class Manifest:
    release: str
    made_at: str
    migrations: list[list[str]]
    """The app and name of each that had been applied."""
    last_ids: dict[str, int]
    """By table, the highest id ever given, so that a deleted row's is not given again."""
    secret_key: str = field(repr=False)
    files: dict[str, str] = field(repr=False)
    """By path in the home folder, in base64."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: Iterable[Row]


def write(output: IO[bytes], manifest: Manifest, tables: Iterable[Table]) -> int:
    """Write the manifest and the tables, and return the number of rows."""
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text).encode

    def put(value: Any) -> None:
        output.write(encode(value).encode() + b"\n")

    put(asdict(manifest))
    count = 0
    for table in tables:
        put({"table": table.name, "columns": table.columns})
        for row in table.rows:
            put(row)
            count += 1
    return count


def read(lines: Iterator[bytes]) -> tuple[Manifest, Iterator[Table]]:
    """The manifest and the tables.

    Only tables that have rows are given, and each must be read before the next.
    """
    return Manifest(**json.loads(next(lines))), _tables(map(json.loads, lines))


def _tables(records: Iterator[Any]) -> Iterator[Table]:
    for is_row, run in groupby(records, lambda record: isinstance(record, list)):
        if not is_row:
            *_empty, heading = run
        else:
            yield Table(heading["table"], heading["columns"], run)


def _as_text(value: Any) -> str:
    """In the forms that each field's `to_python` reads. Django's encoder drops microseconds."""
    match value:
        case bytes() | memoryview():
            return base64.b64encode(value).decode()
        case date() | time():
            return value.isoformat()
        case timedelta():
            return duration_iso_string(value)
        case UUID():
            return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")
