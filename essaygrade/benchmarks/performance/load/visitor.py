"""One person's browser, which keeps a tally of its requests."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import requests
from bs4 import BeautifulSoup, Tag
from django.conf import settings
from django.core.management.base import CommandError

from essaygrade.benchmarks.performance.load.ledger import Write

_TIMEOUT_SECONDS = 60


class Failure(CommandError):
    """What a person would take for the site's fault."""


@dataclass
class Tally:
    milliseconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """By the kind of request."""
    conflicts: int = 0
    errors: list[str] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)


class Visitor:
    def __init__(self, address: str, sign_in: str) -> None:
        self.tally, self._address, self._session = Tally(), address, requests.Session()
        # No proxy stands between it and loopback.
        self._session.trust_env = False
        # As from a proxy. Idle connections would otherwise count against the server's limit.
        self._session.headers["Connection"] = "close"
        self._session.get(address + sign_in, timeout=_TIMEOUT_SECONDS).raise_for_status()

    def repeat(self, step: Callable[[], None], deadline: float) -> Tally:
        while time.monotonic() < deadline:
            try:
                step()
            except Failure as failure:
                self.tally.errors.append(str(failure))
                time.sleep(1)
        return self.tally

    def get(self, kind: str, path: str) -> requests.Response:
        return self._send(kind, "GET", path, [HTTPStatus.OK])

    def post(
        self, kind: str, path: str, values: Any, also: Collection[int] = (), **options: Any
    ) -> requests.Response:
        """Post as htmx does. `also` are the statuses other than 200 that are no failure."""
        token = self._session.cookies[settings.CSRF_COOKIE_NAME]
        options |= {"data": values, "headers": {"HX-Request": "true", "X-CSRFToken": token}}
        return self._send(kind, "POST", path, [HTTPStatus.OK, *also], **options)

    def _send(
        self, kind: str, method: str, path: str, expected: Collection[int], **options: Any
    ) -> requests.Response:
        url, start = self._address + path, time.perf_counter()
        try:
            reply = self._session.request(
                method, url, allow_redirects=False, timeout=_TIMEOUT_SECONDS, **options
            )
        except requests.RequestException as error:
            raise Failure(f"{method} {path}: {type(error).__name__}") from error
        finally:
            self.tally.milliseconds[kind].append(1000 * (time.perf_counter() - start))
        if reply.status_code not in expected:
            said = reply.text[:200] if reply.status_code < HTTPStatus.INTERNAL_SERVER_ERROR else ""
            raise Failure(f"{method} {path} answered {reply.status_code}. {said}")
        return reply


def parsed(reply: requests.Response) -> BeautifulSoup:
    return BeautifulSoup(reply.text, "html.parser")


def required(page: Tag, selector: str) -> list[Tag]:
    if found := page.select(selector):
        return list(found)
    raise Failure(f"A page has no {selector}: {' '.join(page.get_text().split())[:300]}")
