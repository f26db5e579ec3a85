"""Deciding a launch's role in a course, and what an assistant may see there."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.core.errors import Refused
from essaygrade.courses.models import Course, Role
from lti.lms import vendors
from lti.lms.staff import Enrolled
from lti.models import CourseLink, Identity
from lti.protocol.oidc import CLAIM, claim, is_link_request
from lti.protocol.roles import STAFF, course_role, outranks
from lti.roster.limits import read_sights, store_limits
from lti.roster.standings import ask_for_sync, confirm, has_appointment
from lti.roster.sync import Reading, fetch_roster, read_staff, store_reading

# For this long, an old roster may stand in for one that cannot be read.
_ROSTER_LIFETIME = timedelta(days=7)
_ROSTER_UNREAD = gettext_noop(
    "The course's roster could not be read, so for now you can grade but not manage. Open "
    "essaygrade again; if this stays, ask its administrator to run the connection check."
)
_NO_ROSTER = gettext_noop(
    "Moodle does not tell essaygrade whether you may edit this course, so you can grade but not "
    "manage. If you are its teacher, ask essaygrade's administrator to make you an instructor."
)
_LIMITED = gettext_noop(
    "The LMS limits you to your own sections, so you can grade their work. A teacher of the whole "
    "course pulls it and releases the marks."
)


def admit(link: CourseLink, identity: Identity, claims: dict[str, Any]) -> tuple[Role | None, str]:
    """Set the user's role anew, so also downgrade or revoke. Returns it, and any warning."""
    role = course_role(map(str, claims[f"{CLAIM}roles"]))
    dialect = vendors.dialect_of(link.platform)
    if role in STAFF:
        CourseLink.objects.filter(pk=link.pk).update(sync_asked_at=timezone.now())
    if role == Role.ASSISTANT or (role == Role.INSTRUCTOR and dialect.doubts_instructor(claims)):
        launcher = Enrolled(identity.subject, role, custom=claim(claims, "custom"))
        return _admit_by_asking(link, identity, launcher)
    # Moodle lets only those who may edit the course choose a link, and says so nowhere else.
    is_proven = dialect.lists_assistants_as_learners and is_link_request(claims)
    with transaction.atomic():
        confirm(link.course, identity.user, role, is_appointed=is_proven)
        _attach(link, identity)
    if role == Role.INSTRUCTOR:
        ask_for_sync(link)
    return role, ""


def _admit_by_asking(
    link: CourseLink, identity: Identity, launcher: Enrolled
) -> tuple[Role | None, str]:
    began_at, roster = timezone.now(), []
    with suppress(Refused):
        roster = fetch_roster(link, retries=False)
    reading = read_staff(link, roster, began_at, launcher, retries=False)
    role, warning, is_in_doubt = launcher.role, "", False
    if launcher.subject in reading.roles:
        if outranks(role, listed := reading.roles[launcher.subject]):
            role = listed
    elif role == Role.INSTRUCTOR:
        role = _role_in_doubt(link, identity, reading)
        is_in_doubt = not roster and vendors.dialect_of(link.platform).lists_assistants_as_learners
    if (launcher.role, role) == (Role.INSTRUCTOR, Role.ASSISTANT):
        warning = _warning(link, reading, is_in_doubt=is_in_doubt)
    sights = read_sights(reading.staff, [launcher.subject] if role == Role.ASSISTANT else [])
    with transaction.atomic():
        Course.objects.select_for_update().get(pk=link.course_id)
        confirm(link.course, identity.user, role, is_in_doubt=is_in_doubt)
        store_reading(link, reading)
        store_limits(reading.staff, sights)
        _attach(link, identity)
    # The other graders' limits and accounts are left to a job.
    if role == Role.INSTRUCTOR and link.course.memberships.filter(role__in=STAFF).count() > 1:
        ask_for_sync(link)
    return role, warning


def _role_in_doubt(link: CourseLink, identity: Identity, reading: Reading) -> Role:
    """For someone launched as an instructor, of whom the LMS says nothing sure."""
    if not vendors.dialect_of(link.platform).lists_assistants_as_learners:
        return Role.ASSISTANT
    if roster := reading.staff.roster:
        # Only managers and administrators get into a course without being enrolled.
        return Role.ASSISTANT if identity.subject in roster else Role.INSTRUCTOR
    read_at = link.roster_read_at
    was_listed = link.course.people.filter(subject=identity.subject, role=Role.INSTRUCTOR).exists()
    if was_listed and read_at and read_at > timezone.now() - _ROSTER_LIFETIME:
        return Role.INSTRUCTOR
    return Role.INSTRUCTOR if has_appointment(link.course, identity.user) else Role.ASSISTANT


def _warning(link: CourseLink, reading: Reading, *, is_in_doubt: bool) -> str:
    if link.roster_url and not reading.staff.roster and is_in_doubt:
        return _(_ROSTER_UNREAD)
    if vendors.dialect_of(link.platform).lists_assistants_as_learners:
        return _(_NO_ROSTER) if is_in_doubt else ""
    return _(_LIMITED)


def _attach(link: CourseLink, identity: Identity) -> None:
    link.course.people.filter(subject=identity.subject).update(user=identity.user)
