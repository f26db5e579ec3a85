from typing import Any

from django.core.management.base import CommandParser

from essaygrade.operations.backups.command import BackupCommand, passphrase, refusing
from essaygrade.operations.backups.contents import Manifest
from essaygrade.operations.backups.restoring import check, restore


class Command(BackupCommand):
    help = "Restore a backup into this site's database, which may be SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--check", action="store_true", help="only verify the file")
        either.add_argument("--replace", action="store_true", help="delete what the site holds")
        parser.add_argument(
            "--mend",
            action="store_true",
            help="replace NUL characters and cut over-long values, which PostgreSQL refuses",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        file = options["file"]
        with refusing("Nothing was changed."):
            if options["check"]:
                manifest, count = check(file, passphrase(options))
                self.stdout.write(f"The backup {_made(manifest)} is whole: {count:,} rows.")
                return
            restored = restore(
                file, passphrase(options), replace=options["replace"], mend=options["mend"]
            )
        self.stdout.write(f"Restored the backup {_made(restored.manifest)}.")
        if restored.has_other_key:
            self.stdout.write("This site keeps its own secret key; the credentials now use it.")
        self.warn(restored.warnings)


def _made(manifest: Manifest) -> str:
    return f"made at {manifest.made_at} by essaygrade {manifest.release}"
