"""The site and its workers as separate processes, which share only PostgreSQL and Redis."""

import sys
from pathlib import Path

import dramatiq
import psutil
import pytest
from bs4 import BeautifulSoup
from dramatiq.brokers.redis import RedisBroker

from ml.encoders.devices import chosen_device
from tests.support.clients.pages import text_of
from tests.support.deployment import kill, recovers
from tests.support.site import run, wait_for

pytestmark = pytest.mark.services

# Two steps of embedding, so that a kill after the first lands well before the end.
SENTENCES = 1500


def has_loaded(process, library):
    return library in Path(f"/proc/{process.pid}/maps").read_text()


def test_workers_do_the_work_and_the_status_page_shows_them(site):
    early = site.worker("--only", "lms")
    site.serve(sentences=50)
    site.sql("UPDATE courses_user SET is_staff = true RETURNING id")

    def status():
        page = BeautifulSoup(site.browser.get(f"{site.url}/status").text, "html.parser")
        return [[text_of(cell) for cell in row.select("td")] for row in page.select("tbody tr")]

    wait_for(lambda: len(status()) == 5)
    assert [row[1:4] for row in status()[:3]] == [
        ["No worker", "0", "1"],
        ["No worker", "0", "0"],
        ["1", "0", "0"],
    ]
    model = site.ready_worker("--only", "model")
    wait_for(lambda: site.analyses() == [("done", 1)])
    assert "Street 0 has" in site.browser.get(f"{site.question}essays/1").text
    assert any(row[1] == "model, urgent" and " on " in row[2] for row in status())
    processes = site.web, early, model
    assert [has_loaded(one, "onnxruntime") for one in processes] == [False, False, True]
    assert not any(has_loaded(one, "libtorch") for one in (site.web, early))
    assert has_loaded(model, "libtorch") == (chosen_device() == "cuda")
    model.terminate()
    assert (model.wait(60), len(status())) == (0, 5)


def test_another_worker_finishes_an_analysis_whose_worker_was_killed(site):
    site.serve(SENTENCES)
    first = site.ready_worker()
    wait_for(lambda: site.sql("SELECT 1 FROM analysis_embedding LIMIT 1"))
    kill(first)
    assert site.analyses() == [("running", 1)]
    site.ready_worker()
    recovers(lambda: site.analyses() == [("done", 2)])
    assert site.sql("SELECT count(*) FROM analysis_sentence") == [(SENTENCES,)]


def test_each_job_runs_once_through_a_lost_redis_and_repeated_messages(site):
    site.serve(sentences=50)
    workers = [site.ready_worker() for _ in range(2)]
    wait_for(lambda: site.analyses() == [("done", 1)])
    site.redis.kill()
    site.analyse_again()
    assert site.analyses() == [("done", 1), ("queued", 0)]
    site.redis.start()
    recovers(lambda: site.analyses() == [("done", 1)] * 2)

    site.analyse_again()
    broker = RedisBroker(url=site.redis.url)
    for _ in range(5):
        broker.enqueue(dramatiq.Message("model", "work_through_model", ("model",), {}, {}))
    broker.join("model", timeout=120_000)
    assert site.analyses() == [("done", 1)] * 3
    assert [worker.poll() for worker in workers] == [None, None]


@pytest.mark.skipif(psutil.cpu_count() < 2 or sys.platform != "linux", reason="it has one")
def test_with_separate_workers_the_site_has_two_processes(site):
    site.serve_again()
    wait_for(lambda: len(psutil.Process(site.web.pid).children()) == 2, seconds=20)
    assert site.browser.get(f"{site.url}/healthz").ok


def test_a_worker_without_redis_names_the_setting(tmp_path):
    refused = run(tmp_path, "worker")
    assert (refused.returncode, "Set REDIS_URL" in refused.stderr) == (2, True)
