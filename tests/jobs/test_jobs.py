import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import OperationalError, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from essaygrade.analysis.job_kinds import ENCODE_JOB, SENTENCE_READING_JOB
from essaygrade.courses.api import create_course
from essaygrade.jobs.api import enqueue
from essaygrade.jobs.kinds import KINDS, SCHEDULES, JobKind
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import JobFailed, run_job, work_through
from essaygrade.jobs.worker import MAX_ATTEMPTS, embedded_worker, recover_jobs
from tests.support.site import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def handle(monkeypatch):
    """Make a function the handler of jobs of the kind "test"."""
    for name in ("test", "pull", "release", ENCODE_JOB, SENTENCE_READING_JOB):
        kind = replace(KINDS.get(name, JobKind("")), handler="tests.support.handler")
        monkeypatch.setitem(KINDS, name, kind)
    return lambda function: monkeypatch.setattr("tests.support.handler", function, raising=False)


def reaches(job, **fields):
    return wait_for(Job.objects.filter(pk=job.pk, **fields).exists, seconds=20)


def test_the_worker_runs_a_job_and_shows_its_progress(course, handle):
    seen = threading.Event()
    handle(lambda run: (run.report("Halfway", 50), seen.wait(20)))
    with embedded_worker():
        job = enqueue(course, "test", 1)
        assert reaches(job, state=State.RUNNING, step="Halfway", percent=50)
        seen.set()
        assert reaches(job, state=State.DONE, percent=100)


def test_urgent_work_does_not_wait_for_a_long_job(course, handle, caplog):
    finish = threading.Event()
    handle(lambda run: run.job.is_urgent or finish.wait(20))
    with embedded_worker():
        long = enqueue(course, "test", 1)
        assert reaches(long, state=State.RUNNING)
        assert reaches(enqueue(course, ENCODE_JOB, 1), state=State.DONE)
        unannounced = Job.objects.create(course=course, kind=ENCODE_JOB, subject_id=2)
        recover_jobs()
        assert reaches(unannounced, state=State.DONE)
        assert Job.objects.get(pk=long.pk).state == State.RUNNING
        finish.set()
    assert not caplog.text


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, threads share a priority")
def test_only_the_models_work_gives_way_to_requests(course, handle):
    own, found = os.nice(0), {}

    def note_priority(run):
        # The encoders work in threads of their own.
        with ThreadPoolExecutor(1) as pool:
            found[run.job.kind] = pool.submit(os.nice, 0).result()

    handle(note_priority)
    with embedded_worker():
        for kind in ("test", ENCODE_JOB, "release"):
            assert reaches(enqueue(course, kind, 1), state=State.DONE)
    assert found == {"test": min(own + 10, 19), ENCODE_JOB: own, "release": own}
    assert os.nice(0) == own


def test_jobs_run_where_a_priority_cannot_be_set(course, handle, monkeypatch):
    def refuse(increment):
        raise PermissionError

    monkeypatch.setattr(os, "nice", refuse, raising=False)
    handle(lambda run: None)
    with embedded_worker():
        assert reaches(enqueue(course, "test", 1), state=State.DONE)


def test_a_release_does_not_wait_for_a_long_job(course, handle):
    finish = threading.Event()
    handle(lambda run: run.job.kind == "release" or finish.wait(20))
    with embedded_worker():
        long = enqueue(course, "test", 1)
        assert reaches(long, state=State.RUNNING)
        assert reaches(enqueue(course, "release", 1), state=State.DONE)
        assert Job.objects.get(pk=long.pk).state == State.RUNNING
        finish.set()


def test_courses_take_turns(course, handle):
    order, other = [], create_course("History")
    handle(lambda run: order.append(run.job.subject_id))
    for owner, subject in ((course, 1), (course, 2), (course, 3), (other, 4), (other, 5)):
        enqueue(owner, "test", subject)
    work_through("model")
    assert order == [1, 4, 2, 5, 3]


def test_a_long_job_makes_way_for_another_course_only(course, handle, monkeypatch):
    monkeypatch.setattr("essaygrade.jobs.tasks.TURN", timedelta(0))
    order = []

    def work(run):
        order.append(run.job.subject_id)
        if run.job.subject_id == 1:
            run.make_way()

    handle(work)
    for owner, subject in ((course, 1), (course, 2), (create_course("History"), 3)):
        enqueue(owner, "test", subject)
    work_through("model")
    assert order == [1, 3, 1, 2]
    assert set(Job.objects.values_list("state", "attempts")) == {(State.DONE, 1)}


def test_a_long_reading_takes_turns_with_the_other_questions_of_its_course(
    course, handle, monkeypatch
):
    monkeypatch.setattr("essaygrade.jobs.tasks.TURN", timedelta(0))
    order = []

    def work(run):
        order.append(run.job.subject_id)
        if len(order) == 1:
            enqueue(course, SENTENCE_READING_JOB, 2)
        if run.job.subject_id == 1:
            run.make_way()

    handle(work)
    enqueue(course, SENTENCE_READING_JOB, 1)
    work_through("model")
    assert order == [1, 2, 1]


def test_a_second_worker_leaves_what_must_not_overlap(course, handle):
    ran = []

    def work(run):
        ran.append((run.job.kind, run.job.subject_id))
        if len(ran) == 1:
            for owner, subject in ((course, 2), (create_course("History"), 3)):
                enqueue(owner, "release", subject)
            work_through("lms")
            ran.append("the pull ends")

    handle(work)
    enqueue(course, "pull", 1)
    work_through("lms")
    assert ran == [("pull", 1), ("release", 3), "the pull ends", ("release", 2)]


def test_waiting_work_is_queued_once_and_a_repeated_message_runs_it_once(course, handle):
    runs = []
    handle(runs.append)
    job = enqueue(course, "test", 1)
    assert enqueue(course, "test", 1) == job
    run_job(job.pk)
    run_job(job.pk)
    assert len(runs) == 1
    assert enqueue(course, "test", 1) != job


def test_work_asked_for_in_a_failed_transaction_is_dropped(course):
    with pytest.raises(RuntimeError), transaction.atomic():
        enqueue(course, "test", 1)
        raise RuntimeError
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("error", "cause"), [(JobFailed("No disk."), "No disk."), (KeyError("Ada"), "KeyError: 'Ada'")]
)
def test_a_failure_keeps_its_cause_out_of_the_log(course, handle, caplog, error, cause):
    def fail(run):
        raise error

    handle(fail)
    run_job(enqueue(course, "test", 1).pk)
    assert Job.objects.get(state=State.FAILED).error == cause
    assert type(error).__name__ in caplog.text
    assert "Ada" not in caplog.text


def test_a_new_worker_finishes_what_a_dead_one_left(course, handle):
    handle(lambda run: None)
    left = {"course": course, "kind": "test", "subject_id": 1}
    unsent = Job.objects.create(**left)
    lapsed = Job.objects.create(**left, state=State.RUNNING, claimed_until=timezone.now())
    with embedded_worker():
        assert reaches(unsent, state=State.DONE)
        assert reaches(lapsed, state=State.DONE)


def test_recovery_spares_a_live_claim_and_gives_up_on_a_killer(course):
    running = {"course": course, "kind": "test", "subject_id": 1, "state": State.RUNNING}
    Job.objects.create(**running, claimed_until=timezone.now() + timedelta(minutes=1))
    Job.objects.create(**running, claimed_until=timezone.now(), attempts=MAX_ATTEMPTS)
    recover_jobs()
    live, killer = Job.objects.order_by("pk")
    assert (live.state, killer.state) == (State.RUNNING, State.FAILED)
    assert "died 3 times" in killer.error


def test_a_job_that_loses_the_database_starts_again_but_not_for_ever(course, handle):
    def lose(run):
        raise OperationalError("the server closed the connection")

    handle(lose)
    job, states = enqueue(course, "test", 1), []
    for _ in range(MAX_ATTEMPTS):
        run_job(job.pk)
        Job.objects.update(claimed_until=timezone.now())
        recover_jobs()
        job.refresh_from_db()
        states.append(job.state)
    assert states == [State.QUEUED, State.QUEUED, State.FAILED]
    assert "closed the connection" in job.error


def test_stopping_the_worker_puts_its_job_back(course, handle):
    handle(lambda run: wait_for(lambda: run.report("Working", 1), seconds=20))
    with embedded_worker():
        job = enqueue(course, "test", 1)
        reaches(job, step="Working")
    job.refresh_from_db()
    assert (job.state, job.attempts) == (State.QUEUED, 0)


def test_every_kind_that_a_release_stored_has_a_handler():
    released = "analysis encode roster pull preview release sync exclusions benchmark retention"
    assert set(released.split()) <= set(KINDS)
    for path in [*(kind.handler for kind in KINDS.values()), *SCHEDULES]:
        assert callable(import_string(path))
