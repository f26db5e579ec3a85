"""Deleting courses that have been idle for the site's retention period, after a warning."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.models import Answer
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Course, Event, Retention, User
from essaygrade.grading.models import Action, Delivery
from essaygrade.jobs.api import enqueue, enqueue_due
from essaygrade.jobs.tasks import Run
from essaygrade.privacy.deleting import delete_course
from essaygrade.privacy.disk_and_caches import lock_course
from essaygrade.privacy.job_kinds import RETENTION_JOB
from essaygrade.privacy.retention_notices import tell_of_coming_deletion, tell_of_deletion

LEAST_MONTHS, MOST_MONTHS = 3, 240
WARNING = timedelta(days=60)
_MONTH = timedelta(days=365.25 / 12)
_LONGEST_PAUSE = timedelta(days=7)
_SITE, _SECONDS_BETWEEN = 0, 60 * 60


def retention_months() -> int | None:
    return Retention.objects.values_list("months", flat=True).first()


@transaction.atomic
def set_retention(actor: User | None, months: int | None) -> None:
    """Set the retention period.

    None keeps courses for ever. After a change, every warning starts again.
    """
    if months is not None and not LEAST_MONTHS <= months <= MOST_MONTHS:
        raise Refused(
            _("The period can be from %(least)s to %(most)s months.")
            % {"least": LEAST_MONTHS, "most": MOST_MONTHS}
        )
    if months == retention_months():
        return
    Retention.objects.all().delete()
    Course.objects.exclude(expires_at=None).update(expires_at=None)
    if months is None:
        log.record(Event.RETENTION_OFF, actor, None)
    else:
        Retention.objects.create(pk=1, months=months, checked_at=timezone.now())
        log.record(Event.RETENTION_SET, actor, None, months=months)
        enqueue(None, RETENTION_JOB, _SITE)


@transaction.atomic
def keep_course(actor: User | None, course: Course) -> None:
    Course.objects.filter(pk=course.pk).update(kept_at=timezone.now(), expires_at=None)
    log.record(Event.COURSE_KEPT, actor, course)


def last_activity(course: Course) -> datetime:
    """When the course last had an upload, a pulled answer, grading or a release.

    Looking at it does not count.
    """
    inside = {"question__assessment__course": course}
    latest = (
        Answer.objects.filter(**inside).aggregate(at=Max("created_at")),
        Action.objects.filter(**inside).aggregate(at=Max("at")),
        Delivery.objects.filter(student__course=course).aggregate(at=Max("delivered_at")),
    )
    moments = [course.created_at, course.kept_at, *(one["at"] for one in latest)]
    return max(filter(None, moments))


def deletion_date(course: Course, months: int) -> datetime:
    """When the course will be deleted if it stays idle, and never before a whole warning."""
    due, soonest = last_activity(course) + months * _MONTH, timezone.now() + WARNING
    if course.expires_at and due <= course.expires_at:
        return course.expires_at
    return max(due, soonest)


def watch_retention() -> None:
    if Retention.objects.exists():
        enqueue_due(RETENTION_JOB, [_SITE], _SECONDS_BETWEEN)


def apply_retention(run: Run) -> None:
    run.forget_earlier_jobs()
    with transaction.atomic():
        now = timezone.now()
        # Nobody saw the warnings of a site that was down, or was restored from an old backup.
        if Retention.objects.filter(checked_at__lt=now - _LONGEST_PAUSE).exists():
            Course.objects.exclude(expires_at=None).update(expires_at=None)
        Retention.objects.update(checked_at=now)
    numbers = list(Course.objects.values_list("pk", flat=True))
    for done, pk in enumerate(numbers):
        run.report(_("Applying the retention period"), 100 * done / len(numbers))
        # A course that is busy with its LMS waits for the next round.
        with suppress(Refused):
            _apply_to(pk)


@transaction.atomic
def _apply_to(pk: int) -> None:
    policy = Retention.objects.select_for_update().first()
    course = Course.objects.select_for_update(no_key=True).filter(pk=pk).first()
    if policy is None or course is None:
        return
    if course.expires_at and course.expires_at <= timezone.now():
        lock_course(course)
    date = deletion_date(course, policy.months)
    if date <= timezone.now():
        tell_of_deletion(course)
        delete_course(None, course, Event.COURSE_EXPIRED)
        return
    expires_at = date if date <= timezone.now() + WARNING else None
    if expires_at != course.expires_at:
        Course.objects.filter(pk=pk).update(expires_at=expires_at)
        if expires_at:
            log.record(Event.COURSE_WARNED, None, course)
            tell_of_coming_deletion(course, expires_at)
