"""Reading a course's roster, and holding its memberships to what the LMS says."""

from dataclasses import dataclass, replace
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.courses.models import Course, Membership, Role
from essaygrade.courses.roster import replace_roster
from essaygrade.jobs.tasks import Run
from lti.lms import vendors
from lti.lms.staff import Enrolled, Staff
from lti.models import CourseLink, Identity
from lti.protocol.errors import LmsError
from lti.protocol.memberships import read_members
from lti.protocol.replies import RosterMember, needed
from lti.protocol.roles import STAFF, course_role
from lti.roster.limits import read_sights, store_limits
from lti.roster.standings import confirmed_since, hold


@dataclass(frozen=True)
class Reading:
    """What the LMS said of a course's members at one time."""

    began_at: datetime
    staff: Staff
    roles: dict[str, Role | None]
    """Of the course's staff and the launcher, where the LMS is sure."""


def sync_job(run: Run) -> None:
    run.forget_earlier_jobs()
    link, began_at = CourseLink.objects.get(pk=run.job.subject_id), timezone.now()
    # Without a roster service, Moodle's web services can still tell of the staff.
    _sync(link, fetch_roster(link) if link.roster_url else [], began_at, retries=True)


def sync_roster(link: CourseLink, *, retries: bool = True) -> None:
    """Bring the roster, the roles and the assistants' limits up to date."""
    began_at = timezone.now()
    _sync(link, fetch_roster(link, retries=retries), began_at, retries=retries)


def fetch_roster(link: CourseLink, *, retries: bool = True) -> list[Enrolled]:
    dialect = vendors.dialect_of(link.platform)

    def member(listed: RosterMember) -> Enrolled:
        is_active = listed.status == "Active"
        return Enrolled(
            listed.user_id,
            course_role(needed(listed.roles, "members.roles")) if is_active else None,
            dialect.user_id(listed.user_id, listed.custom),
            listed.name,
            listed.email,
            listed.custom,
        )

    members = list(map(member, read_members(link, dialect.roster_query(link), retries=retries)))
    if not members:
        raise LmsError(_("The LMS gave an empty roster."))
    if any(len(one) > 255 for member in members for one in (member.subject, member.lms_id)):
        raise LmsError(_("The LMS's roster has an identifier that is longer than LTI allows."))
    return members


def read_staff(
    link: CourseLink,
    roster: list[Enrolled],
    began_at: datetime,
    launcher: Enrolled | None = None,
    *,
    retries: bool,
) -> Reading:
    staff = vendors.dialect_of(link.platform).staff(link, roster, launcher, retries=retries)
    subjects = {subject for subject, one in _members(link).items() if one.can_grade}
    subjects |= staff.listed_as_learners()
    if launcher:
        subjects.add(launcher.subject)
    return Reading(began_at, staff, staff.roles(subjects))


@transaction.atomic
def store_reading(link: CourseLink, reading: Reading) -> None:
    """Store the roster, and hold memberships to it.

    A reading downgrades and revokes; only a launch grants. Someone who was off the roster already,
    such as the LMS's administrator, keeps their launch's role until their standing lapses.
    """
    course, roster = Course.objects.select_for_update().get(pk=link.course_id), reading.staff.roster
    members, newer = _members(link), confirmed_since(course, reading.began_at)
    were_listed = set(course.people.exclude(role="").values_list("subject", flat=True))
    launcher = reading.staff.launcher
    shown = {subject: one.role for subject, one in roster.items()}
    shown |= {subject: role for subject, role in reading.roles.items() if role in STAFF}
    for subject, member in members.items():
        is_settled = member.pk in newer or (launcher and launcher.subject == subject)
        # Moodle lists an assistant as a learner, so without its web services that says nothing.
        is_unsure = subject in roster and subject not in reading.roles
        if is_settled or (is_unsure and member.role == Role.ASSISTANT):
            shown[subject] = Role(member.role)
        elif subject in reading.roles:
            shown[subject] = reading.roles[subject]
            hold(member, shown[subject])
        elif subject in shown or (roster and subject in were_listed):
            hold(member, shown.get(subject))
    if not roster:
        return
    replace_roster(course, [replace(one, role=shown[key]) for key, one in roster.items()])
    for person in course.people.filter(subject__in=members):
        if person.user_id != members[person.subject].user_id:
            person.user_id = members[person.subject].user_id
            person.save(update_fields=["user"])
    CourseLink.objects.filter(pk=link.pk).update(roster_read_at=reading.began_at)


def _sync(link: CourseLink, roster: list[Enrolled], began_at: datetime, *, retries: bool) -> None:
    reading = read_staff(link, roster, began_at, retries=retries)
    assistants = [
        subject
        for subject, one in _members(link).items()
        if one.can_grade
        and (role := reading.roles.get(subject, one.role)) in STAFF
        and Role.ASSISTANT in (role, one.role)
    ]
    sights = read_sights(reading.staff, assistants)
    with transaction.atomic():
        store_reading(link, reading)
        store_limits(reading.staff, sights)


def _members(link: CourseLink) -> dict[str, Membership]:
    """The course's memberships by subject, whichever deployment made their accounts."""
    members = {one.user_id: one for one in link.course.memberships.select_related("user")}
    identities = Identity.objects.filter(user__in=members).values_list("subject", "user")
    return {subject: members[user] for subject, user in identities}
