"""Every HTTP request that the site makes: where it may go, and what it may carry there.

Errors name a host and never a URL or a body, since those can hold credentials.
"""

import ipaddress
import json
import socket
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from django.conf import settings
from django.utils.translation import gettext as _
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection

from essaygrade.core.errors import Refused

MAX_REPLY_BYTES = 200 * 1024 * 1024
_TRIES = 7
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 60
_REDIRECTS = 5
# A reply that trickles in never trips the timeout, so it also has this many of them in all.
_TIMEOUTS_PER_REPLY = 10

pauses: list[Callable[[], bool]] = []
"""Checks that apps register. While one holds, no credential or change is sent."""

throttling_signs: list[Callable[["Reply"], bool]] = []
"""Checks that apps register, for servers that limit requests with another status than 429."""


class OutboundError(Refused):
    """A request that came to nothing."""


class TooLarge(OutboundError):
    pass


class Uncertain(OutboundError):
    """The other side may have acted on the request, or may yet."""


class NoAnswer(Uncertain):
    pass


@dataclass(frozen=True, repr=False)
class Credential:
    """A secret that is added only to requests for the origin of `home`."""

    home: str
    bearer: str = ""
    form: Mapping[str, str] = field(default_factory=dict)
    scheme: str = "Bearer"


@dataclass(frozen=True, repr=False)
class Reply:
    host: str
    status: int
    headers: Mapping[str, str]
    content: bytes
    next_page: str

    @property
    def is_ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_throttled(self) -> bool:
        return self.status == 429 or any(says_so(self) for says_so in throttling_signs)

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            raise OutboundError(
                _("%(host)s answered %(status)s, and not in JSON.")
                % {"host": self.host, "status": self.status}
            ) from None


def origin_of(url: str) -> str:
    """The scheme, host and port that a request for this URL would reach, or "" for no URL."""
    try:
        # The parser that will make the connection, since parsers differ on odd URLs.
        parts = urllib3.util.parse_url(url)
    except ValueError:
        return ""
    usual_port = {"http": 80, "https": 443}.get(parts.scheme or "")
    if not usual_port or not parts.host or parts.auth:
        return ""
    port = "" if parts.port in (None, usual_port) else f":{parts.port}"
    return f"{parts.scheme}://{parts.host}{port}"


def is_allowed(address: str, private_network: bool) -> bool:
    """Whether this IP address may be called.

    Link-local addresses, where clouds serve a machine's own secrets, are never allowed.
    """
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    if ip.is_link_local or ip.is_multicast or ip.is_unspecified:
        return False
    return ip.is_global or private_network


class Client:
    """Makes requests under the site's rules.

    With `retries` it waits out throttling and passing faults. Without, it tries once more at most,
    since a page cannot wait.
    """

    def __init__(self, *, private_network: bool, retries: bool) -> None:
        self._private_network = private_network
        self._tries = _TRIES if retries else 2
        self._longest_pause = _LONGEST_PAUSE_SECONDS if retries else 1
        self._session = _Session()
        # Or requests would add a password from ~/.netrc.
        self._session.auth = lambda request: request
        adapter = _VettingAdapter(private_network)
        self._session.mount("https://", adapter)
        self._session.mount("http://", adapter)

    def request(
        self,
        method: str,
        url: str,
        credential: Credential | None = None,
        *,
        repeatable: bool | None = None,
        limit: int = MAX_REPLY_BYTES,
        **content: Any,
    ) -> Reply:
        """Send a request, and return its reply or raise OutboundError.

        `content` is requests' `params`, `data`, `json` and `headers`. A request that may have been
        acted on is sent again only if `repeatable`, as a GET is.
        """
        # A launch needs the LMS's public keys, and fetching those changes and tells nothing.
        if (credential or method != "GET") and any(is_paused() for is_paused in pauses):
            raise OutboundError(
                _(
                    "This site was restored from a backup, and its outside connections are "
                    "paused. An administrator can resume them on the Status page."
                )
            )
        repeatable = method == "GET" if repeatable is None else repeatable
        for _hop in range(_REDIRECTS + 1):
            reply = self._persist(method, url, credential, repeatable, limit, content)
            if not (300 <= reply.status < 400 and repeatable and "Location" in reply.headers):
                return reply
            # A body can hold a secret, so it never follows a redirect.
            method, url = "GET", _joined(url, reply.headers["Location"])
            content = {"headers": content.get("headers", {})}
        raise OutboundError(_("%(host)s redirects too many times.") % {"host": reply.host})

    def _persist(
        self,
        method: str,
        url: str,
        credential: Credential | None,
        repeatable: bool,
        limit: int,
        content: dict[str, Any],
    ) -> Reply:
        tries = 0
        while True:
            tries += 1
            pause = _FIRST_PAUSE_SECONDS * 2 ** (tries - 1)
            try:
                reply = self._send(method, url, credential, limit, content)
            except Uncertain:
                if not repeatable or tries == self._tries:
                    raise
            else:
                if not reply.is_throttled:
                    return reply
                if tries == self._tries:
                    raise OutboundError(
                        _("%(host)s is limiting requests. Try again later.") % {"host": reply.host}
                    )
                asked = reply.headers.get("Retry-After", "")
                pause = int(asked) if asked.isdecimal() else pause
            time.sleep(min(pause, self._longest_pause))

    def _send(
        self,
        method: str,
        url: str,
        credential: Credential | None,
        limit: int,
        content: dict[str, Any],
    ) -> Reply:
        origin = origin_of(url)
        if not origin:
            raise OutboundError(_("An address is not a valid HTTP or HTTPS URL."))
        host = urlsplit(origin).netloc
        if origin.startswith("http:") and not self._private_network:
            raise OutboundError(
                _(
                    "%(host)s does not use HTTPS. An administrator of essaygrade can allow that "
                    "for a server on a private network, in its invitation or its settings."
                )
                % {"host": host}
            )
        if credential and origin == origin_of(credential.home):
            content = _with_credential(method, content, credential)
        timeout = settings.LMS_TIMEOUT
        try:
            with self._session.request(
                method, url, **content, timeout=timeout, stream=True, allow_redirects=False
            ) as response:
                if response.status_code >= 500:
                    raise Uncertain(
                        _("%(host)s answered with error %(status)s.")
                        % {"host": host, "status": response.status_code}
                    )
                body = _body(response, limit, time.monotonic() + timeout * _TIMEOUTS_PER_REPLY)
        except requests.exceptions.SSLError:
            raise OutboundError(
                _("The TLS certificate of %(host)s could not be verified.") % {"host": host}
            ) from None
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            raise NoAnswer(
                _("%(host)s could not be reached, or did not answer in time.") % {"host": host}
            ) from None
        except UnicodeError:
            raise OutboundError(
                _("A request to %(host)s has a character that cannot be sent.") % {"host": host}
            ) from None
        following = response.links.get("next", {}).get("url")
        next_page = _joined(url, following) if following else ""
        return Reply(host, response.status_code, response.headers, body, next_page)


def _joined(url: str, link: str) -> str:
    try:
        return urljoin(url, link)
    except ValueError:
        raise OutboundError(_("An address is not a valid HTTP or HTTPS URL.")) from None


def _with_credential(
    method: str, content: dict[str, Any], credential: Credential
) -> dict[str, Any]:
    content = dict(content)
    if credential.bearer:
        authorization = {"Authorization": f"{credential.scheme} {credential.bearer}"}
        content["headers"] = content.get("headers", {}) | authorization
    if credential.form and method == "POST":
        content["data"] = {**content.get("data", {}), **credential.form}
    return content


def _body(response: requests.Response, limit: int, deadline: float) -> bytes:
    body = bytearray()
    while chunk := response.raw.read1(1 << 16, decode_content=True):
        body += chunk
        if len(body) > limit:
            raise TooLarge(
                _("It is larger than the limit of %(limit)s MB.") % {"limit": limit >> 20}
            )
        if time.monotonic() > deadline:
            raise requests.Timeout
    return bytes(body)


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Even when told not to follow a redirect, requests would read its body, however long."""


class _VettingAdapter(HTTPAdapter):
    """Connects to the very address that it checked, so a second DNS answer cannot differ."""

    def __init__(self, private_network: bool) -> None:
        super().__init__()

        def new_socket(connection: HTTPConnection) -> socket.socket:
            return _connect(connection.host, connection.port, private_network)

        def vetting(pool: Any) -> Any:
            connection = type("Connection", (pool.ConnectionCls,), {"_new_conn": new_socket})
            return type("Pool", (pool,), {"ConnectionCls": connection})

        pools = self.poolmanager.pool_classes_by_scheme
        self.poolmanager.pool_classes_by_scheme = {name: vetting(pools[name]) for name in pools}


def _connect(host: str, port: int, private_network: bool) -> socket.socket:
    found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    if not all(is_allowed(address, private_network) for address in addresses):
        raise OutboundError(
            _(
                "%(host)s is not a public address. An administrator of essaygrade can allow a "
                "server on a private network, though never a link-local address."
            )
            % {"host": host}
        )
    for address in addresses:
        try:
            return urllib3.util.connection.create_connection(
                (address, port),
                settings.LMS_TIMEOUT,
                socket_options=HTTPConnection.default_socket_options,
            )
        except OSError:
            continue
    raise ConnectionRefusedError
