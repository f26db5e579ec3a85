"""What people do for their own account by email."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template import Context
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from essaygrade.accounts import forms, passwords
from essaygrade.core.errors import Refused
from essaygrade.courses.access import signed_in_user
from essaygrade.courses.notices import can_mail_now


def part(page: Context) -> dict[str, Any]:
    """For the page of one's own account."""
    return {"form": forms.AddressForm(page["user"]) if can_mail_now() else None}


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    """The sign-in limits' middleware limits this too."""
    if not can_mail_now():
        return render(request, "accounts/forgotten.html")
    form = forms.ForgottenForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/forgotten.html", {"form": form})
    passwords.ask_for_reset(form.cleaned_data["username"])
    told = _(
        "If that account has an email address, a link is on its way there. If none comes, ask the "
        "site's administrator."
    )
    messages.info(request, told)
    return redirect("sign-in")


@sensitive_post_parameters()
def address(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    if request.method != "POST" or not (user.is_local and can_mail_now()):
        return redirect("password")
    form = forms.AddressForm(user, request.POST)
    if form.is_valid():
        email = form.cleaned_data["email"]
        try:
            if email and email != user.email:
                passwords.ask_for_address(user, email)
                told = _("To finish, open the link that is being emailed to %(address)s.")
                messages.info(request, told % {"address": email})
            else:
                passwords.set_address(user, email)
                messages.success(request, _("Saved."))
            return redirect("password")
        except Refused as refusal:
            form.add_error(None, str(refusal))
    return render(request, "accounts/email.html", {"form": form})
