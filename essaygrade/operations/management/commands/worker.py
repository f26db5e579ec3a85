import signal
import threading
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from essaygrade.analysis.commands import ModelCommand
from essaygrade.analysis.encoding import site_encoder
from essaygrade.analysis.second_stage.cross_encoding import site_cross_encoder
from essaygrade.jobs.kinds import Queue
from essaygrade.jobs.worker import embedded_worker
from essaygrade.operations.serving.production import refuse_unsafe_settings
from ml.encoders.devices import chosen_device

_QUEUES = {"model": [Queue.MODEL, Queue.URGENT], "lms": [Queue.LMS, Queue.MAIL]}


class Command(ModelCommand):
    help = "Do the background work of a site that has REDIS_URL set."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--only", choices=_QUEUES, help="one kind of work; default: both")

    def handle(self, *args: Any, **options: Any) -> None:
        refuse_unsafe_settings()
        if not settings.REDIS_URL:
            raise CommandError(
                "Set REDIS_URL, here and for `essaygrade serve`. Without it, the site runs a "
                "worker of its own.",
                returncode=2,
            )
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        queues = _QUEUES[options["only"]] if options["only"] else list(Queue)
        if Queue.MODEL in queues:
            # Now, so that a worker without its model or its GPU stops instead of failing every job.
            is_on_gpu = chosen_device() == "cuda"
            site_encoder()
            # A CPU has nothing to check, and its first analyses need not wait for this download.
            if is_on_gpu:
                site_cross_encoder()
        if not _is_migrated():
            self._say("Waiting for `essaygrade serve` to bring the database up to date.")
        while not _is_migrated():
            if stop.wait(2):
                return
        connection.close()
        with embedded_worker(queues):
            self._say(f"Working on: {', '.join(queues)}")
            stop.wait()

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
