"""Canvas's REST API, as one instructor."""

from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlencode

from django.utils.translation import gettext as _

from essaygrade.core.outbound import Client, Credential, Reply, origin_of
from essaygrade.courses.models import User
from lti.lms.canvas import oauth
from lti.models import Platform
from lti.protocol.errors import LmsError, NotConnected, refusal_in
from lti.protocol.replies import parse
from lti.protocol.services import follow_pages

T = TypeVar("T")

_PAGE_SIZE = 100


class CanvasClient:
    def __init__(self, platform: Platform, user: User, *, retries: bool) -> None:
        self._site, self._user, self._retries = platform.api_url.rstrip("/"), user, retries
        self._token = oauth.access_token(user)
        self._http = Client(private_network=platform.private_network, retries=retries)

    def get(self, shape: type[T], path: str, **params: Any) -> T:
        return parse(shape, self.request("GET", path, params=params).json())

    def all(self, shape: type[list[T]], path: str, **params: Any) -> list[T]:
        """The items of every page of a list."""
        first = f"{path}?{urlencode(params | {'per_page': _PAGE_SIZE})}"
        pages = follow_pages(first, partial(self.request, "GET"))
        return [item for page in pages for item in parse(shape, page)]

    def request(self, method: str, target: str, *, tolerate: int = 0, **content: Any) -> Reply:
        """Send a request, renewing the token if need be.

        `target` is a path or a URL. A reply of the status `tolerate` is no error.
        """
        url = self._site + target if target.startswith("/") else target
        reply = self._send(method, url, content)
        # Without this header, a 401 means a missing scope or permission.
        if self._is_own(reply) and reply.status == 401 and "WWW-Authenticate" in reply.headers:
            self._token = oauth.renewed_token(self._user, self._token, retries=self._retries)
            reply = self._send(method, url, content)
        if reply.is_ok or reply.status == tolerate:
            return reply
        if b"Insufficient scopes" in reply.content:
            raise NotConnected(_(oauth.LACKS_SCOPE))
        raise LmsError(refusal_in(reply))

    def _send(self, method: str, url: str, content: dict[str, Any]) -> Reply:
        return self._http.request(method, url, Credential(self._site, self._token), **content)

    def _is_own(self, reply: Reply) -> bool:
        return origin_of(self._site).endswith(f"//{reply.host}")


def is_rate_limited(reply: Reply) -> bool:
    """Whether this is how older Canvas releases limit requests, to LTI's services too."""
    return reply.status == 403 and b"Rate Limit Exceeded" in reply.content[:200]


def included(part: T | None) -> T:
    """A part asked for with include[], which a key can drop without a word."""
    if part is None:
        raise NotConnected(
            _(
                "Canvas leaves out parts of its replies. An administrator must tick “Allow "
                "Include Parameters” on essaygrade's API key."
            )
        )
    return part
