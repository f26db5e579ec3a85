"""The site in several processes, under gunicorn, since one Python process uses only one core."""

import socket
from collections.abc import Callable
from typing import Any

from django.db import connections
from gunicorn.app.base import BaseApplication

from essaygrade.operations.serving import server


class _Site(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return server.application()


def serve_in_processes(
    listener: socket.socket, count: int, on_ready: Callable[[str], None]
) -> None:
    address = server.address_of(listener)
    connections.close_all()
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": count,
        "worker_class": "gthread",
        "threads": server.THREADS,
        "preload_app": True,
        # A proxy's persistent connections would tie its requests to one process, and delay a stop.
        "keepalive": 0,
        # Reading a large upload can keep a process from its heartbeat.
        "timeout": 300,
        "graceful_timeout": 20,
        # An LMS's login hints and registration tokens are long.
        "limit_request_line": 8190,
        "control_socket_disable": True,
        "loglevel": "warning",
        "when_ready": lambda arbiter: on_ready(address),
    }
    _Site(options).run()
