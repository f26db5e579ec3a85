"""A site of real processes, which a test can kill and start again, and a signed-in browser."""

import os
import re
import secrets
import sqlite3
import subprocess
import time
from contextlib import closing

import psycopg
import requests
from bs4 import BeautifulSoup

from tests.support.clients.pages import form_values
from tests.support.samples import classes
from tests.support.services import Redis, empty_database
from tests.support.site import COMMAND, environment, free_port, running, wait_for

RECOVERY_SECONDS = 60
# Short, so that no test waits long for a killed worker's job. 20 shows a real site's times.
CLAIM_SECONDS = os.environ.get("TEST_JOB_CLAIM_SECONDS", "8")


def streets(sentences, question=classes.CARS):
    """A class of essays in which no sentence repeats."""
    essays = {
        f"s{one}": " ".join(f"Street {one} has {more} cars in it." for more in range(10))
        for one in range(sentences // 10)
    }
    return classes.class_csv(question, essays)


def recovers(condition, seconds=RECOVERY_SECONDS):
    """Call it when the fault is over. `pytest -rP` shows how long it took."""
    start = time.monotonic()
    wait_for(condition, seconds)
    print(f"Recovered in {time.monotonic() - start:.0f} s")


class Site:
    """On a PostgreSQL server with Redis, or without one as by default: SQLite, and one process."""

    def __init__(self, folder, stack, server=None):
        self.folder, self.stack, self.port = folder, stack, free_port()
        self.env = {
            "ESSAYGRADE_SECRET_KEY": secrets.token_hex(32),
            "ESSAYGRADE_JOB_CLAIM_SECONDS": CLAIM_SECONDS,
        }
        self.url, self.browser = f"http://127.0.0.1:{self.port}", requests.Session()
        self.may_log_errors = False
        if server:
            self.redis = Redis(folder)
            self.redis.start()
            stack.callback(self.redis.kill)
            self.env |= {"DATABASE_URL": empty_database(server.url), "REDIS_URL": self.redis.url}

    def serve(self, sentences):
        """With one class, whose analysis is then waiting."""
        (file := self.folder / "class.csv").write_bytes(streets(sentences))
        link = self._start("demo", file, "--kind", "essay", "--no-browser")
        found = re.search(r"(/courses/\d+/)questions/\d+/", self.browser.get(link).text)
        self.question, self.course = self.url + found[0], self.url + found[1]

    def serve_again(self):
        self._start("serve")

    def _start(self, *arguments):
        options = {"env": self.env, "port": self.port, "may_log_errors": self.may_log_errors}
        link, self.web = self.stack.enter_context(
            running(self.folder / "web", *arguments, **options)
        )
        return link

    def worker(self, *arguments):
        home = self.folder / f"worker-{secrets.token_hex(4)}"
        process = subprocess.Popen(
            [COMMAND, "worker", *arguments], env=environment(home, **self.env)
        )
        self.stack.callback(kill, process)
        return process

    def ready_worker(self, *arguments):
        process = self.worker(*arguments)
        wait_for(lambda: self.sql(f"SELECT 1 FROM jobs_worker WHERE name LIKE '%, {process.pid}'"))
        return process

    def connect(self):
        if "DATABASE_URL" in self.env:
            return psycopg.connect(self.env["DATABASE_URL"])
        return closing(sqlite3.connect(self.folder / "web/db.sqlite3"))

    def sql(self, query):
        with self.connect() as connection:
            return connection.execute(query).fetchall()

    def jobs(self, kind):
        return self.sql(f"SELECT state, attempts FROM jobs_job WHERE kind = '{kind}' ORDER BY id")

    def analyses(self):
        return self.jobs("analysis")

    def marks(self):
        return self.sql("SELECT answer_id, points FROM grading_mark WHERE is_current ORDER BY 1")

    def page(self, url):
        return parsed(self.browser.get(url))

    def post(self, url, values=None, **options):
        token = {"X-CSRFToken": self.browser.cookies["essaygrade_csrf"]}
        return self.browser.post(url, values, headers=token, **options)

    def analyse_again(self):
        assert self.post(f"{self.question}analyse").ok

    def mark(self, answer_id, points):
        values = {"action": "save", "points": points}
        assert "HX-Redirect" in self.post(f"{self.question}essays/{answer_id}/mark", values).headers

    def upload(self, content, **first):
        """Preview it, and return the function that presses Import."""
        url, files = f"{self.course}upload", {"file": ("class.csv", content)}
        values = form_values(parsed(self.post(url, first, files=files))) | {"action": "import"}
        return lambda **more: "HX-Redirect" in self.post(url, values | more, files=files).headers


def parsed(response):
    assert response.ok, response.status_code
    return BeautifulSoup(response.text, "html.parser")


def kill(process):
    process.kill()
    process.wait()
