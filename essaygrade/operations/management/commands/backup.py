import signal
from typing import Any

from django.core.management.base import CommandParser

from essaygrade.core.errors import Refused
from essaygrade.operations.backups.command import BackupCommand, passphrase, refusing
from essaygrade.operations.backups.files import not_carried
from essaygrade.operations.backups.saving import back_up


class Command(BackupCommand):
    help = "Save the whole site, keys included, to one encrypted file. The site may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--overwrite", action="store_true", help="replace an earlier backup")

    def run_from_argv(self, argv: list[str]) -> None:
        # So that a backup which is stopped removes its draft.
        signal.signal(signal.SIGTERM, _stop)
        super().run_from_argv(argv)

    def handle(self, *args: Any, **options: Any) -> None:
        file = options["file"]
        with refusing("No backup was written."):
            saved = back_up(file, passphrase(options, is_new=True), overwrite=options["overwrite"])
        self.stdout.write(f"Saved {saved.rows:,} rows to {file} ({file.stat().st_size:,} bytes).")
        for one in not_carried():
            self.stdout.write(f"Not in the backup: {one}")
        self.warn(saved.warnings)


def _stop(*_signal: Any) -> None:
    raise Refused("The backup was stopped.")
