"""What the site believes of a request, in one place so that it holds under any web server."""

from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

from essaygrade.answers.readers import MAX_UPLOAD_BYTES

# Above the upload limit, so that a file a little over it is refused in words.
MAX_REQUEST_BYTES = MAX_UPLOAD_BYTES * 11 // 10


def behind_proxies(application: WSGIApplication) -> WSGIApplication:
    """Wrap the site, to limit a request's size and take its client and scheme from proxies."""

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if _length(environ) > MAX_REQUEST_BYTES:
            start_response("413 Content Too Large", [("Content-Type", "text/plain")])
            return [b"The request is too large."]
        environ["REMOTE_ADDR"] = _client(environ)
        if settings.IS_HTTPS:
            # Where a browser came by plain HTTP, a production site redirects it.
            first_hop = environ.get("HTTP_X_FORWARDED_PROTO", "").partition(",")[0]
            is_plain = settings.PRODUCTION and first_hop.strip().lower() == "http"
            environ["wsgi.url_scheme"] = "http" if is_plain else "https"
        return application(environ, start_response)

    return wrapped


def _length(environ: WSGIEnvironment) -> int:
    try:
        return int(environ.get("CONTENT_LENGTH", ""))
    except ValueError:
        return 0  # Django then reads nothing.


def _client(environ: WSGIEnvironment) -> str:
    """Each proxy appends its caller. Anything to the left of those is the client's own claim."""
    if settings.PROXIES > 0:
        hop = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")[-settings.PROXIES :][0].strip()
        # Some proxies add the port: 192.0.2.1:5000 or [2001:db8::1]:5000.
        if hop.startswith("[") or hop.count(":") == 1:
            hop = hop.lstrip("[").partition("]" if hop.startswith("[") else ":")[0]
        with suppress(ValueError):
            return str(ip_address(hop))
    return str(environ.get("REMOTE_ADDR", ""))
