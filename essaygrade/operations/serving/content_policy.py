"""The content security policy: a page uses only this site's own files, and no inline code."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from lti.launch.framing import Handler

_HEADER = "Content-Security-Policy"
_SOURCES = "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'"


def content_policy(get_response: Handler) -> Handler:
    """The middleware that sets the policy.

    Outermost, so that an error in any other middleware is answered under the policy too.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # lti.launch.framing has said who may frame the page, unless the request never got that far.
        is_exempt = getattr(response, "xframe_options_exempt", False)
        so_far = response.get(_HEADER, "" if is_exempt else "frame-ancestors 'self'")
        is_debug_page = settings.DEBUG and response.status_code in (404, 500)
        # The policy would apply to the browser's own viewer.
        is_pdf = response.get("Content-Type") == "application/pdf"
        sources = "" if "default-src" in so_far or is_debug_page or is_pdf else _SOURCES
        response[_HEADER] = "; ".join(filter(None, [sources, so_far]))
        return response

    return middleware
