"""Limits on guessing passwords, and on asking for links to reset them.

A browser that has signed in to an account before is counted apart from all others, so a
stranger's failures never lock a teacher out of their usual one.
"""

import math
import secrets
import unicodedata
from collections.abc import Callable
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from essaygrade.operations.models import SignInAttempt

WINDOW = timedelta(minutes=15)
PER_ACCOUNT_AND_SOURCE = 5
PER_ACCOUNT = 20
# A campus can be one address.
PER_SOURCE = 50
_REMEMBERED = timedelta(days=365)


def unlock(username: str | None = None) -> int:
    """Forget one account's failures, or all. Returns how many still counted."""
    attempts = SignInAttempt.objects.filter(made_at__gt=timezone.now() - WINDOW)
    if username is not None:
        attempts = attempts.filter(account=_account(username))
    return attempts.delete()[0]


class SignInLimitMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., HttpResponse], args: Any, route: Any
    ) -> HttpResponse | None:
        name = request.resolver_match and request.resolver_match.view_name
        if name == "sign-in" and request.method in ("POST", "PUT"):
            return _limited(request, view)
        if name == "sign-in-link":
            response = view(request, **route)
            if request.user.is_authenticated:
                _remember_browser(response, _account(request.user.get_username()))
            return response
        if name == "account-link" and request.method == "POST":
            response = view(request, **route)
            # Whoever has just chosen a password must be able to use it.
            if response.status_code == 302 and request.user.is_authenticated:
                unlock(request.user.get_username())
                _remember_browser(response, _account(request.user.get_username()))
            return response
        if name == "forgot-password" and request.method == "POST":
            return _refusal_to_reset(request)
        return None


def _refusal_to_reset(request: HttpRequest) -> HttpResponse | None:
    """Every request counts, whether or not it names an account, and apart from sign-ins."""
    typed, network = request.POST.get("username", ""), _network(request.META["REMOTE_ADDR"])
    account, source = _digest(f"reset {_account(typed.casefold())}"), _digest(f"reset {network}")
    return _refusal(request, "operations/resets_limited.html", account, source, False)


def _limited(request: HttpRequest, view: Callable[..., HttpResponse]) -> HttpResponse:
    account = _account(request.POST.get("username", ""))
    browser = request.get_signed_cookie(_cookie(account), None, account, _REMEMBERED)
    source = _digest(browser or _network(request.META["REMOTE_ADDR"]))
    page = "operations/sign_in_limited.html"
    if refusal := _refusal(request, page, account, source, bool(browser)):
        return refusal
    response = view(request)
    if response.status_code == 302:
        SignInAttempt.objects.filter(account=account, source=source).delete()
        _remember_browser(response, account)
    return response


def _refusal(
    request: HttpRequest, page: str, account: str, source: str, is_known_browser: bool
) -> HttpResponse | None:
    """Count an attempt or, if it is one too many, give the page that refuses it."""
    SignInAttempt.objects.filter(made_at__lte=timezone.now() - WINDOW).delete()
    # Stored before it is judged, so that guesses sent at once count against each other.
    attempt = SignInAttempt.objects.create(
        account=account, source=source, is_known_browser=is_known_browser
    )
    if (wait := _wait_before(attempt)) is None:
        return None
    attempt.delete()
    seconds = max(1, math.ceil(wait.total_seconds()))
    context = {"minutes": math.ceil(seconds / 60), "is_known_browser": is_known_browser}
    refusal = render(request, page, context, status=429)
    refusal["Retry-After"] = seconds
    return refusal


def _wait_before(attempt: SignInAttempt) -> timedelta | None:
    account, source = Q(account=attempt.account), Q(source=attempt.source)
    limits = [
        (account & source, PER_ACCOUNT_AND_SOURCE),
        (account & Q(is_known_browser=attempt.is_known_browser), PER_ACCOUNT),
        (source, PER_SOURCE),
    ]
    others = SignInAttempt.objects.exclude(pk=attempt.pk).order_by("-made_at")
    in_the_way = [
        one.made_at for which, most in limits for one in others.filter(which)[most - 1 : most]
    ]
    return max(in_the_way) + WINDOW - timezone.now() if in_the_way else None


def _remember_browser(response: HttpResponse, account: str) -> None:
    response.set_signed_cookie(
        _cookie(account),
        secrets.token_hex(16),
        salt=account,
        max_age=_REMEMBERED,
        path=reverse("sign-in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _cookie(account: str) -> str:
    return f"essaygrade_known_{account[:12]}"


def _account(username: str) -> str:
    """Normalised as the sign-in form does it, so that another spelling is no fresh start."""
    return _digest(unicodedata.normalize("NFKC", username.strip()[:1000]))


def _network(address: str) -> str:
    try:
        parsed = ip_address(address)
    except ValueError:
        return address  # A Unix socket has none.
    if isinstance(parsed, IPv6Address):
        # One subscriber has a whole /64.
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


def _digest(text: str) -> str:
    key = str(settings.SECRET_KEY)
    return salted_hmac("essaygrade.sign-in-limits", text, key, algorithm="sha256").hexdigest()
