"""What a request is told when it is over one of Django's own limits, or fails."""

import sys

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils.translation import gettext as _
from django.views import defaults

from essaygrade.core.shortages import shortage_behind
from essaygrade.core.wording import grouped


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not isinstance(exception, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        return defaults.bad_request(request, exception)
    reason = _(
        "Nothing was saved. A form can hold %(size)s MB of text, %(fields)s fields and "
        "%(files)s separate files."
    ) % {
        "size": settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20,
        "fields": grouped(settings.DATA_UPLOAD_MAX_NUMBER_FIELDS),
        "files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    # The pages show a failure in plain text as it is.
    return HttpResponseBadRequest(reason, content_type="text/plain; charset=utf-8")


def server_error(request: HttpRequest) -> HttpResponse:
    if cause := shortage_behind(sys.exception()):
        return HttpResponse(cause, "text/plain; charset=utf-8", status=503)
    return defaults.server_error(request)
