"""What the `backup` and `restore` commands share: the passphrase, and errors in words."""

import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import Error

from essaygrade.core.errors import Refused

VARIABLE = "ESSAYGRADE_BACKUP_PASSPHRASE"
SHORTEST = 12


class BackupCommand(BaseCommand):
    # A site whose settings are at fault must still be able to save its data.
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--passphrase-file",
            type=Path,
            help=f"its first line is the passphrase; default: ${VARIABLE}, or else it is asked "
            "for, or read from standard input",
        )

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.stderr.write(warning, self.style.WARNING)


@contextmanager
def refusing(outcome: str) -> Iterator[None]:
    """Turn a refusal or a database error into a command's error, followed by `outcome`."""
    try:
        yield
    except (Refused, OSError) as refusal:
        # Lets go of any half-read table while its connection is still open.
        traceback.clear_frames(refusal.__traceback__)
        raise CommandError(f"{refusal}\n{outcome}", returncode=2) from refusal
    except Error as error:
        # Its further lines can quote a student's text.
        cause = str(error).partition("\n")[0]
        raise CommandError(f"The database failed: {cause}\n{outcome}") from error


def passphrase(options: dict[str, Any], *, is_new: bool = False) -> str:
    """The passphrase, from a file, the environment or standard input.

    It is never an argument, which every user of the machine can read.
    """
    if file := options["passphrase_file"]:
        with Path(file).open(encoding="utf-8-sig", errors="surrogateescape") as lines:
            given = lines.readline()
    elif os.environ.get(VARIABLE):
        given = os.environ[VARIABLE]
    elif sys.stdin.isatty():
        given = getpass("Passphrase: ")
        if is_new and given != getpass("Passphrase again: "):
            raise Refused("The two passphrases differ.")
    else:
        given = sys.stdin.readline()
    if not (given := given.rstrip("\r\n")):
        raise Refused(f"There is no passphrase. Give --passphrase-file, or set {VARIABLE}.")
    if is_new and len(given) < SHORTEST:
        raise Refused(f"The passphrase needs at least {SHORTEST} characters.")
    return given
