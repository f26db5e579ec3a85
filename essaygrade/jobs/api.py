"""Asking for work and seeing how it stands."""

import time
from collections.abc import Collection, Iterable
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from essaygrade.core.errors import Refused
from essaygrade.courses.models import Course
from essaygrade.jobs.kinds import KINDS
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import announce, run_job
from essaygrade.jobs.worker import requeue_lapsed


@transaction.atomic
def enqueue(course: Course | None, kind: str, subject_id: int) -> Job:
    """Queue work, unless the same is already waiting. It starts when the transaction commits."""
    work = {"course": course, "kind": kind, "subject_id": subject_id}
    # The lock keeps a worker from starting the waiting job on data that is not yet committed.
    same = Job.objects.select_for_update(no_key=True).filter(**work).order_by("pk")
    newest = same.last()
    if newest and newest.state != State.QUEUED:
        # Whoever held the lock may have added one, which only a new query can see.
        newest = same.last()
    job = newest if newest and newest.state == State.QUEUED else Job.objects.create(**work)
    transaction.on_commit(partial(announce, job.queue))
    return job


def enqueue_due(kind: str, subject_ids: Collection[int], seconds: float) -> None:
    """Queue recurring work for each subject whose last job ended that long ago."""
    jobs, due = latest_jobs(kind, subject_ids), timezone.now() - timedelta(seconds=seconds)
    for pk in subject_ids:
        job = jobs.get(pk)
        if job is None or (job.finished_at and job.finished_at < due):
            enqueue(None, kind, pk)


def finish(job: Job) -> Job:
    """Run the job here, or wait for the worker that has taken it. It is for commands."""
    while True:
        requeue_lapsed()
        run_job(job.pk)
        # Frequent work forgets its earlier jobs, so this one may have made way for a later one.
        same = Job.objects.filter(kind=job.kind, subject_id=job.subject_id, pk__gte=job.pk)
        job = same.order_by("pk").first() or job
        if not job.is_active:
            return job
        time.sleep(0.5)


def latest_jobs(kind: str, subject_ids: Iterable[int]) -> dict[int, Job]:
    jobs = Job.objects.filter(kind=kind, subject_id__in=subject_ids)
    newest = jobs.values("subject_id").annotate(newest=Max("pk")).values("newest")
    return {job.subject_id: job for job in Job.objects.filter(pk__in=newest)}


def carry_out(job: Job) -> None:
    """Finish the job, and raise its error if it failed."""
    if (job := finish(job)).has_failed:
        raise Refused(job.error)


def is_adding_answers(course: Course) -> bool:
    """Whether a job that brings answers into the course is waiting or running."""
    kinds = [name for name, kind in KINDS.items() if kind.adds_answers]
    return course.jobs.filter(kind__in=kinds, state__in=(State.QUEUED, State.RUNNING)).exists()
