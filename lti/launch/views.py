from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST
from pylti1p3.exception import LtiException, OIDCException

from essaygrade.courses.models import Course, Role
from lti.launch import cookies
from lti.launch.framing import allow_framing, is_framed
from lti.launch.provisioning import provision_from_launch
from lti.launch.sessions import sign_in
from lti.lms import vendors
from lti.models import Source
from lti.protocol.oidc import accept_launch, start_login


@login_not_required
@csrf_exempt
@xframe_options_exempt
@require_http_methods(["GET", "POST"])
def login(request: HttpRequest) -> HttpResponse:
    if is_framed(request) and not cookies.keeps_cookies(request):
        return _try_cookies(request)
    try:
        return start_login(request, request.build_absolute_uri(reverse("lti-launch")))
    except (LtiException, OIDCException) as error:
        return _refusal(request, str(error), 400)


@login_not_required
@csrf_exempt
@xframe_options_exempt
@require_POST
def launch(request: HttpRequest) -> HttpResponse:
    warnings: list[str] = []
    try:
        deployment, claims = accept_launch(request)
        user, course, role = provision_from_launch(deployment, claims, warnings.append)
    except LtiException as error:
        return _refusal(request, str(error), 403)
    if role is None or not user.is_active:
        auth.logout(request)
        return _refusal(request, _("you have no teaching or student role in this course"), 403)
    sign_in(request, user, course)
    allow_framing(request, claims, deployment.platform.api_url)
    for warning in warnings:
        messages.warning(request, warning)
    return redirect(_landing(course, role, claims))


def _try_cookies(request: HttpRequest) -> HttpResponse:
    """Before the login, because Moodle answers each login once and it could not be restarted."""
    query = (request.POST or request.GET).copy()
    was_tried = query.pop("probed", None)
    again = f"{reverse('lti-login')}?{query.urlencode()}"
    if was_tried:
        return render(request, "lti/launch/new_tab.html", {"url": again})
    response = redirect(f"{again}&probed=1")
    cookies.set_probe(response)
    return response


def _landing(course: Course, role: Role, claims: dict[str, Any]) -> str:
    """From an assignment's or quiz's own menu, an instructor means to grade that one."""
    dialect = vendors.dialect_of(course.lms.platform)
    activity_id = dialect.launched_activity(claims)
    home = reverse("course", args=[course.pk])
    if activity_id is None or role != Role.INSTRUCTOR or not course.lms.platform.has_api:
        return home
    if source := Source.objects.filter(
        course=course, activity_id=activity_id, is_ended=False
    ).first():
        return f"{home}#assessment-{source.assessment_id}"
    return f"{reverse('activities', args=[course.pk])}?activity={activity_id}"


def _refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    return render(request, "lti/launch/refused.html", {"reason": reason}, status=status)
