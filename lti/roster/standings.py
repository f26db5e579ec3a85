"""A grader's right to grade lasts only some hours after their own launch from that course.

A roster cannot prolong it, since it goes on listing people whose account has been suspended.
"""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from essaygrade.courses import log
from essaygrade.courses.api import set_role
from essaygrade.courses.models import Course, Event, Membership, Role, User
from essaygrade.grading.api import set_limit
from essaygrade.grading.models import Limit, Reach
from essaygrade.jobs.api import enqueue
from lti.job_kinds import ROSTER_JOB
from lti.models import CourseLink, Standing
from lti.protocol.roles import STAFF, outranks

LIFETIME = timedelta(hours=12)
_BETWEEN_SYNCS = timedelta(minutes=15)


def confirm(
    course: Course,
    user: User,
    role: Role | None,
    *,
    is_in_doubt: bool = False,
    is_appointed: bool = False,
) -> None:
    """Give the role that a launch has just confirmed."""
    _give(course, user, role)
    if role not in STAFF:
        Standing.objects.filter(member__course=course, member__user=user).delete()
        return
    values = {"confirmed_at": timezone.now(), "is_in_doubt": is_in_doubt}
    if is_appointed or role != Role.INSTRUCTOR:
        values["is_appointed"] = is_appointed
    Standing.objects.update_or_create(member=course.memberships.get(user=user), defaults=values)


def hold(member: Membership, listed: Role | None) -> None:
    """Lower the membership to the role that the LMS lists, if that is less."""
    standing = Standing.objects.filter(member=member.pk)
    if outranks(member.role, listed):
        _give(member.course, member.user, listed)
        standing.update(is_appointed=False)
    if member.can_grade and listed in STAFF:
        standing.update(is_in_doubt=False)
    elif member.can_grade:
        standing.delete()


def confirmed_since(course: Course, moment: datetime) -> set[int]:
    """The IDs of the memberships that a later launch has settled."""
    newer = Standing.objects.filter(member__course=course, confirmed_at__gt=moment)
    return set(newer.values_list("member", flat=True))


def has_appointment(course: Course, user: User) -> bool:
    return Standing.objects.filter(
        member__course=course, member__user=user, is_appointed=True
    ).exists()


@transaction.atomic
def appoint(actor: User, standing: Standing, *, is_appointed: bool) -> None:
    """Make an instructor of a teacher whom the LMS leaves in doubt, or an assistant again."""
    member, role = standing.member, Role.INSTRUCTOR if is_appointed else Role.ASSISTANT
    if is_appointed and member.role == role and not standing.is_appointed:
        log.record(Event.MADE_INSTRUCTOR, actor, member.course, account=member.user_id)
    _give(member.course, member.user, role, actor)
    standing.is_appointed = is_appointed
    standing.save(update_fields=["is_appointed"])


def is_lapsed(course_id: int, user_id: int) -> bool:
    """Whether the user grades in this LMS's course, and has not been confirmed lately.

    Asking also has the roster read from time to time, for as long as someone is grading.
    """
    graders = Membership.objects.filter(course=course_id, user=user_id, role__in=STAFF)
    found = graders.exclude(course__lms=None).values_list(
        "standing__confirmed_at", "course__lms__sync_asked_at"
    )
    now = timezone.now()
    for confirmed_at, asked_at in found:
        if asked_at is None or asked_at < now - _BETWEEN_SYNCS:
            _ask_if_due(course_id, now)
        return confirmed_at is None or confirmed_at < now - LIFETIME
    return False


def ask_for_sync(link: CourseLink) -> None:
    if link.roster_url or link.platform.has_api:
        enqueue(link.course, ROSTER_JOB, link.pk)


@transaction.atomic
def _give(course: Course, user: User, role: Role | None, actor: User | None = None) -> None:
    """An assistant sees nobody until the LMS has said whom, and no other role has a limit."""
    set_role(course, user, role, actor)
    limits = Limit.objects.filter(grader__course=course, grader__user=user)
    if role != Role.ASSISTANT:
        limits.delete()
    elif not limits.exists():
        set_limit(course.memberships.get(user=user), None, Reach.UNKNOWN)


def _ask_if_due(course_id: int, now: datetime) -> None:
    links = CourseLink.objects.filter(course=course_id)
    due = Q(sync_asked_at=None) | Q(sync_asked_at__lt=now - _BETWEEN_SYNCS)
    if links.filter(due).update(sync_asked_at=now):
        ask_for_sync(links.get())
