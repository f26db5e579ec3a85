"""Creating accounts and courses, and deciding who belongs to them."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.models import Course, Event, Membership, Role, User

_GRADING: dict[str | None, Event] = {
    Role.INSTRUCTOR: Event.MADE_INSTRUCTOR,
    Role.ASSISTANT: Event.MADE_ASSISTANT,
}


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
    if is_administrator:
        log.record(Event.MADE_ADMINISTRATOR, None, None, account=user.pk)
    if is_researcher:
        log.record(Event.RESEARCHER_APPOINTED, None, None, account=user.pk)
    return user


@transaction.atomic
def create_course(title: str, instructor: User | None = None) -> Course:
    course = Course.objects.create(title=title[:255])
    if instructor:
        course.memberships.create(user=instructor, role=Role.INSTRUCTOR)
    return course


def set_role(course: Course, user: User, role: Role | None, actor: User | None = None) -> None:
    """Give, change or, with None, revoke a membership. It holds from the user's next request."""
    membership = Membership.objects.filter(course=course, user=user)
    earlier = membership.values_list("role", flat=True).first()
    if role is None:
        membership.delete()
    else:
        Membership.objects.update_or_create(course=course, user=user, defaults={"role": role})
    # Students come and go unlogged, since the log outlives their erasure.
    if role != earlier and (role in _GRADING or earlier in _GRADING):
        log.record(_GRADING.get(role, Event.GRADER_REMOVED), actor, course, account=user.pk)
