"""Requests and replies, as the fakes' handlers see them."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, urlencode


@dataclass
class Request:
    method: str
    path: str
    query_string: str
    headers: object  # case-insensitive
    body: bytes
    status: int | None = None  # of the reply; None while in flight or if none was sent

    @cached_property
    def query(self):
        return dict(parse_qsl(self.query_string, keep_blank_values=True))

    @cached_property
    def pairs(self):
        """The query's fields, then a form body's, with repeats."""
        is_form = "x-www-form-urlencoded" in self.headers.get("Content-Type", "")
        form = self.body.decode() if is_form else ""
        return parse_qsl(f"{self.query_string}&{form}", keep_blank_values=True)

    @cached_property
    def params(self):
        return dict(self.pairs)

    @cached_property
    def json(self):
        try:
            return json.loads(self.body)
        except ValueError:
            raise Refusal(400, {"error": "the body is not JSON"}) from None

    @property
    def bearer(self):
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        return token if scheme.lower() == "bearer" else None


@dataclass
class Reply:
    """Text is sent as HTML, bytes as they are, and anything else as JSON."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)

    def encoded(self):
        if isinstance(self.body, bytes):
            return "application/octet-stream", self.body
        if isinstance(self.body, str):
            return "text/html; charset=utf-8", self.body.encode()
        return "application/json; charset=utf-8", json.dumps(self.body).encode()


class Refusal(Exception):
    """Raised anywhere in a handler, to answer with an error."""

    def __init__(self, status, body=b"", headers=None):
        super().__init__(status, body)
        self.reply = Reply(body, status, headers or {})


def with_query(url, **params):
    return f"{url}{'&' if '?' in url else '?'}{urlencode(params)}"


def redirect(url):
    return Reply(status=302, headers={"Location": url})
