from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from essaygrade.operations import server


class Command(BaseCommand):
    help = "Bring the database up to date, then run the site and its worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default=server.LOOPBACK, help="default: %(default)s")
        parser.add_argument(
            "--port", type=int, default=server.DEFAULT_PORT, help="default: %(default)s"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        listener = server.listen(options["host"], options["port"])
        server.migrate()
        server.serve(listener, self._announce)

    def _announce(self, address: str) -> None:
        self.stdout.write(f"Serving {address}/")
        self.stdout.flush()
