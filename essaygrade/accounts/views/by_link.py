"""Where a link leads. Opening it changes nothing, since mail scanners open every link."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from essaygrade.accounts import invitations, passwords
from essaygrade.accounts.links import Unusable, find_link
from essaygrade.accounts.models import Link, Purpose
from essaygrade.core.errors import Refused
from essaygrade.courses.access import signed_in_user
from essaygrade.courses.models import User


@login_not_required
@never_cache
@sensitive_post_parameters()
def follow(request: HttpRequest, token: str) -> HttpResponse:
    try:
        link = find_link(token)
        if link.purpose == Purpose.EMAIL:
            return _confirm_address(request, link)
        if "join" in request.POST and request.user.is_authenticated:
            invitations.join(link, signed_in_user(request))
            return redirect("course", link.course_id)
        return _choose_password(request, link)
    except Refused as refusal:
        status = 410 if isinstance(refusal, Unusable) else refusal.status
        return render(request, "accounts/link_ended.html", {"reason": refusal}, status=status)


def _choose_password(request: HttpRequest, link: Link) -> HttpResponse:
    account = link.user or User(username=link.username)
    form = SetPasswordForm(account, request.POST if request.method == "POST" else None)
    if form.is_valid():
        finish = passwords.reset if link.user else invitations.accept
        user = finish(link, form.cleaned_data["new_password1"])
        login(request, user)
        told = _("Your password is set. Your username is %(name)s.") % {"name": user.username}
        messages.success(request, told)
        return redirect("course", link.course_id) if link.course_id else redirect("courses")
    context: dict[str, object] = {"link": link, "username": account.username, "form": form}
    if link.course and request.user.is_authenticated:
        context["why_not_join"] = invitations.why_not_join(link, signed_in_user(request))
    return render(request, "accounts/choose_password.html", context)


def _confirm_address(request: HttpRequest, link: Link) -> HttpResponse:
    # Or a stranger at a mistyped address could confirm it, and then reset the password.
    if not request.user.is_authenticated:
        return redirect_to_login(request.path)
    if request.user != link.user:
        raise Refused(
            _("This link is for another account. Sign in to that one, and open it again.")
        )
    if request.method != "POST":
        return render(request, "accounts/confirm_email.html", {"link": link})
    passwords.confirm_address(link)
    messages.success(request, _("Your email address is confirmed."))
    return redirect("password")
