"""Deleting so that nothing comes back from a job, or lingers in a cache or the database's file."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Course, Event, LogEntry
from essaygrade.courses.personal_data import clear_caches
from essaygrade.jobs.kinds import Queue
from essaygrade.jobs.models import State
from essaygrade.jobs.queues import jobs_in

_ERASURES = (Event.STUDENT_ERASED, Event.COURSE_DELETED, Event.COURSE_EXPIRED)

_last_erasure: int | None = None


def lock_course(course: Course) -> None:
    """Keep every import, decision and research copy out until the transaction ends."""
    # In the order in which those take their locks.
    for rows in (
        Course.objects.filter(pk=course.pk),
        course.assessments.all(),
        Question.objects.filter(assessment__course=course),
    ):
        list(rows.select_for_update(of=["self"], no_key=True).order_by("pk").values_list("pk"))
    running = jobs_in(Queue.LMS).filter(state=State.RUNNING, claimed_until__gt=timezone.now())
    if running.filter(course=course).exists():
        raise Refused(
            _("The course is exchanging data with its LMS. Try again when that has ended.")
        )


@contextmanager
def overwriting() -> Iterator[None]:
    """A transaction whose deleted rows then leave SQLite's files and this process's caches."""
    with transaction.atomic():
        yield
        transaction.on_commit(_clear_up)


def compact_database() -> None:
    """Rewrite the database without the space that deleted rows left. Other work waits meanwhile."""
    _execute("VACUUM" if connection.vendor == "sqlite" else "VACUUM FULL")
    _empty_journal()


def watch_erasures() -> None:
    """Clear this worker's caches if another process has erased something."""
    global _last_erasure
    last = LogEntry.objects.filter(event__in=_ERASURES).aggregate(last=Max("pk"))["last"] or 0
    if _last_erasure not in (None, last):
        clear_caches()
    _last_erasure = last


def _clear_up() -> None:
    clear_caches()
    _empty_journal()


def _empty_journal() -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        _execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
