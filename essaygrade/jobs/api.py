"""Asking for work and seeing how it stands."""

from collections.abc import Iterable
from functools import partial

from django.db import transaction
from django.db.models import Max

from essaygrade.courses.models import Course
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import announce

# `lti` runs these jobs, and pages below it show their progress. The subject is an assessment.
PULL_JOB = "pull"


@transaction.atomic
def enqueue(course: Course, kind: str, subject_id: int) -> Job:
    """Queue work, unless the same is already waiting. It starts when the transaction commits."""
    work = {"course": course, "kind": kind, "subject_id": subject_id}
    # The lock keeps a worker from starting the waiting job on data that is not yet committed.
    newest = Job.objects.select_for_update().filter(**work).order_by("pk").last()
    job = newest if newest and newest.state == State.QUEUED else Job.objects.create(**work)
    transaction.on_commit(partial(announce, job))
    return job


def latest_jobs(kind: str, subject_ids: Iterable[int]) -> dict[int, Job]:
    jobs = Job.objects.filter(kind=kind, subject_id__in=subject_ids)
    newest = jobs.values("subject_id").annotate(newest=Max("pk")).values("newest")
    return {job.subject_id: job for job in Job.objects.filter(pk__in=newest)}
