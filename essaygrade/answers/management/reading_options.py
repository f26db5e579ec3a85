"""The options of every command that reads answers from a file."""

import argparse
import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from essaygrade.answers.readers import Repeats, StudentsBy, read_file
from essaygrade.answers.records import ClassRecords, Kind
from essaygrade.core.errors import Refused


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repeats",
        choices=Repeats.values,
        default=Repeats.REFUSE,
        help="which attempts count if a student has several; highest and average keep all",
    )
    parser.add_argument(
        "--students-by",
        choices=StudentsBy.values,
        help="whether each file or each folder is one student's; default: the likelier",
    )
    parser.add_argument(
        "--encoding",
        type=_encoding,
        help="of text that is not Unicode, such as windows-1251; default: the likeliest",
    )


def read_as_asked(path: Path, options: Mapping[str, Any], kind: Kind | None = None) -> ClassRecords:
    by = options["students_by"] and StudentsBy(options["students_by"])
    try:
        return read_file(path, Repeats(options["repeats"]), kind, by, options["encoding"] or "")
    except Refused as error:
        raise CommandError(error, returncode=2) from error


def _encoding(name: str) -> str:
    try:
        b"text".decode(name, "replace")
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"“{name}” is not a known encoding") from None
    return codecs.lookup(name).name
