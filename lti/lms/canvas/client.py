"""Canvas's REST API, as one instructor."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlencode

from django.utils.translation import gettext as _

from essaygrade.core.outbound import MAX_REPLY_BYTES, Client, Credential, Reply, origin_of
from essaygrade.courses.models import User
from lti.lms.canvas import oauth
from lti.models import Platform
from lti.protocol.errors import LmsError, NotConnected, refusal_in
from lti.protocol.replies import parse
from lti.protocol.services import follow_pages

T = TypeVar("T")

_PAGE_SIZE = 100


class _LacksScope(Exception):
    pass


class CanvasClient:
    def __init__(self, platform: Platform, user: User, *, retries: bool) -> None:
        self._site, self._user, self._retries = platform.api_url.rstrip("/"), user, retries
        self._token = oauth.access_token(user)
        self._http = Client(private_network=platform.private_network, retries=retries)

    def get(self, shape: type[T], path: str, **params: Any) -> T:
        return parse(shape, self.request("GET", path, params=params).json())

    def all(self, shape: type[list[T]], path: str, **params: Any) -> list[T]:
        """The items of every page of a list."""
        return self._items(shape, path, params, partial(self.request, "GET"))

    def all_if_allowed(self, shape: type[list[T]], path: str) -> list[T]:
        """The same, or none if the permission lacks the scope: for what work can go on without."""
        try:
            return self._items(shape, path, {}, partial(self._scoped, "GET"))
        except _LacksScope:
            return []

    def request(self, method: str, target: str, *, tolerate: int = 0, **content: Any) -> Reply:
        """Send a request, renewing the token if need be.

        `target` is a path or a URL. A reply of the status `tolerate` is no error.
        """
        try:
            return self._scoped(method, target, tolerate, **content)
        except _LacksScope:
            raise oauth.outgrown(self._user) from None

    def download(self, url: str, limit: int = MAX_REPLY_BYTES) -> Reply:
        """A file that Canvas has named. An address with a verifier needs no scope."""
        try:
            return self._scoped("GET", url, limit=limit)
        except _LacksScope:
            if "verifier=" in url and (reply := self._http.request("GET", url, limit=limit)).is_ok:
                return reply
            raise oauth.outgrown(self._user) from None

    def _items(
        self, shape: type[list[T]], path: str, params: dict[str, Any], get: Callable[[str], Reply]
    ) -> list[T]:
        first = f"{path}?{urlencode(params | {'per_page': _PAGE_SIZE}, doseq=True)}"
        return [item for page in follow_pages(first, get) for item in parse(shape, page)]

    def _scoped(self, method: str, target: str, tolerate: int = 0, **content: Any) -> Reply:
        url = self._site + target if target.startswith("/") else target
        reply = self._send(method, url, content)
        # Without this header, a 401 means a missing scope or permission.
        if self._is_own(reply) and reply.status == 401 and "WWW-Authenticate" in reply.headers:
            self._token = oauth.renewed_token(self._user, self._token, retries=self._retries)
            reply = self._send(method, url, content)
        if reply.is_ok or reply.status == tolerate:
            return reply
        if self._is_own(reply) and b"Insufficient scopes" in reply.content:
            raise _LacksScope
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
