"""Faults for Server.inject. An effect gets the request, and `apply`, which runs the handler."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass

from .messages import Reply

NO_REPLY = object()


@dataclass(eq=False)
class Rule:
    effect: Callable
    when: Callable
    every: int
    times: int | None
    after: int
    seen: int = 0
    fired: int = 0

    def fires(self, request):
        if self.fired == self.times or not self.when(request):
            return False
        self.seen += 1
        due = self.seen > self.after and (self.seen - self.after) % self.every == 0
        self.fired += due
        return due


def matching(method=None, path="", body=""):
    """Requests by this method whose path and body contain these."""
    return lambda r: method in (None, r.method) and path in r.path and body.encode() in r.body


def throttle(status=429, retry_after=None):
    """Canvas has used both 403 and 429 with this text, and sends no Retry-After."""
    headers = {"Content-Type": "text/plain", "X-Rate-Limit-Remaining": "0.0"}
    if retry_after is not None:
        headers["Retry-After"] = str(retry_after)
    text = f"{status} {'Forbidden' if status == 403 else 'Too Many Requests'} (Rate Limit Exceeded)"
    return lambda request, apply: Reply(text, status, headers)


def fail_before(status=500):
    return lambda request, apply: Reply("<h1>Something went wrong</h1>", status)


def fail_after(status=500):
    def effect(request, apply):
        apply()
        return fail_before(status)(request, apply)

    return effect


def altered(change):
    """Let `change(body)` edit the JSON of the reply, or return another in its place."""

    def effect(request, apply):
        reply = apply()
        body = json.loads(reply.encoded()[1])
        changed = change(body)
        return Reply(json.dumps(body if changed is None else changed), reply.status, reply.headers)

    return effect


def drop_after():
    def effect(request, apply):
        apply()
        return NO_REPLY

    return effect


def delay(seconds):
    """The change still lands after the client has given up; Server.settle waits for it."""

    def effect(request, apply):
        time.sleep(seconds)
        return apply()

    return effect


def call(function, applied=True):
    """Call `function(request)` before replying, once the change is applied or just before."""

    def effect(request, apply):
        reply = apply() if applied else None
        function(request)
        return reply or apply()

    return effect
