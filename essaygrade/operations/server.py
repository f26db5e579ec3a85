"""Running the site, with a worker in the same process unless Redis leads to others."""

import errno
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.db import OperationalError, connection
from filelock import FileLock
from waitress.server import create_server

from essaygrade.jobs.worker import embedded_worker
from essaygrade.operations.proxies import MAX_REQUEST_BYTES, behind_proxies

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000
THREADS = 6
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


def application() -> WSGIApplication:
    return behind_proxies(get_wsgi_application())


def listen(host: str, port: int | None) -> socket.socket:
    """Take a port. With None, the default one if it is free, else any."""
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return listen(host, 0)
        raise CommandError(f"Cannot listen on {host}, port {port}: {error}") from error


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()
    return settings.SITE_URL or f"http://{host}:{port}"


def serve(listener: socket.socket, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_ready` is given the site's address."""
    server = create_server(
        application(),
        sockets=[listener],
        threads=THREADS,
        # A browser keeps six connections open, and the default is 100 in all.
        connection_limit=500,
        asyncore_use_poll=True,
        # `behind_proxies` decides which of them to believe.
        clear_untrusted_proxy_headers=False,
        max_request_body_size=MAX_REQUEST_BYTES,
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with nullcontext() if settings.REDIS_URL else embedded_worker():
        on_ready(address_of(listener))
        server.run()
