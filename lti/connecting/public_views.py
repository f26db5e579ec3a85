"""What an LMS, or a browser that it sends, may ask for without signing in."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from essaygrade.core.errors import Refused
from lti.connecting import moodle_plugin, registration
from lti.lms.canvas import configuration, oauth
from lti.protocol import keys
from lti.protocol.addresses import Addresses


@login_not_required
@require_GET
def jwks(request: HttpRequest) -> HttpResponse:
    return JsonResponse(keys.public_keyset())


@login_not_required
@require_GET
def canvas_json(request: HttpRequest) -> HttpResponse:
    key = configuration.developer_key(Addresses(request))
    return JsonResponse(key, json_dumps_params={"indent": 2})


@login_not_required
@xframe_options_exempt
@never_cache
@require_GET
def register(request: HttpRequest) -> HttpResponse:
    names = ("invitation", "openid_configuration", "registration_token")
    try:
        platform = registration.register(
            Addresses(request), *(request.GET.get(n, "") for n in names)
        )
    except Refused as refusal:
        return render(request, "lti/connecting/registered.html", {"refusal": refusal}, status=400)
    return render(request, "lti/connecting/registered.html", {"platform": platform})


@sensitive_post_parameters()
@login_not_required
@csrf_exempt
@never_cache
@require_POST
def register_moodle(request: HttpRequest) -> HttpResponse:
    """The plugin asks for the tool's settings, and comes back with its signed statement."""
    token, statement = (request.POST.get(name, "") for name in ("invitation", "statement"))
    try:
        if not statement:
            return JsonResponse({"registration": moodle_plugin.offer(Addresses(request), token)})
        return JsonResponse({"connected": {"id": moodle_plugin.connect(token, statement).pk}})
    except Refused as refusal:
        return JsonResponse({"error": str(refusal)}, status=400)


@login_not_required
@never_cache
@require_GET
def canvas_authorised(request: HttpRequest) -> HttpResponse:
    try:
        answer = {name: request.GET.get(name, "") for name in request.GET}
        oauth.accept_answer(answer, Addresses(request).canvas_redirect)
    except oauth.TooManyScopes as refusal:
        return redirect(refusal.next_url)
    except Refused as refusal:
        return render(request, "lti/connecting/authorised.html", {"refusal": refusal}, status=400)
    return render(request, "lti/connecting/authorised.html")
