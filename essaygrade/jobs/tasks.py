"""Running one job, under a claim that lapses if its worker dies."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import dramatiq
from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from essaygrade.courses.api import Refused
from essaygrade.jobs.models import Job, State

CLAIM = timedelta(seconds=20)
URGENT_QUEUE = "urgent"

logger = logging.getLogger(__name__)
stopping = threading.Event()
is_busy = threading.Event()
"""Set while a job that is not urgent runs."""


class JobFailed(Exception):
    """A failure whose message tells the user the cause."""


class _Interrupted(Exception):
    pass


class Run:
    """What a handler is given. It may be run twice, so it must be idempotent."""

    def __init__(self, job: Job) -> None:
        self.job = job

    def report(self, step: str, percent: float) -> None:
        """Show progress. This is also where a run ends if the worker stops or lost its claim."""
        if stopping.is_set() or not self.claimed().update(step=step, percent=int(percent)):
            raise _Interrupted

    def record_model(self, description: str) -> None:
        self.claimed().update(model=description)

    def forget_earlier_jobs(self) -> None:
        """For frequent work, whose records would pile up."""
        same = Job.objects.filter(kind=self.job.kind, subject_id=self.job.subject_id)
        same.filter(pk__lt=self.job.pk, finished_at__isnull=False).delete()

    def wait_for_earlier_jobs(self, step: str) -> None:
        """For work on one subject that must not overlap, when a command runs beside the site."""
        same = Job.objects.filter(kind=self.job.kind, subject_id=self.job.subject_id)
        earlier = same.filter(pk__lt=self.job.pk, state=State.RUNNING)
        while earlier.filter(claimed_until__gt=timezone.now()).exists():
            self.report(step, 0)
            stopping.wait(0.5)
        # This run does their work too, and one that started after it would overlap it.
        same.filter(pk__lt=self.job.pk, finished_at=None).delete()

    def claimed(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=State.RUNNING, attempts=self.job.attempts)


@dramatiq.actor
def run_job(job_id: int) -> None:
    is_ours = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
        state=State.RUNNING, attempts=F("attempts") + 1, claimed_until=timezone.now() + CLAIM
    )
    if not is_ours:
        return
    run = Run(Job.objects.get(pk=job_id))
    try:
        with _claim_renewed(run):
            import_string(settings.JOB_HANDLERS[run.job.kind])(run)
    except _Interrupted:
        run.claimed().update(state=State.QUEUED, attempts=F("attempts") - 1, step="", percent=0)
    except Exception as error:
        # The message stays out of the log: it can quote a student's text.
        is_explained = isinstance(error, JobFailed | Refused)
        trace = "" if is_explained else "\n" + "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s failed with %s%s", job_id, type(error).__name__, trace)
        cause = str(error) if is_explained else f"{type(error).__name__}: {error}"
        run.claimed().update(state=State.FAILED, error=cause, finished_at=timezone.now())
    else:
        run.claimed().update(state=State.DONE, step="", percent=100, finished_at=timezone.now())


@dramatiq.actor(queue_name=URGENT_QUEUE)
def run_urgent_job(job_id: int) -> None:
    run_job(job_id)


def announce(job: Job) -> None:
    (run_urgent_job if job.is_urgent else run_job).send(job.pk)


@contextmanager
def _claim_renewed(run: Run) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(CLAIM.total_seconds() / 4):
            try:
                run.claimed().update(claimed_until=timezone.now() + CLAIM)
            except DatabaseError:
                logger.exception("Could not renew the claim on job %s", run.job.pk)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    if not run.job.is_urgent:
        is_busy.set()
    try:
        yield
    finally:
        if not run.job.is_urgent:
            is_busy.clear()
        finished.set()
