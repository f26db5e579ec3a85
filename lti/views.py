from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST
from pylti1p3.exception import LtiException, OIDCException

from lti.arrival import arrive
from lti.framing import allow_framing
from lti.protocol import accept_launch, start_login


@login_not_required
@csrf_exempt
@xframe_options_exempt
@require_http_methods(["GET", "POST"])
def login(request: HttpRequest) -> HttpResponse:
    try:
        return start_login(request, request.build_absolute_uri(reverse("lti-launch")))
    except (LtiException, OIDCException) as error:
        return _refusal(request, str(error), 400)


@login_not_required
@csrf_exempt
@xframe_options_exempt
@require_POST
def launch(request: HttpRequest) -> HttpResponse:
    try:
        deployment, claims = accept_launch(request)
        user, course, role = arrive(deployment, claims)
    except LtiException as error:
        return _refusal(request, str(error), 403)
    if role is None or not user.is_active:
        auth.logout(request)
        return _refusal(request, "you have no teaching or student role in this course", 403)
    auth.login(request, user)
    allow_framing(request, claims)
    return redirect("course", course.pk)


def _refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    return render(request, "lti/refused.html", {"reason": reason}, status=status)
