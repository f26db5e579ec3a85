from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from essaygrade.core.errors import Refused
from essaygrade.operations.catalogues import compile_catalogue, extract_catalogue


class Command(BaseCommand):
    help = "Write the interface's text to a .po file for translating, or compile that file."
    # They fail while the site's default language has no catalogue yet.
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("language", help="such as fi or pt-br")
        parser.add_argument("--compile", action="store_true", help="make the translation usable")
        parser.add_argument(
            "--folder", type=Path, default=settings.LOCALE_PATHS[0], help="default: %(default)s"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        folder, language = options["folder"], options["language"]
        try:
            if options["compile"]:
                self.stdout.write(compile_catalogue(folder, language))
                self.stdout.write("Restart the site to use it.")
            else:
                self.stdout.write(f"Wrote {extract_catalogue(folder, language)}")
        except (Refused, OSError) as error:
            raise CommandError(error, returncode=2) from error
