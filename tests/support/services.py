"""PostgreSQL and Redis of the tests' own, on loopback."""

import os
import shutil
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


@contextmanager
def postgresql():
    """Yields the server's URL, without a database."""
    initdb, postgres, port = _program("initdb"), _program("postgres"), free_port()
    # It refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        how = {
            "user": user,
            "cwd": folder,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        subprocess.run(
            [initdb, "-A", "trust", "-E", "UTF8", "-U", "test", "data"], check=True, **how
        )
        options = ["-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        process = subprocess.Popen([postgres, "-D", "data", *options], **how)
        url = f"postgres://test@127.0.0.1:{port}"

        def is_up():
            with suppress(psycopg.OperationalError), psycopg.connect(f"{url}/postgres"):
                return True

        try:
            wait_for(is_up)
            yield url
        finally:
            process.terminate()
            process.wait()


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
