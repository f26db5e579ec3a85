"""Running one job, under a claim that lapses if its worker dies."""

import logging
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import dramatiq
from django.db import Error, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from essaygrade.core.errors import Refused
from essaygrade.core.shortages import shortage_behind
from essaygrade.jobs.kinds import KINDS, Queue, low_priority_kinds
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.queues import CLAIM, claim, is_free, jobs_in, waiting_in_turn
from ml.encoders.downloads import DownloadAbandoned

MAX_ATTEMPTS = 3
TURN = timedelta(seconds=20)
_URGENT_PAUSE_SECONDS = 3

logger = logging.getLogger(__name__)
stopping = threading.Event()
busy: set[Queue] = set()
"""The queues that this process is working through."""


class JobFailed(Exception):
    """A failure whose message tells the user the cause."""


class _Interrupted(Exception):
    pass


class Run:
    """One attempt at a job, as its handler sees it.

    A job may be run twice, so the handler must be idempotent.
    """

    def __init__(self, job: Job) -> None:
        self.job = job
        self._turn_ends: datetime | None = None

    def report(self, step: str, percent: float) -> None:
        """Show progress. This is also where a run ends if the worker stops or lost its claim."""
        if stopping.is_set() or not self.claimed().update(step=step, percent=int(percent)):
            raise _Interrupted

    def record_model(self, description: str) -> None:
        self.claimed().update(model=description)

    def forget_earlier_jobs(self) -> None:
        """Delete the finished records of the same work, which pile up if it is frequent."""
        same = Job.objects.filter(kind=self.job.kind, subject_id=self.job.subject_id)
        same.filter(pk__lt=self.job.pk, finished_at__isnull=False).delete()

    def make_way(self) -> None:
        """Pause a long job if another course has been waiting.

        Call it where progress has been stored. A low-priority job pauses at once for any other, and
        takes turns within its course too.
        """
        now = timezone.now()
        self._turn_ends = self._turn_ends or now + TURN
        waiting = jobs_in(self.job.queue).filter(state=State.QUEUED)
        pressing = waiting.exclude(kind__in=low_priority_kinds())
        is_low_priority = self.job.kind in low_priority_kinds()
        # An idle worker would have taken a job that has waited this long.
        if is_low_priority and any(map(is_free, pressing.filter(created_at__lt=now - TURN / 20))):
            raise _Interrupted
        if now < self._turn_ends:
            return
        rivals = (waiting if is_low_priority else pressing).filter(created_at__lt=now - TURN / 4)
        for job in rivals:
            is_another_course = job.course_id != self.job.course_id
            if is_another_course or (is_low_priority and is_free(job)):
                raise _Interrupted

    def wait_for_urgent(self) -> None:
        """Leave the cores to this process's urgent job for a moment, if it is running one."""
        until = time.monotonic() + _URGENT_PAUSE_SECONDS
        while Queue.URGENT in busy and not self.job.is_urgent and time.monotonic() < until:
            time.sleep(0.05)

    def claimed(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=State.RUNNING, attempts=self.job.attempts)


def run_job(job_id: int) -> None:
    """Run a job now, if it is waiting and can be claimed."""
    job = Job.objects.filter(pk=job_id).first()
    if job and claim(job):
        _run(Run(job))


def work_through(queue_name: str) -> None:
    queue = Queue(queue_name)
    busy.add(queue)
    try:
        while not stopping.is_set() and (job := next(filter(claim, waiting_in_turn(queue)), None)):
            _run(Run(job))
    finally:
        busy.discard(queue)


_ACTORS = {
    queue: dramatiq.actor(actor_name=f"work_through_{queue}", queue_name=queue.value)(work_through)
    for queue in Queue
}


def announce(queue: Queue) -> None:
    """Tell the workers that a queue has work."""
    try:
        _ACTORS[queue].send(queue.value)
    except Exception as error:  # Each broker has errors of its own.
        # The job is stored, and a worker's sweep will find it.
        logger.warning("Could not reach the broker: %s", type(error).__name__)


def _run(run: Run) -> None:
    try:
        with _claim_renewed(run):
            import_string(KINDS[run.job.kind].handler)(run)
    except (_Interrupted, DownloadAbandoned):
        run.claimed().update(state=State.QUEUED, attempts=F("attempts") - 1, step="", percent=0)
    except Exception as error:
        if isinstance(error, OperationalError | InterfaceError) and run.job.attempts < MAX_ATTEMPTS:
            # A restart or a deadlock is no fault of the job's. Its claim lapses, as after a kill.
            logger.warning("Job %s lost the database, and will start again", run.job.pk)
            connection.close()
            return
        # The message stays out of the log: it can quote a student's text.
        is_explained = isinstance(error, JobFailed | Refused)
        trace = "" if is_explained else "\n" + "".join(traceback.format_tb(error.__traceback__))
        logger.error("Job %s failed with %s%s", run.job.pk, type(error).__name__, trace)
        cause = str(error) if is_explained else shortage_behind(error)
        cause = cause or f"{type(error).__name__}: {error}"
        run.claimed().update(state=State.FAILED, error=cause, finished_at=timezone.now())
    else:
        run.claimed().update(state=State.DONE, step="", percent=100, finished_at=timezone.now())


@contextmanager
def _claim_renewed(run: Run) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(CLAIM.total_seconds() / 4):
            try:
                run.claimed().update(claimed_until=timezone.now() + CLAIM)
            except Error:
                logger.exception("Could not renew the claim on job %s", run.job.pk)
            finally:
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
