"""Giving a new link to its maker to pass on, or saying that it is being emailed."""

from collections.abc import Callable

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from essaygrade.courses.notices import site_link
from essaygrade.courses.repeats import secret_once


def hand_over(
    request: HttpRequest, make: Callable[[], str], emailed_to: str, back: str, **page: object
) -> HttpResponse:
    """`make` returns the link's path. `page` has the `heading` and `terms` to show with it."""
    path = secret_once(request, make)
    if emailed_to:
        told = _("The link is being emailed to %(address)s.") % {"address": emailed_to}
        messages.success(request, told)
    elif not path:
        told = _("That link has been made, and cannot be shown again. Withdraw it to make another.")
        messages.warning(request, told)
    else:
        # A site without an address of its own answers only on this machine.
        link = site_link(path) if settings.SITE_URL else request.build_absolute_uri(path)
        # In the reply itself: a message would be stored in the session.
        return render(request, "accounts/link_made.html", {"link": link, "back": back} | page)
    return redirect(back)
