"""What a private link opens. The key is the only credential, so no cookie is used or needed."""

from collections.abc import Callable
from functools import wraps

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from essaygrade.core.errors import Refused
from essaygrade.courses.access import refuse
from essaygrade.grading.api import take_request
from essaygrade.grading.release.released import Report, report_of
from essaygrade.private_links.links import opened_by

_View = Callable[[HttpRequest], HttpResponse]


def _private(view: _View) -> _View:
    @wraps(view)
    def with_headers(request: HttpRequest) -> HttpResponse:
        response = view(request)
        response["X-Robots-Tag"] = "noindex, nofollow, noarchive"
        response["Referrer-Policy"] = "no-referrer"
        return response

    hidden = sensitive_post_parameters("key", "reason")(with_headers)
    return login_not_required(csrf_exempt(never_cache(hidden)))


@_private
def feedback(request: HttpRequest) -> HttpResponse:
    # Nobody's account, also in a browser that is signed in.
    context = {"user": None, "key": _key(request), "report": _report(request)}
    return render(request, "private_links/feedback.html", context)


@_private
@require_POST
def ask(request: HttpRequest) -> HttpResponse:
    try:
        return take_request(request, filter(None, [_report(request)]))
    except Refused as refusal:
        return refuse(request, refusal, reverse("private-link"))


def _key(request: HttpRequest) -> str:
    """The whole link may have been pasted."""
    return request.POST.get("key", "").rpartition("#")[2].strip()


def _report(request: HttpRequest) -> Report | None:
    delivery = opened_by(key) if (key := _key(request)) else None
    return report_of(delivery) if delivery else None
