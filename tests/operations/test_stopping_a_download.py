"""Ctrl+C while a model comes slowly, from a stand-in for the hub on loopback."""

import signal
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.samples.classes import SEASONS, class_csv
from tests.support.site import running, wait_for


class SlowHub(BaseHTTPRequestHandler):
    """Every file is `{}`, and its second byte comes only once the hub is released."""

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", f'"{"e" * 40}"')
        self.send_header("Content-Length", "2")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{")
        if "/resolve/" in self.path:
            self.server.is_sending.set()
            self.server.is_released.wait(60)
        self.wfile.write(b"}")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowHub) as server:
        server.is_sending, server.is_released = threading.Event(), threading.Event()
        server.handle_error = lambda *_: None  # The site hangs up.
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.is_released.set()
        server.shutdown()


def test_the_demo_stops_at_once_and_downloads_again_at_its_next_start(hub, tmp_path):
    home, models, file = tmp_path / "home", tmp_path / "models", tmp_path / "quiz.csv"
    file.write_bytes(class_csv(SEASONS, {"Ada": "The axis is tilted.", "Ben": "No idea."}))
    env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(models),
        "HF_HUB_CACHE": str(models),
        "HF_HUB_OFFLINE": "0",
        "TRANSFORMERS_OFFLINE": "0",
        "HF_HUB_DOWNLOAD_TIMEOUT": "60",
    }
    with running(home, "demo", file, "--no-browser", env=env) as (_, process):
        assert hub.is_sending.wait(60)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=15) == 0
    with closing(sqlite3.connect(next(home.glob("*.sqlite3")))) as database:
        jobs = database.execute("SELECT state, attempts FROM jobs_job WHERE kind = 'analysis'")
        assert jobs.fetchall() == [("queued", 0)]

    hub.is_released.set()
    with running(home, "demo", file, "--no-browser", env=env):
        wait_for(lambda: list(models.glob("*/snapshots/*/config.json")), seconds=60)
    assert list(models.rglob("*.incomplete")) == []
