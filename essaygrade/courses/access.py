"""The checks that stand before every page."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership, Role, User

View = Callable[..., HttpResponse]


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        # A redirect would swap the sign-in page in over whatever the grader had typed.
        if is_htmx(request):
            return _notice(_("Your sign-in has expired. Sign in again in another tab."), 401)
        return super().handle_no_permission(request, view_func)


def is_htmx(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def signed_in_user(request: HttpRequest) -> User:
    return cast(User, request.user)


def _for_roles(*roles: Role) -> Callable[[View], View]:
    """Call the view with the user's membership in place of the route's `course_id`.

    To anyone outside the course, it does not exist. A view's `Refused` is shown to the user.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, course_id: int, **route: Any) -> HttpResponse:
            members = Membership.objects.select_related("course", "user")
            # By `course__pk`, a number that is too large for the database simply finds nothing.
            member = get_object_or_404(members, course__pk=course_id, user=request.user)
            if member.role not in roles:
                raise PermissionDenied(
                    _("This page is not open to a course's students.")
                    if member.role == Role.STUDENT
                    else _("This page is not open to a course's assistants.")
                )
            try:
                response = view(request, member, **route)
            except Refused as refusal:
                response = refuse(request, refusal, reverse("course", args=[course_id]))
            add_never_cache_headers(response)
            return response

        return checked

    return decorate


for_members = _for_roles(*Role)
for_graders = _for_roles(Role.INSTRUCTOR, Role.ASSISTANT)
for_instructors = _for_roles(Role.INSTRUCTOR)


def for_administrators(view: View) -> View:
    """Admit only the site's administrators. That role opens no course to them."""

    @wraps(view)
    def checked(request: HttpRequest, **route: Any) -> HttpResponse:
        if not request.user.is_staff:
            raise PermissionDenied(_("This page is for the site's administrators."))
        # base.html then shows the tabs of the administration's pages.
        request.is_administration = True  # type: ignore[attr-defined]
        response = view(request, **route)
        add_never_cache_headers(response)
        return response

    return checked


def go_to(request: HttpRequest, address: str) -> HttpResponse:
    """Redirect a form that may have been posted by htmx, so that a refusal leaves it filled in."""
    return HttpResponseClientRedirect(address) if is_htmx(request) else redirect(address)


def refuse(request: HttpRequest, refusal: Refused, otherwise: str) -> HttpResponse:
    """Show the reason on the page that was posted from, or else at the address given."""
    if is_htmx(request):
        return _notice(str(refusal), refusal.status, **refusal.headers)
    messages.error(request, str(refusal))
    came_from = request.headers.get("Referer", "")
    if request.method == "POST" and url_has_allowed_host_and_scheme(came_from, request.get_host()):
        return redirect(came_from)
    return redirect(otherwise)


def _notice(text: str, status: int, **headers: str) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", status, headers=headers)
