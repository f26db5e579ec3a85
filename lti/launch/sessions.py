"""Signing in by launch without disturbing the same person's other tabs."""

from collections.abc import Callable
from typing import Any

from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from essaygrade.courses.access import is_htmx
from essaygrade.courses.models import Course, User
from lti.models import Identity
from lti.roster.standings import is_lapsed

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
    """Gives a request the account that launched its course, while the LMS vouches for it.

    A person can have an account for each deployment, and two open courses can be in two of them.
    A session's own expiry is no bound, since a launch from any other course renews it.
    """

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: Any, route: dict[str, Any]
    ) -> HttpResponse | None:
        if "course_id" not in route or not request.user.is_authenticated or request.user.is_local:
            return None
        user, course_id = request.user, route["course_id"]
        user_id = request.session.get(_SESSION_KEY, {}).get(str(course_id))
        if user_id not in (None, user.pk):
            user = request.user = User.objects.filter(pk=user_id, is_active=True).first() or user
        return _lapsed(request) if is_lapsed(course_id, user.pk) else None


def _lapsed(request: HttpRequest) -> HttpResponse:
    reason = _(
        "The LMS must confirm your role. To carry on, open essaygrade from your course again."
    )
    if is_htmx(request):
        return HttpResponse(reason, "text/plain; charset=utf-8", 401)
    return render(request, "lti/launch/lapsed.html", {"reason": reason}, status=403)
