"""Running the site, with a worker in the same process unless Redis leads to others."""

import errno
import gc
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import nullcontext
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.management.base import CommandError
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.server import create_server

from essaygrade.core.commands import (
    DEFAULT_PORT,
)
from essaygrade.jobs.worker import embedded_worker
from essaygrade.operations.serving.proxies import MAX_REQUEST_BYTES, behind_proxies

THREADS = 6


def application() -> WSGIApplication:
    site = behind_proxies(get_wsgi_application())
    # This imports every view. Processes that are forked later share that memory.
    get_resolver().check()
    # A full collection would otherwise walk all those modules, and stop every request meanwhile.
    gc.freeze()
    # After each query, a decision waits this long for a thread that is drawing a page.
    sys.setswitchinterval(0.001)
    return site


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
