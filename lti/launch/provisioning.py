"""Turning a verified launch into an account, a course and a role."""

import uuid
from collections.abc import Callable
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pylti1p3.exception import LtiException

from essaygrade.core.errors import Refused
from essaygrade.courses.api import create_course, set_role
from essaygrade.courses.models import Course, Role, User
from essaygrade.courses.roster import Member
from essaygrade.jobs.api import enqueue
from lti.job_kinds import ROSTER_JOB
from lti.lms import vendors
from lti.models import CourseLink, Deployment, Identity, Vendor
from lti.protocol.oidc import CLAIM, claim
from lti.protocol.roles import course_role
from lti.protocol.services import GRADE_SCOPES
from lti.roster.sync import fetch_roster, store_roster

_LONGEST_ID = 255
_ROSTER_CLAIM = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_GRADES_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_ROLE_UNKNOWN = gettext_noop(
    "The course's roster could not be read, so for now you can grade but not manage. Open "
    "essaygrade again; if this stays, ask its administrator to run the connection check."
)


def provision_from_launch(
    deployment: Deployment, claims: dict[str, Any], warn: Callable[[str], None] | None = None
) -> tuple[User, Course, Role | None]:
    """The launch's user, course and role, made or updated as needed.

    The launch decides the role anew each time, so it also downgrades and revokes.
    """
    roles = claims[f"{CLAIM}roles"]
    if not claim(claims, "context").get("id"):
        raise LtiException(_("it does not come from a course"))
    if not isinstance(roles, list):
        raise LtiException(_("its roles are malformed"))
    lms_id = vendors.dialect_of(deployment.platform).user_id(claims["sub"], claim(claims, "custom"))
    identifiers = claims["sub"], claim(claims, "context")["id"], lms_id
    if any(len(str(one)) > _LONGEST_ID for one in identifiers):
        raise LtiException(_("an identifier in it is longer than LTI allows"))
    with transaction.atomic():
        # Two first launches at once must not make two courses.
        Deployment.objects.select_for_update().get(pk=deployment.pk)
        _learn_vendor(deployment, claims)
        identity, link = _identity(deployment, claims), _link(deployment, claims)
    user, course = identity.user, link.course
    role, roster = course_role(map(str, roles)), None
    reads_roster = role == Role.INSTRUCTOR and link.roster_url
    if reads_roster and vendors.dialect_of(link.platform).lists_assistants_as_learners:
        role, roster = _instructor_or_assistant(link, identity)
        if warn and not roster and role == Role.ASSISTANT:
            warn(_(_ROLE_UNKNOWN))
    elif reads_roster:
        enqueue(course, ROSTER_JOB, link.pk)
    with transaction.atomic():
        set_role(course, user, role)
        course.people.filter(subject=identity.subject).update(user=user)
        if roster:
            store_roster(link, roster)
    return user, course, role


def _instructor_or_assistant(link: CourseLink, identity: Identity) -> tuple[Role, list[Member]]:
    """If the roster cannot say, only someone already known as an instructor is one."""
    try:
        roster = fetch_roster(link, retries=False)
    except Refused:
        known = link.course.people.filter(subject=identity.subject, role=Role.INSTRUCTOR)
        return (Role.INSTRUCTOR if known.exists() else Role.ASSISTANT), []
    listed = {one.subject: one.role for one in roster}.get(identity.subject, Role.INSTRUCTOR)
    return (Role.INSTRUCTOR if listed == Role.INSTRUCTOR else Role.ASSISTANT), roster


def _learn_vendor(deployment: Deployment, claims: dict[str, Any]) -> None:
    platform, family = (
        deployment.platform,
        claim(claims, "tool_platform").get("product_family_code"),
    )
    if not platform.vendor and family in Vendor.values:
        platform.vendor = str(family)
        platform.save(update_fields=["vendor"])


def _identity(deployment: Deployment, claims: dict[str, Any]) -> Identity:
    identity = deployment.identities.filter(subject=claims["sub"]).first()
    if identity is None:
        user = User.objects.create(
            username=f"lti:{uuid.uuid4().hex}", password=make_password(None), is_local=False
        )
        identity = Identity(deployment=deployment, subject=claims["sub"], user=user)
    dialect = vendors.dialect_of(deployment.platform)
    identity.lms_id = dialect.user_id(claims["sub"], claim(claims, "custom"))
    identity.save()
    identity.user.display_name = str(claims.get("name") or _("LMS user"))
    identity.user.save(update_fields=["display_name"])
    return identity


def _link(deployment: Deployment, claims: dict[str, Any]) -> CourseLink:
    """A copy of a course has a context ID of its own, and so starts empty."""
    context = claim(claims, "context")
    link = deployment.course_links.filter(context_id=context["id"]).first()
    if link is None:
        course = create_course(str(context.get("title") or context.get("label") or _("LMS course")))
        link = CourseLink(deployment=deployment, context_id=context["id"], course=course)
    link.roster_url = link.line_items_url = ""
    if deployment.platform.token_url:
        grades = claim(claims, _GRADES_CLAIM)
        link.roster_url = str(claim(claims, _ROSTER_CLAIM).get("context_memberships_url") or "")
        if all(scope in (grades.get("scope") or ()) for scope in GRADE_SCOPES):
            link.line_items_url = str(grades.get("lineitems") or "")
    link.launched_at = timezone.now()
    link.save()
    return link
