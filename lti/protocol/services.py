"""Calling a platform's LTI Advantage services.

PyLTI1p3's own connector sets no timeout, and lowercases the address of the next page.
"""

import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.utils.translation import gettext as _

from essaygrade.core.outbound import Client, Credential, Reply
from lti.models import Platform
from lti.protocol import keys
from lti.protocol.errors import LmsError, NotConnected, refusal_in
from lti.protocol.replies import Token, parse

_SPEC = "https://purl.imsglobal.org/spec/"
ROSTER_SCOPES = (f"{_SPEC}lti-nrps/scope/contextmembership.readonly",)
GRADE_SCOPES = tuple(
    f"{_SPEC}lti-ags/scope/{name}" for name in ("lineitem", "result.readonly", "score")
)

_ASSERTION_SECONDS = 300


class Service:
    """One service for one course. Its token goes only to the host of `url`, which was signed."""

    def __init__(
        self, platform: Platform, url: str, scopes: tuple[str, ...], *, retries: bool = True
    ) -> None:
        self.platform, self.url, self.scopes = platform, url, scopes
        self._http = Client(private_network=platform.private_network, retries=retries)
        self._token = ""

    def request(self, method: str, url: str, **content: Any) -> Reply:
        was_fresh = not self._token
        self._token = self._token or self.fetch_token()
        reply = self._http.request(method, url, Credential(self.url, self._token), **content)
        if reply.status == 401 and not was_fresh:
            self._token = ""
            return self.request(method, url, **content)
        if not reply.is_ok:
            raise LmsError(refusal_in(reply))
        return reply

    def pages(self, url: str, media_type: str) -> Iterator[Any]:
        return follow_pages(url, partial(self.request, "GET", headers={"Accept": media_type}))

    def fetch_token(self) -> str:
        platform, now = self.platform, int(time.time())
        if not platform.token_url:
            raise NotConnected(_("This LMS is registered without its access token URL."))
        assertion = {
            "iss": platform.client_id,
            "sub": platform.client_id,
            "aud": platform.token_audience or platform.token_url,
            "iat": now - 5,
            "exp": now + _ASSERTION_SECONDS,
            "jti": uuid.uuid4().hex,
        }
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": keys.sign(assertion),
            "scope": " ".join(self.scopes),
        }
        reply = self._http.request("POST", platform.token_url, data=form, repeatable=True)
        if not reply.is_ok:
            raise NotConnected(
                _(
                    "The LMS gave no LTI access token: %(reason)s An administrator's connection "
                    "check names the setting."
                )
                % {"reason": refusal_in(reply)}
            )
        return parse(Token, reply.json()).access_token


def extended(url: str, path: str = "", **query: str) -> str:
    """The URL with more path and query. A query that it has already stays after the path."""
    parts = urlsplit(url)
    joined = urlencode(dict(parse_qsl(parts.query)) | query)
    return parts._replace(path=parts.path + path, query=joined).geturl()


def follow_pages(url: str, get: Callable[[str], Reply]) -> Iterator[Any]:
    """Each page's JSON. A link back to a page that has been read ends the list."""
    seen = set()
    while url and url not in seen:
        seen.add(url)
        reply = get(url)
        yield reply.json()
        url = reply.next_page
