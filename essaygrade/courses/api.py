"""Creating accounts and courses, and deciding who belongs to them."""

from collections.abc import Mapping

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from essaygrade.courses.models import Course, Membership, Role, User


class Refused(Exception):
    """A request that cannot be carried out. Its message is written for the user."""

    status = 422
    headers: Mapping[str, str] = {}


def create_local_user(
    username: str,
    password: str,
    display_name: str = "",
    *,
    is_administrator: bool = False,
    is_researcher: bool = False,
) -> User:
    user = User(
        username=username,
        display_name=display_name,
        is_staff=is_administrator,
        is_researcher=is_researcher,
    )
    user.set_password(password)
    try:
        user.full_clean()
        validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    user.save()
    return user


@transaction.atomic
def create_course(title: str, instructor: User | None = None) -> Course:
    course = Course.objects.create(title=title[:255])
    if instructor:
        set_role(course, instructor, Role.INSTRUCTOR)
    return course


def set_role(course: Course, user: User, role: Role | None) -> None:
    """Give, change or, with None, revoke a membership. It holds from the user's next request."""
    if role is None:
        Membership.objects.filter(course=course, user=user).delete()
    else:
        Membership.objects.update_or_create(course=course, user=user, defaults={"role": role})
