"""Asking the benchmark's own server for pages as a browser would, and timing each reply."""

import json
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Any

import requests
from bs4 import BeautifulSoup, Tag
from django.conf import settings
from django.core.management.base import CommandError

from essaygrade.benchmarks.performance.scratch import Site

_OF_ROW = ("answers", "shown", "start", "items", "adjustment", "old_points", "old_feedback")


@dataclass
class Page:
    response: requests.Response

    @cached_property
    def html(self) -> BeautifulSoup:
        return BeautifulSoup(self.response.text, "html.parser")

    def one(self, selector: str, turn: int = 0) -> Tag:
        """The element whose turn it is, among those that match."""
        found = self.html.select(selector)
        if not found:
            raise CommandError(f"The page has no {selector}. Try a larger --scale.")
        return found[turn % len(found)]


class Browser:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.decisions: defaultdict[str, list[float]] = defaultdict(list)
        self.pages: defaultdict[str, list[float]] = defaultdict(list)
        self._session = requests.Session()
        # No proxy stands between it and loopback.
        self._session.trust_env = False
        self._send([], "GET", site.sign_in, allow_redirects=False)

    def open(self, name: str, path: str, **query: Any) -> Page:
        return self._send(self.pages[name], "GET", path, params=query)

    def post(self, name: str | None, path: Any, values: dict[str, Any]) -> Page:
        """Post as htmx does, and time it under `name` if it has one."""
        token = self._session.cookies[settings.CSRF_COOKIE_NAME]
        headers = {"HX-Request": "true", "X-CSRFToken": token}
        times = self.decisions[name] if name else []
        return self._send(times, "POST", path, data=values, headers=headers)

    def submit(self, name: str, form: Tag, **typed: Any) -> Page:
        return self.post(name, *form_post(form, **typed))

    def _send(self, times: list[float], method: str, path: str, **options: Any) -> Page:
        start = time.perf_counter()
        response = self._session.request(method, self.site.address + path, **options)
        times.append(1000 * (time.perf_counter() - start))
        if response.status_code >= HTTPStatus.BAD_REQUEST:
            raise CommandError(f"{path} answered {response.status_code}: {response.text[:200]}")
        return Page(response)


def form_post(form: Tag, **typed: Any) -> tuple[str, dict[str, Any]]:
    """Where a form posts, and what."""
    hidden = {str(one["name"]): one.get("value", "") for one in form.select("[type=hidden]")}
    return str(form["hx-post"]), inherited(form) | hidden | typed


def panel_post(row: Tag, **pressed: Any) -> tuple[str, dict[str, Any]]:
    """Where the marking panel posts for a row, and what."""
    scope = next(one for one in row.parents if one.has_attr("data-url"))
    values = {field: row.get(f"data-{field}", "") for field in _OF_ROW}
    values |= {"points": values["old_points"], "feedback": values["old_feedback"]}
    values |= inherited(row) | {"seen": scope["data-seen"]}
    return str(scope["data-url"]), values | pressed


def inherited(element: Tag) -> dict[str, Any]:
    """What htmx adds to an element's posts: its own hx-vals, and those of all around it."""
    values: dict[str, Any] = {}
    for holder in [*reversed(list(element.parents)), element]:
        values |= json.loads(str(holder.get("hx-vals", "{}")))
    return values
