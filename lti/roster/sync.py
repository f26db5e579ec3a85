"""Reading a course's roster by Names and Roles, and holding memberships to it."""

from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.courses.api import set_role
from essaygrade.courses.models import Role
from essaygrade.courses.roster import Member, replace_roster
from essaygrade.jobs.tasks import Run
from lti.lms import vendors
from lti.models import CourseLink
from lti.protocol.errors import LmsError, NotConnected
from lti.protocol.replies import RosterMember, RosterPage, needed, parse
from lti.protocol.roles import course_role, outranks
from lti.protocol.services import ROSTER_SCOPES, Service, extended

_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


def sync_job(run: Run) -> None:
    sync_roster(CourseLink.objects.get(pk=run.job.subject_id))


def sync_roster(link: CourseLink, *, retries: bool = True) -> None:
    store_roster(link, fetch_roster(link, retries=retries))


def fetch_roster(link: CourseLink, *, retries: bool = True) -> list[Member]:
    if not link.roster_url:
        raise NotConnected(
            _(
                "The LMS does not share this course's roster. Its administrator must turn on "
                "Names and Role Provisioning for essaygrade; then open essaygrade from the course "
                "again."
            )
        )
    dialect = vendors.dialect_of(link.platform)
    service = Service(link.platform, link.roster_url, ROSTER_SCOPES, retries=retries)
    first = extended(link.roster_url, **dialect.roster_query(link))

    def member(listed: RosterMember) -> Member:
        is_active = listed.status == "Active"
        custom = listed.message[0].custom if listed.message else None
        return Member(
            listed.user_id,
            course_role(needed(listed.roles, "members.roles")) if is_active else None,
            dialect.user_id(listed.user_id, custom or {}),
            listed.name,
            listed.email,
        )

    pages = (parse(RosterPage, page) for page in service.pages(first, _MEDIA_TYPE))
    members = [member(listed) for page in pages for listed in page.members]
    if not members:
        raise LmsError(_("The LMS gave an empty roster."))
    if any(len(one) > 255 for member in members for one in (member.subject, member.lms_id)):
        raise LmsError(_("The LMS's roster has an identifier that is longer than LTI allows."))
    return members


@transaction.atomic
def store_roster(link: CourseLink, members: list[Member]) -> None:
    """Store the roster, and hold memberships to it.

    A roster downgrades and revokes; only a launch grants. Someone who was off it already, such as
    the LMS's administrator, keeps their launch's role.
    """
    course = link.course
    roles = dict(course.memberships.values_list("user", "role"))
    users = {
        one.subject: one.user
        for one in link.deployment.identities.filter(user__in=roles).select_related("user")
    }
    if vendors.dialect_of(link.platform).lists_assistants_as_learners:
        staff = {subject for subject in users if outranks(roles[users[subject].pk], Role.STUDENT)}
        members = [
            replace(one, role=Role.ASSISTANT)
            if one.subject in staff and one.role == Role.STUDENT
            else one
            for one in members
        ]
    listed = {*course.people.exclude(role="").values_list("subject", flat=True)}
    listed |= {member.subject for member in members}
    replace_roster(course, members)
    for person in course.people.filter(subject__in=users):
        user = users[person.subject]
        if person.user_id != user.pk:
            person.user = user
            person.save(update_fields=["user"])
        if person.subject in listed and outranks(roles[user.pk], person.role):
            set_role(course, user, Role(person.role) if person.role else None)
