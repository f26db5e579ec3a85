"""Pages may be framed only by the LMS that the user was launched from."""

import re
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_exempt

from lti.protocol.deep_linking import SETTINGS_CLAIM
from lti.protocol.oidc import claim

_SESSION_KEY = "lti_frame_origins"
_ORIGIN = re.compile(r"https?://[A-Za-z0-9.-]+(?::\d+)?(?=/|\Z)")

Handler = Callable[[HttpRequest], HttpResponse]


def web_origin(url: object) -> str:
    """An address's origin in a form that is safe in a header, or "" if it has none."""
    found = _ORIGIN.match(str(url))
    return found[0] if found else ""


def allow_framing(request: HttpRequest, claims: dict[str, Any], lms_url: str = "") -> None:
    # Hosted Canvas's issuer is not the school's address, but its return URL is.
    return_url = claim(claims, "launch_presentation").get("return_url")
    link_url = claim(claims, SETTINGS_CLAIM).get("deep_link_return_url")
    origins = map(web_origin, (claims["iss"], return_url, link_url, lms_url))
    known = request.session.get(_SESSION_KEY, [])
    request.session[_SESSION_KEY] = sorted({*known, *filter(None, origins)})


def is_framed(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")


@xframe_options_exempt
def _signed_out(request: HttpRequest) -> HttpResponse:
    return render(request, "lti/launch/signed_out.html", {"user": None})


def frame_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        # With the session gone, so is the list of who may frame it, and the browser shows an error.
        if is_framed(request) and request.path == reverse("sign-in"):
            return _signed_out(request)
        response = get_response(request)
        if not getattr(response, "xframe_options_exempt", False):
            ancestors = " ".join(["'self'", *request.session.get(_SESSION_KEY, [])])
            directives = [response.get("Content-Security-Policy"), f"frame-ancestors {ancestors}"]
            response["Content-Security-Policy"] = "; ".join(filter(None, directives))
        return response

    return middleware
