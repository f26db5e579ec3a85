from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from essaygrade.core import home
from essaygrade.core.commands import DEFAULT_PORT, LOOPBACK, migrate
from essaygrade.core.env_values import is_loopback
from essaygrade.operations.serving import server
from essaygrade.operations.serving.production import (
    refuse_unsafe_settings,
    require_separate_workers,
    usual_processes,
)


class Command(BaseCommand):
    help = "Bring the database up to date, then run the site and its worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default=LOOPBACK, help="default: %(default)s")
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
        parser.add_argument(
            "--processes",
            type=int,
            help="more than 1 needs REDIS_URL; default: 2 with it on Linux, else 1",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not is_loopback(options["host"]):
            settings.PRODUCTION = True
        refuse_unsafe_settings()
        processes = _checked(options["processes"])
        listener = server.listen(options["host"], options["port"])
        migrate()
        if settings.GIVEN_SECRET_KEY:
            home.note_given_key()
        if processes == 1:
            server.serve(listener, self._announce)
        else:
            # Imported here, since gunicorn is an extra and does not run on Windows.
            from essaygrade.operations.serving.gunicorn_server import serve_in_processes

            serve_in_processes(listener, processes, self._announce)

    def _announce(self, address: str) -> None:
        self.stdout.write(f"Serving {address}/")
        self.stdout.flush()


def _checked(processes: int | None) -> int:
    if processes is None:
        return usual_processes() if settings.REDIS_URL else 1
    if processes < 1:
        raise CommandError("--processes must be 1 or more.", returncode=2)
    if processes > 1:
        require_separate_workers("A site in several processes")
        if not find_spec("gunicorn"):
            raise CommandError('--processes needs: pip install ".[production]"', returncode=2)
    return processes
