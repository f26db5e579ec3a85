"""LTI's roles as ours."""

from collections.abc import Iterable

from essaygrade.courses.models import Role

STAFF = (Role.INSTRUCTOR, Role.ASSISTANT)

_IN_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_RANKS: list[str | None] = [None, Role.STUDENT, Role.ASSISTANT, Role.INSTRUCTOR]


def course_role(roles: Iterable[str]) -> Role | None:
    """Our role for these LTI roles, if any.

    Only roles in the course count: an institution's instructor may be a student here.
    """
    # LTI still allows a course role's bare name.
    held = {role if ":" in role else f"{_IN_COURSE}#{role}" for role in roles}
    # Platforms send an assistant's sub-role beside Instructor, so it must be looked for first.
    if any(role.startswith(_IN_COURSE) and "#TeachingAssistant" in role for role in held):
        return Role.ASSISTANT
    if f"{_IN_COURSE}#Instructor" in held:
        return Role.INSTRUCTOR
    return Role.STUDENT if f"{_IN_COURSE}#Learner" in held else None


def outranks(one: str | None, other: str | None) -> bool:
    return _RANKS.index(one or None) > _RANKS.index(other or None)
