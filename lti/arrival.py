"""Turning a verified launch into an account, a course and a role."""

import uuid
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.hashers import make_password
from django.db import transaction
from pylti1p3.exception import LtiException

from essaygrade.courses.api import create_course, set_role
from essaygrade.courses.models import Course, Role, User
from lti.models import CourseLink, Deployment, Identity
from lti.protocol import CLAIM

_IN_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"


def course_role(roles: Iterable[str]) -> Role | None:
    """Only roles in the course count: an institution's instructor may be a student here."""
    # LTI still allows a course role's bare name.
    held = {role if ":" in role else f"{_IN_COURSE}#{role}" for role in roles}
    # Platforms send an assistant's sub-role beside Instructor, so it must be looked for first.
    if any(role.startswith(_IN_COURSE) and "#TeachingAssistant" in role for role in held):
        return Role.ASSISTANT
    if f"{_IN_COURSE}#Instructor" in held:
        return Role.INSTRUCTOR
    return Role.STUDENT if f"{_IN_COURSE}#Learner" in held else None


@transaction.atomic
def arrive(deployment: Deployment, claims: dict[str, Any]) -> tuple[User, Course, Role | None]:
    """The launch decides the role anew each time, so it also downgrades and revokes."""
    context = claims.get(f"{CLAIM}context")
    roles = claims[f"{CLAIM}roles"]
    if not isinstance(context, dict) or not context.get("id"):
        raise LtiException("it does not come from a course")
    if not isinstance(roles, list):
        raise LtiException("its roles are malformed")
    # Two first launches at once must not make two courses.
    Deployment.objects.select_for_update().get(pk=deployment.pk)
    user = _user(deployment, claims)
    course = _course(deployment, context)
    role = course_role(map(str, roles))
    set_role(course, user, role)
    return user, course, role


def _user(deployment: Deployment, claims: dict[str, Any]) -> User:
    identity = deployment.identities.filter(subject=claims["sub"]).first()
    if identity is None:
        user = User.objects.create(
            username=f"lti:{uuid.uuid4().hex}", password=make_password(None), is_local=False
        )
        identity = Identity.objects.create(deployment=deployment, subject=claims["sub"], user=user)
    identity.user.display_name = str(claims.get("name") or "LMS user")
    identity.user.save(update_fields=["display_name"])
    return identity.user


def _course(deployment: Deployment, context: dict[str, Any]) -> Course:
    link = deployment.course_links.filter(context_id=context["id"]).first()
    if link is None:
        course = create_course(str(context.get("title") or context.get("label") or "LMS course"))
        link = CourseLink.objects.create(
            deployment=deployment, context_id=context["id"], course=course
        )
    return link.course
