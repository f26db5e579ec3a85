"""A process's worker threads, its heartbeat, and recovery of lost work."""

import logging
import os
import socket
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import dramatiq
from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from essaygrade.jobs.kinds import SCHEDULES, Queue
from essaygrade.jobs.models import Job, State, Worker
from essaygrade.jobs.queues import CLAIM, jobs_in
from essaygrade.jobs.tasks import MAX_ATTEMPTS, announce, busy, stopping
from ml.encoders.devices import loaded_devices, lower_priority
from ml.encoders.downloads import abandoning

_SWEEP_SECONDS = min(5, CLAIM.total_seconds() / 4)

logger = logging.getLogger(__name__)


def recover_jobs(queues: Collection[Queue] = tuple(Queue)) -> None:
    """Queue again what a dead worker held, and announce queued work whose message was lost."""
    requeue_lapsed()
    for queue in set(queues) - busy:
        if jobs_in(queue).filter(state=State.QUEUED).exists():
            announce(queue)


def live_workers() -> QuerySet[Worker]:
    """The workers that have reported themselves lately."""
    return Worker.objects.filter(seen_at__gt=timezone.now() - CLAIM)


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
def embedded_worker(queues: Collection[Queue] = tuple(Queue)) -> Iterator[None]:
    broker = dramatiq.get_broker()
    # One thread for each queue, since a single job already keeps every core or the GPU busy.
    workers = [
        dramatiq.Worker(broker, queues={queue.value}, worker_threads=1, worker_timeout=200)
        for queue in queues
    ]
    sweeper = threading.Thread(target=_sweep, args=[queues], daemon=True)
    for queue, worker in zip(queues, workers, strict=True):
        middleware = list(broker.middleware)
        if queue == Queue.MODEL:
            _start_at_low_priority(worker)
        else:
            worker.start()
        # A worker adds one to hear of later queues. There are none, and a second draws a warning.
        broker.middleware = middleware
    sweeper.start()
    try:
        yield
    finally:
        stopping.set()
        abandoning.set()
        for worker in workers:
            worker.stop()
        sweeper.join()
        stopping.clear()
        abandoning.clear()


def _start_at_low_priority(worker: dramatiq.Worker) -> None:
    """So that a grader's request gets a core first."""
    # In a thread that then ends, since a priority cannot be raised again.
    with ThreadPoolExecutor(1, initializer=lower_priority) as starter:
        starter.submit(worker.start).result()


def _sweep(queues: Collection[Queue]) -> None:
    name = f"{socket.gethostname()}, {os.getpid()}"
    while not stopping.is_set():
        try:
            _beat(name, queues)
            recover_jobs(queues)
            for schedule in SCHEDULES:
                import_string(schedule)()
        except Error:
            logger.exception("Could not look for lost or due jobs")
        finally:
            connection.close()
        stopping.wait(_SWEEP_SECONDS)
    with suppress(Error):
        Worker.objects.filter(name=name).delete()
    connection.close()


def _beat(name: str, queues: Collection[Queue]) -> None:
    now = timezone.now()
    report = {"queues": list(queues), "devices": "; ".join(loaded_devices()), "seen_at": now}
    Worker.objects.update_or_create(name=name, defaults=report)
    Worker.objects.filter(seen_at__lt=now - 10 * CLAIM).delete()
