"""Cookies inside an LMS's frame, where browsers block ordinary third-party ones."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from lti.launch.framing import Handler

_PROBE = "essaygrade_probe"
_PROBE_SECONDS = 60


def partition_cookies(get_response: Handler) -> Handler:
    """Middleware that partitions cross-site cookies, so that a frame keeps them."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        for cookie in response.cookies.values():
            if cookie["secure"] and cookie["samesite"].lower() == "none":
                # Python knows the attribute only from 3.14, but writes this value as it is.
                cookie["samesite"] = "None; Partitioned"
        return response

    return middleware


def set_probe(response: HttpResponse) -> None:
    """Set a cookie that is kept wherever the session's would be."""
    response.set_cookie(
        _PROBE,
        "1",
        max_age=_PROBE_SECONDS,
        httponly=True,
        secure=settings.SESSION_COOKIE_SECURE,
        samesite="None" if settings.SESSION_COOKIE_SECURE else "Lax",
    )


def keeps_cookies(request: HttpRequest) -> bool:
    return _PROBE in request.COOKIES
