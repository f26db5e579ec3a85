"""Turning a verified launch into an account, a course and a role."""

import uuid
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from pylti1p3.exception import LtiException

from essaygrade.courses.api import create_course
from essaygrade.courses.models import Course, Role, User
from lti.launch.admission import admit
from lti.lms import vendors
from lti.models import CourseLink, Deployment, Identity, Platform, Vendor
from lti.protocol.oidc import CLAIM, claim, is_link_request
from lti.protocol.services import GRADE_SCOPES

_LONGEST_ID = 255
_ROSTER_CLAIM = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_GRADES_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"


@dataclass(frozen=True)
class Arrival:
    user: User
    course: Course
    role: Role | None
    warning: str


def provision_from_launch(deployment: Deployment, claims: dict[str, Any]) -> list[Arrival]:
    """The launch's course with its user and role, made or updated as needed.

    Version 0.1.0 made a course for each deployment. If several hold work, there is one for each.
    """
    if not claim(claims, "context").get("id"):
        raise LtiException(_("it does not come from a course"))
    if not isinstance(claims.get(f"{CLAIM}roles"), list):
        raise LtiException(_("its roles are malformed"))
    lms_id = vendors.dialect_of(deployment.platform).user_id(claims["sub"], claim(claims, "custom"))
    identifiers = claims["sub"], claim(claims, "context")["id"], lms_id
    if any(len(str(one)) > _LONGEST_ID for one in identifiers):
        raise LtiException(_("an identifier in it is longer than LTI allows"))
    with transaction.atomic():
        # Two first launches at once must not make two courses.
        Platform.objects.select_for_update(no_key=True).get(pk=deployment.platform_id)
        _learn_vendor(deployment, claims)
        found = [(one, _identity(deployment, one, claims)) for one in _links(deployment, claims)]
    return [
        Arrival(identity.user, link.course, *admit(link, identity, claims))
        for link, identity in found
    ]


def _learn_vendor(deployment: Deployment, claims: dict[str, Any]) -> None:
    platform, family = (
        deployment.platform,
        claim(claims, "tool_platform").get("product_family_code"),
    )
    if not platform.vendor and family in Vendor.values:
        platform.vendor = str(family)
        platform.save(update_fields=["vendor"])


def _scope(deployment: Deployment) -> Q:
    """The courses and accounts among which the launch's identifiers mean the same."""
    if vendors.dialect_of(deployment.platform).ids_span_deployments:
        return Q(deployment__platform=deployment.platform)
    return Q(deployment=deployment)


def _identity(deployment: Deployment, link: CourseLink, claims: dict[str, Any]) -> Identity:
    """Of several accounts that version 0.1.0 made, the one that has worked in this course."""
    known = list(Identity.objects.filter(_scope(deployment), subject=claims["sub"]).order_by("pk"))
    members = link.course.memberships.filter(user__in=[one.user_id for one in known])
    inside = set(members.values_list("user", flat=True))
    if known:
        identity = max(
            known, key=lambda one: (one.user_id in inside, one.deployment_id == link.deployment_id)
        )
    else:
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


def _links(deployment: Deployment, claims: dict[str, Any]) -> list[CourseLink]:
    """A copy of a course has a context ID of its own, and so starts empty."""
    context = claim(claims, "context")
    known = CourseLink.objects.filter(_scope(deployment), context_id=context["id"]).order_by("pk")
    links = list(known)
    if len(links) > 1:
        links = [one for one in links if one.course.assessments.exists()] or links[:1]
    if not links:
        course = create_course(str(context.get("title") or context.get("label") or _("LMS course")))
        links = [
            CourseLink.objects.create(
                deployment=deployment, context_id=context["id"], course=course
            )
        ]
    for link in links:
        _note_services(link, deployment.platform, claims)
    return links


def _note_services(link: CourseLink, platform: Platform, claims: dict[str, Any]) -> None:
    roster_url = line_items_url = ""
    if platform.token_url:
        grades = claim(claims, _GRADES_CLAIM)
        roster_url = str(claim(claims, _ROSTER_CLAIM).get("context_memberships_url") or "")
        if all(scope in (grades.get("scope") or ()) for scope in GRADE_SCOPES):
            line_items_url = str(grades.get("lineitems") or "")
    if is_link_request(claims):
        # It need not name the services.
        roster_url = roster_url or link.roster_url
        line_items_url = line_items_url or link.line_items_url
    link.roster_url, link.line_items_url = roster_url, line_items_url
    link.launched_at = timezone.now()
    link.save(update_fields=["roster_url", "line_items_url", "launched_at"])
