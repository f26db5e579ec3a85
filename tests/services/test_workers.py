"""The site and its workers as separate processes, which share only PostgreSQL and Redis."""

import re
import secrets
import subprocess
from contextlib import ExitStack
from pathlib import Path

import dramatiq
import psycopg
import pytest
import requests
from bs4 import BeautifulSoup
from dramatiq.brokers.redis import RedisBroker

from tests.support import classes
from tests.support.pages import text_of
from tests.support.services import Redis, postgresql
from tests.support.site import COMMAND, environment, run, running, wait_for

pytestmark = pytest.mark.services

SENTENCES = 1200


@pytest.fixture(scope="module")
def database_server():
    with postgresql() as url:
        yield url


class Site:
    def __init__(self, folder, server, stack):
        self.folder, self.stack, name = folder, stack, f"site_{secrets.token_hex(4)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        self.redis = Redis(folder)
        self.redis.start()
        stack.callback(self.redis.kill)
        self.env = {"DATABASE_URL": f"{server}/{name}", "REDIS_URL": self.redis.url}
        self.env["ESSAYGRADE_SECRET_KEY"] = secrets.token_hex(32)

    def serve(self, sentences):
        """With one class, whose analysis is then waiting."""
        essays = {
            f"s{one}": " ".join(f"Street {one} has {more} cars in it." for more in range(10))
            for one in range(sentences // 10)
        }
        file = self.folder / "class.csv"
        file.write_bytes(classes.class_csv(classes.CARS, essays))
        demo = ["demo", file, "--kind", "essay", "--no-browser"]
        link, self.web = self.stack.enter_context(running(self.folder / "web", *demo, env=self.env))
        self.browser, self.url = requests.Session(), link.partition("/sign-in")[0]
        self.question = (
            self.url + re.search(r"/courses/\d+/questions/\d+/", self.browser.get(link).text)[0]
        )

    def worker(self, *arguments):
        home = self.folder / f"worker-{secrets.token_hex(4)}"
        process = subprocess.Popen(
            [COMMAND, "worker", *arguments], env=environment(home, **self.env)
        )
        self.stack.callback(lambda: (process.kill(), process.wait()))
        return process

    def ready_worker(self, *arguments):
        process = self.worker(*arguments)
        wait_for(lambda: self.sql(f"SELECT 1 FROM jobs_worker WHERE name LIKE '%, {process.pid}'"))
        return process

    def sql(self, query):
        with psycopg.connect(self.env["DATABASE_URL"]) as connection:
            return connection.execute(query).fetchall()

    def analyses(self):
        return self.sql("SELECT state, attempts FROM jobs_job WHERE kind = 'analysis' ORDER BY id")

    def analyse_again(self):
        token = {"X-CSRFToken": self.browser.cookies["essaygrade_csrf"]}
        assert self.browser.post(f"{self.question}analyse", headers=token).ok


@pytest.fixture
def site(database_server, tmp_path):
    with ExitStack() as stack:
        yield Site(tmp_path, database_server, stack)


def has_torch(process):
    return "libtorch" in Path(f"/proc/{process.pid}/maps").read_text()


def test_workers_do_the_work_and_the_status_page_shows_them(site):
    early = site.worker("--only", "lms")
    site.serve(sentences=50)
    site.sql("UPDATE courses_user SET is_staff = true RETURNING id")

    def status():
        page = BeautifulSoup(site.browser.get(f"{site.url}/status").text, "html.parser")
        return [[text_of(cell) for cell in row.select("td")] for row in page.select("tbody tr")]

    wait_for(lambda: len(status()) == 4)
    assert [row[1:4] for row in status()[:3]] == [
        ["No worker", "0", "1"],
        ["No worker", "0", "0"],
        ["1", "0", "0"],
    ]
    model = site.ready_worker("--only", "model")
    wait_for(lambda: site.analyses() == [("done", 1)])
    assert "Street 0 has" in site.browser.get(f"{site.question}essays/1").text
    assert any(row[1] == "model, urgent" and " on " in row[2] for row in status())
    assert [has_torch(one) for one in (site.web, early, model)] == [False, False, True]
    model.terminate()
    assert (model.wait(60), len(status())) == (0, 4)


def test_another_worker_finishes_an_analysis_whose_worker_was_killed(site):
    site.serve(SENTENCES)
    first = site.ready_worker()
    wait_for(lambda: site.sql("SELECT 1 FROM analysis_embedding LIMIT 1"))
    first.kill()
    assert site.analyses() == [("running", 1)]
    site.ready_worker()
    wait_for(lambda: site.analyses() == [("done", 2)])
    assert site.sql("SELECT count(*) FROM analysis_sentence") == [(SENTENCES,)]


def test_each_job_runs_once_through_a_lost_redis_and_repeated_messages(site):
    site.serve(sentences=50)
    workers = [site.ready_worker() for _ in range(2)]
    wait_for(lambda: site.analyses() == [("done", 1)])
    site.redis.kill()
    site.analyse_again()
    assert site.analyses() == [("done", 1), ("queued", 0)]
    site.redis.start()
    wait_for(lambda: site.analyses() == [("done", 1)] * 2)

    site.analyse_again()
    broker = RedisBroker(url=site.redis.url)
    for _ in range(5):
        broker.enqueue(dramatiq.Message("model", "work_through_model", ("model",), {}, {}))
    broker.join("model", timeout=120_000)
    assert site.analyses() == [("done", 1)] * 3
    assert [worker.poll() for worker in workers] == [None, None]


def test_a_worker_without_redis_names_the_setting(tmp_path):
    refused = run(tmp_path, "worker")
    assert (refused.returncode, "Set REDIS_URL" in refused.stderr) == (2, True)
