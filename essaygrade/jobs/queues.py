"""Which job runs next, and claiming it. The broker only says when to look."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Count, F, Max, Q, QuerySet
from django.utils import timezone

from essaygrade.jobs.kinds import KINDS, Queue, low_priority_kinds
from essaygrade.jobs.models import Job, State

CLAIM = timedelta(seconds=settings.JOB_CLAIM_SECONDS)


def jobs_in(queue: Queue) -> QuerySet[Job]:
    # By exclusion, so that a job of an unknown kind is taken and fails, rather than waits for ever.
    if queue == Queue.MODEL:
        return Job.objects.exclude(
            kind__in=[name for name, it in KINDS.items() if it.queue != queue]
        )
    return Job.objects.filter(kind__in=[name for name, it in KINDS.items() if it.queue == queue])


def waiting_in_turn(queue: Queue) -> Iterator[Job]:
    """The queue's waiting jobs, in the order in which to run them.

    Courses take turns, so that one with fifty questions does not hold up one with a single.
    """
    waiting = list(jobs_in(queue).filter(state=State.QUEUED).order_by("pk"))
    of_these = Q(course__in={job.course_id for job in waiting}) | Q(course=None)
    served = jobs_in(queue).filter(of_these, started_at__isnull=False).values_list("course")
    turns = served.annotate(runs=Count("pk", filter=Q(state=State.RUNNING)), last=Max("started_at"))
    order = {course: (running, last.timestamp()) for course, running, last in turns}

    def place(job: Job) -> tuple[bool, tuple[int, float], float]:
        is_low_priority = job.kind in low_priority_kinds()
        # A low-priority job that has paused goes behind the rest of its course's.
        last_turn = job.started_at.timestamp() if is_low_priority and job.started_at else 0
        return is_low_priority, order.get(job.course_id, (0, 0)), last_turn

    yield from sorted(waiting, key=place)


def is_free(job: Job) -> bool:
    """Whether nothing is running that it must not overlap."""
    return not Job.objects.filter(state=State.RUNNING, lane=_lane(job)).exists()


def claim(job: Job) -> bool:
    """Take a waiting job. False if another worker has it, or has a job that it must not overlap."""
    now = timezone.now()
    try:
        with transaction.atomic():
            is_ours = Job.objects.filter(pk=job.pk, state=State.QUEUED).update(
                state=State.RUNNING,
                lane=_lane(job),
                attempts=F("attempts") + 1,
                started_at=now,
                claimed_until=now + CLAIM,
            )
            if is_ours:
                job.refresh_from_db()
    except IntegrityError:
        return False
    return bool(is_ours)


def _lane(job: Job) -> str:
    # A pull, a preview and a release each rely on what the one before left.
    return f"lms {job.course_id}" if job.queue == Queue.LMS else f"{job.kind} {job.subject_id}"
