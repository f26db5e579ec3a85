"""Running the site, with a worker in the same process unless Redis leads to others."""

import errno
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import nullcontext

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from essaygrade.answers.readers import MAX_UPLOAD_BYTES
from essaygrade.jobs.worker import embedded_worker

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000


def migrate() -> None:
    call_command("migrate", interactive=False, verbosity=0)


def listen(host: str, port: int | None) -> socket.socket:
    """Take a port. With None, the default one if it is free, else any."""
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return listen(host, 0)
        raise CommandError(f"Cannot listen on {host}, port {port}: {error}") from error


def serve(listener: socket.socket, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_ready` is given the site's address."""
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=6,
        # Behind an HTTPS proxy, every request arrived securely.
        url_scheme="https" if settings.SITE_URL.startswith("https:") else "http",
        # Above the upload limit, so that a file a little over it is refused in words.
        max_request_body_size=MAX_UPLOAD_BYTES * 11 // 10,
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    host, port = listener.getsockname()
    with nullcontext() if settings.REDIS_URL else embedded_worker():
        on_ready(settings.SITE_URL or f"http://{host}:{port}")
        server.run()
