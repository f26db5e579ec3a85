"""Killing the web process, the default site's only process, and the database."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest
import requests

from tests.support.deployment import Site, kill, recovers, streets
from tests.support.samples import classes
from tests.support.site import wait_for

pytestmark = pytest.mark.services

# Two steps of embedding, so that a kill after the first lands well before the end.
SENTENCES = 1500
IMPORTED = ("answers_answer", "answers_assessment", "courses_student", "grading_mark", "jobs_job")
HAS_WRITTEN_AND_WAITS = """
    SELECT count(DISTINCT relation) = 2 FROM pg_locks
    WHERE pg_blocking_pids(pid) != '{}' AND mode = 'RowExclusiveLock' AND granted
    AND relation IN ('answers_answer'::regclass, 'grading_mark'::regclass)
"""


def test_an_import_is_whole_or_absent_when_the_web_process_is_killed(site):
    site.serve(sentences=50)
    worker = site.ready_worker("--only", "model")
    wait_for(lambda: site.analyses() == [("done", 1)])
    kill(worker)
    site.mark(1, 2)
    site.mark(2, 1)

    def stored():
        return [site.sql(f"SELECT * FROM {table} ORDER BY id") for table in IMPORTED]

    # It replaces a marked answer, and adds a hundred that come with marks.
    rows = [[f"new{n}", classes.CARS, f"Essay {n}.", 1] for n in range(100)]
    rows.append(["s1", classes.CARS, "Written anew.", ""])
    content = classes.as_csv([["student", "question", "answer", "points"], *rows])
    choices = {"role": ["student_id", "question", "answer", "points"], "graded": "replace"}
    press_import, before = partial(site.upload(content, opened_from=1), **choices), stored()
    with ThreadPoolExecutor() as threads, site.connect() as blocker:
        # An import queues its analysis last, so it stops here with all else written.
        blocker.execute("LOCK TABLE jobs_job IN EXCLUSIVE MODE")
        importing = threads.submit(press_import)
        wait_for(lambda: site.sql(HAS_WRITTEN_AND_WAITS) == [(True,)])
        kill(site.web)
    with pytest.raises(requests.ConnectionError):
        importing.result()

    site.serve_again()
    assert stored() == before
    assert press_import() and press_import()
    assert site.sql("SELECT count(*), sum(is_current::int) FROM answers_answer") == [(106, 105)]
    assert [points for _, points in site.marks()] == [2] + [1] * 101
    site.ready_worker("--only", "model")
    recovers(lambda: site.analyses() == [("done", 1)] * 2)


def begin_a_long_analysis(site):
    """Returns in the middle of it, with a mark acknowledged since it was asked for."""
    wait_for(lambda: site.analyses() == [("done", 1)])
    assert site.upload(streets(SENTENCES, "How many cars are there?"))()
    site.mark(1, 2)
    wait_for(lambda: site.sql("SELECT count(*) > 5 FROM analysis_embedding")[0][0])


def assert_nothing_is_lost_or_doubled(site):
    assert site.sql("SELECT count(*) FROM analysis_sentence") == [(50 + SENTENCES,)]
    site.mark(2, 1)
    assert site.marks() == [(1, 2), (2, 1)]


def test_the_default_site_finishes_its_analysis_after_a_kill(tmp_path):
    with ExitStack() as stack:
        site = Site(tmp_path, stack)
        site.serve(sentences=50)
        begin_a_long_analysis(site)
        kill(site.web)
        assert site.analyses() == [("done", 1), ("running", 1)]
        site.serve_again()
        recovers(lambda: site.analyses() == [("done", 1), ("done", 2)])
        assert site.sql("PRAGMA integrity_check") == [("ok",)]
        assert_nothing_is_lost_or_doubled(site)


def test_the_site_and_its_workers_outlast_a_crash_of_postgresql(site, database_server):
    site.may_log_errors = True
    site.serve(sentences=50)
    workers = [site.ready_worker("--only", kind) for kind in ("model", "lms")]
    begin_a_long_analysis(site)
    database_server.crash()
    try:
        assert requests.get(f"{site.url}/healthz").status_code == 503
    finally:
        database_server.start()
    assert requests.get(f"{site.url}/healthz").status_code == 200
    recovers(lambda: site.analyses()[1][0] in ("done", "failed"))
    assert site.analyses() == [("done", 1), ("done", 2)]
    assert_nothing_is_lost_or_doubled(site)
    assert [one.poll() for one in (site.web, *workers)] == [None] * 3
    seen = "SELECT count(*) FROM jobs_worker WHERE seen_at > pg_postmaster_start_time()"
    assert site.sql(seen) == [(2,)]
