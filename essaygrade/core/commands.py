"""What the commands share: bringing the database up to date, and errors in words."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError
from django.db import OperationalError, connection
from filelock import FileLock

from essaygrade.core.errors import Refused

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000
_MIGRATION_LOCK = int.from_bytes(b"essaygr")


def migrate() -> None:
    try:
        with _one_process_at_a_time():
            call_command("migrate", interactive=False, verbosity=0)
    except OperationalError as error:
        raise CommandError(f"Cannot bring the database up to date: {error}") from error


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    """Either lock is let go if its process dies."""
    if connection.vendor == "sqlite":
        with FileLock(f"{connection.settings_dict['NAME']}-migrating"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


class SiteCommand(BaseCommand):
    """A command that migrates first, and carries out the subcommand `x` by the method `do_x`."""

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        try:
            getattr(self, f"do_{options['subcommand']}")(options)
        except (Refused, OSError) as refusal:
            raise CommandError(refusal, returncode=2) from refusal
