"""Signing in by launch without disturbing the same person's other tabs."""

from collections.abc import Callable
from typing import Any

from django.contrib import auth
from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin

from essaygrade.courses.models import Course, User
from lti.models import Identity

_SESSION_KEY = "lti_accounts"


def sign_in(request: HttpRequest, user: User, course: Course) -> None:
    """Sign the user in for this course.

    Someone who is signed in already skips Django's login, which would replace the CSRF token that
    the forms in another tab hold.
    """
    if _is_same_person(request.user.pk, user):
        request.session.cycle_key()
    else:
        auth.login(request, user)
    request.session[_SESSION_KEY] = request.session.get(_SESSION_KEY, {}) | {
        str(course.pk): user.pk
    }


def _is_same_person(signed_in: int | None, user: User) -> bool:
    identity = Identity.objects.select_related("deployment").get(user=user)
    return Identity.objects.filter(
        user=signed_in,
        subject=identity.subject,
        deployment__platform=identity.deployment.platform_id,
    ).exists()


class CourseAccountMiddleware(MiddlewareMixin):
    """Switches a request to the account that launched its course.

    A person has an account for each deployment, and two open courses can be in two of them.
    """

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, route: dict[str, Any]
    ) -> None:
        if "course_id" not in route or not request.user.is_authenticated:
            return
        user_id = request.session.get(_SESSION_KEY, {}).get(str(route["course_id"]))
        if user_id not in (None, request.user.pk):
            request.user = User.objects.filter(pk=user_id, is_active=True).first() or request.user
