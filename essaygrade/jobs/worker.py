"""The worker that runs inside the site's own process, and recovery of lost work."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import dramatiq
from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import URGENT_QUEUE, announce, is_busy, run_job, stopping

MAX_ATTEMPTS = 3
_SWEEP_SECONDS = 5

logger = logging.getLogger(__name__)


def recover_jobs() -> None:
    """Queue again what a dead worker held, and announce queued work whose message was lost."""
    requeue_lapsed()
    # A worker that is busy has its messages already; a repeated one would do no harm.
    for job in Job.objects.filter(state=State.QUEUED).order_by("pk"):
        if job.is_urgent or not is_busy.is_set():
            announce(job)


def requeue_lapsed() -> None:
    now = timezone.now()
    lapsed = Job.objects.filter(state=State.RUNNING, claimed_until__lt=now)
    lapsed.filter(attempts__gte=MAX_ATTEMPTS).update(
        state=State.FAILED,
        finished_at=now,
        error=_("The worker died %(times)d times on this job; it may have run out of memory.")
        % {"times": MAX_ATTEMPTS},
    )
    lapsed.update(state=State.QUEUED, step="", percent=0)


@contextmanager
def embedded_worker() -> Iterator[None]:
    broker = dramatiq.get_broker()
    # One thread for each queue, since a single job already keeps every core or the GPU busy.
    workers = [
        dramatiq.Worker(broker, queues={queue}, worker_threads=1, worker_timeout=200)
        for queue in (run_job.queue_name, URGENT_QUEUE)
    ]
    sweeper = threading.Thread(target=_sweep, daemon=True)
    for worker in workers:
        middleware = list(broker.middleware)
        worker.start()
        # A worker adds one to hear of later queues. There are none, and a second draws a warning.
        broker.middleware = middleware
    sweeper.start()
    try:
        yield
    finally:
        stopping.set()
        for worker in workers:
            worker.stop()
        sweeper.join()
        stopping.clear()


def _sweep() -> None:
    while not stopping.is_set():
        try:
            recover_jobs()
            for schedule in settings.JOB_SCHEDULES:
                import_string(schedule)()
        except DatabaseError:
            logger.exception("Could not look for lost or due jobs")
        finally:
            connection.close()
        stopping.wait(_SWEEP_SECONDS)
