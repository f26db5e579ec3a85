"""PostgreSQL and Redis of the tests' own, on loopback."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.site import free_port, wait_for


def _program(name):
    found = shutil.which(name) or max(
        Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None
    )
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")
    return found


class PostgreSQL:
    def __init__(self, folder):
        # It refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._how, self._port = {"user": user, "cwd": folder, **quiet}, free_port()
        self.url = f"postgres://test@127.0.0.1:{self._port}"
        # Text sorts as on most real servers, which is not by code point as in SQLite.
        text = ["-E", "UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en"]
        command = [_program("initdb"), "-A", "trust", "-U", "test", "--no-sync", *text, "data"]
        subprocess.run(command, check=True, **self._how)

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self._port), "-k", "", "-F"]
        command = [_program("postgres"), "-D", "data", *options]
        self._process = subprocess.Popen(command, **self._how)

        def is_up():
            with suppress(psycopg.OperationalError), psycopg.connect(f"{self.url}/postgres"):
                return True

        wait_for(is_up)

    def crash(self):
        """Every connection breaks, and the next start recovers from the log."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()


@contextmanager
def postgresql_server():
    with tempfile.TemporaryDirectory() as folder:
        server = PostgreSQL(folder)
        server.start()
        try:
            yield server
        finally:
            server.crash()


@contextmanager
def postgresql():
    """Yields the server's URL, without a database."""
    with postgresql_server() as server:
        yield server.url


def empty_database(server_url):
    """The URL of a new one."""
    name = f"site_{secrets.token_hex(4)}"
    with psycopg.connect(f"{server_url}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url}/{name}"


class Redis:
    """It saves nothing, so it comes back empty."""

    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        command = [_program("redis-server"), *options]
        self._process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)

        def is_up():
            with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
                return client.ping()

        wait_for(is_up)

    def kill(self):
        self._process.kill()
        self._process.wait()
