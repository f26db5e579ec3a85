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

from lti.launch import cookies
from lti.launch.framing import allow_framing, is_framed
from lti.launch.landing import landings
from lti.launch.linking import start_linking
from lti.launch.provisioning import provision_from_launch
from lti.launch.sessions import sign_in
from lti.protocol.oidc import accept_launch, is_link_request, start_login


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
    try:
        deployment, claims = accept_launch(request)
        arrivals = provision_from_launch(deployment, claims)
        if not all(one.user.is_active for one in arrivals):
            auth.logout(request)
            raise LtiException(_("this site's administrator has disabled your account"))
        if not all(one.role for one in arrivals):
            auth.logout(request)
            raise LtiException(_("you have no teaching or student role in this course"))
        for arrival in arrivals:
            sign_in(request, arrival.user, arrival.course)
        allow_framing(request, claims, deployment.platform.api_url)
        if is_link_request(claims):
            return redirect(start_linking(request, deployment, claims, arrivals))
    except LtiException as error:
        return _refusal(request, str(error), 403)
    for warning in {one.warning for one in arrivals} - {""}:
        messages.warning(request, warning)
    places = landings(arrivals, claims)
    if len(places) > 1:
        return render(request, "lti/launch/choose_course.html", {"landings": places})
    return redirect(places[0][1])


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


def _refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    return render(request, "lti/launch/refused.html", {"reason": reason}, status=status)
