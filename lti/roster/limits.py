"""Copying from the LMS whose work each assistant may see."""

from collections.abc import Collection
from contextlib import suppress

from django.utils import timezone

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership, Person, Role
from essaygrade.grading.api import set_limit
from essaygrade.grading.models import Reach
from lti.lms.staff import Sight, Staff
from lti.models import Identity, Source, Standing
from lti.protocol.errors import LmsError, NotConnected
from lti.roster.standings import LIFETIME

Sights = dict[str, dict[int | None, Sight]]
"""By subject, and then by assessment or None for the course. What went unanswered is left out."""


def read_sights(staff: Staff, subjects: Collection[str]) -> Sights:
    sights: Sights = {subject: {} for subject in subjects}
    sources = _sources(staff)
    # An LMS that is down is not asked again for each person and activity.
    with suppress(Refused):
        for subject, seen in sights.items():
            seen[None] = staff.sight(subject, None)
            for source in sources:
                try:
                    seen[source.assessment_id] = staff.sight(subject, source)
                except NotConnected:
                    raise
                except LmsError:
                    # It has been deleted, or a permission is lacking.
                    seen[source.assessment_id] = Sight(Reach.UNKNOWN)
    return sights


def store_limits(staff: Staff, sights: Sights) -> None:
    """Store what was read, and close to every assistant whatever has not been read for them.

    Call it with the course locked, in the transaction that changes the roles.
    """
    course = staff.link.course
    assistants = course.memberships.filter(role=Role.ASSISTANT)
    identities = Identity.objects.filter(user__in=assistants.values("user"))
    subjects = dict(identities.values_list("user", "subject"))
    people = list(course.people.all()) if subjects else []
    assessments = [source.assessment for source in _sources(staff)]
    for grader in assistants.filter(user__in=subjects):
        seen = sights.get(subjects[grader.user_id])
        if seen and seen[None].reach == Reach.UNKNOWN:
            _store_unknown(grader)
        else:
            _store(grader, assessments, seen or {}, people)
        if seen is not None:
            _note_reading(grader, {None, *(one.pk for one in assessments)} - set(seen))


def _sources(staff: Staff) -> list[Source]:
    sources = Source.objects.filter(course=staff.link.course).select_related("assessment")
    return list(sources.order_by("pk")) if staff.limits_activities else []


def _store_unknown(grader: Membership) -> None:
    """The LMS cannot say. What it once closed stays closed, even if an instructor allows all."""
    grader.limits.exclude(assessment=None).filter(
        reach__in=(Reach.EVERYONE, Reach.UNKNOWN)
    ).delete()
    set_limit(grader, None, Reach.UNKNOWN)


def _store(
    grader: Membership,
    assessments: list[Assessment],
    seen: dict[int | None, Sight],
    people: list[Person],
) -> None:
    stored = {one.assessment_id: one for one in grader.limits.all()}
    # Then the course's limit is the instructor's to decide, and holds for a new activity too.
    is_unsaid = not seen and (
        None not in stored or stored[None].reach in (Reach.UNKNOWN, Reach.ALLOWED)
    )
    for assessment in [None] if is_unsaid else [None, *assessments]:
        key = assessment.pk if assessment else None
        sight, earlier = seen.get(key), stored.get(key)
        is_limited = earlier is not None and earlier.reach == Reach.SOME
        if sight is None:
            if earlier is None:
                set_limit(grader, assessment, Reach.UNKNOWN)
        elif sight.subjects is not None and sight.reach != Reach.UNKNOWN:
            seen_people = [one for one in people if one.subject in sight.subjects]
            set_limit(grader, assessment, sight.reach, seen_people)
        elif not is_limited:
            set_limit(grader, assessment, sight.reach)


def _note_reading(grader: Membership, unanswered: set[int | None]) -> None:
    """A short failure changes nothing, but "everyone" does not outlast a long one."""
    standing, now = Standing.objects.filter(member=grader), timezone.now()
    if not unanswered:
        standing.update(limits_read_at=now)
    elif not standing.filter(limits_read_at__gt=now - LIFETIME).exists():
        for limit in grader.limits.filter(reach=Reach.EVERYONE):
            if limit.assessment_id in unanswered:
                set_limit(grader, limit.assessment, Reach.UNKNOWN)
