"""The administrator's list of accounts, and the page of one."""

from functools import wraps

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, TextField, Value
from django.db.models.functions import Coalesce, Lower, NullIf
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.researchers import set_researcher
from essaygrade.accounts import forms, invitations, passwords, standing
from essaygrade.accounts.links import withdraw, working
from essaygrade.accounts.views.handing_over import hand_over
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.core.wording import clean_label
from essaygrade.courses.access import View, for_administrators, refuse, signed_in_user
from essaygrade.courses.models import Role, User
from essaygrade.courses.notices import can_mail_now

_PER_PAGE = 50
_KINDS = {
    "administrators": Q(is_staff=True),
    "researchers": Q(is_researcher=True),
    "local": Q(is_local=True),
    "lms": Q(is_local=False),
    "disabled": Q(is_active=False),
}


def _on_account(view: View) -> View:
    """Call the view with the route's account. Its `Refused` is shown on that account's page."""

    @for_administrators
    @wraps(view)
    def found(request: HttpRequest, account_id: int) -> HttpResponse:
        user = get_object_or_404(standing.managed_accounts(), pk=account_id)
        try:
            return view(request, user)
        except Refused as refusal:
            return refuse(request, refusal, reverse("account", args=[user.pk]))

    return found


@for_administrators
@require_GET
def accounts(request: HttpRequest) -> HttpResponse:
    words, kind = clean_label(request.GET.get("q", ""))[:200], request.GET.get("kind", "")
    found = standing.managed_accounts().filter(_KINDS.get(kind, Q()))
    for word in words.split()[:10]:
        own = Q(username__icontains=word) | Q(email__icontains=word)
        found = found.filter(Q(display_name__icontains=word) | own & Q(is_local=True))
    name = Coalesce(NullIf("display_name", Value("")), "username", output_field=TextField())
    page = Paginator(found.order_by(Lower(name), "pk"), _PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "words": words,
        "kind": kind,
        "invitations": working(invitations.invitations()),
    }
    return render(request, "accounts/list.html", context)


@for_administrators
def invite(request: HttpRequest) -> HttpResponse:
    form = forms.InvitationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        asked = form.cleaned_data
        terms = _("Whoever opens it gets the account. It works once, within %(days)s days.")
        try:
            return hand_over(
                request,
                lambda: invitations.invite(signed_in_user(request), **asked),
                asked.get("email", ""),
                reverse("accounts"),
                heading=_("Invitation for %(name)s") % {"name": asked["name"]},
                terms=terms % {"days": invitations.LIFETIME.days},
            )
        except Refused as refusal:
            form.add_error("username", str(refusal))
    return render(request, "accounts/invite.html", {"form": form})


@for_administrators
@require_POST
def withdraw_invitation(request: HttpRequest) -> HttpResponse:
    form = forms.WithdrawalForm(request.POST)
    number = form.cleaned_data["invitation"] if form.is_valid() else 0
    if withdraw(signed_in_user(request), invitations.invitations().filter(pk=number)):
        messages.success(request, _("The invitation no longer works."))
    else:
        messages.warning(request, _("That invitation has been accepted, or had already ended."))
    return redirect("accounts")


@_on_account
@require_GET
def account(request: HttpRequest, user: User) -> HttpResponse:
    grading = user.memberships.exclude(role=Role.STUDENT).select_related("course")
    context = {
        "account": user,
        "memberships": grading.order_by("-course__created_at"),
        "resets": working(passwords.resets_of(user)),
        "can_mail": bool(user.email) and can_mail_now(),
    }
    return render(request, "accounts/account.html", context)


@_on_account
@require_POST
def set_role(request: HttpRequest, user: User) -> HttpResponse:
    form, actor = posted(request, forms.RoleForm), signed_in_user(request)
    if form["give"] and not user.is_local:
        raise Refused(_("An account from an LMS has only the roles that the LMS gives it."))
    if form["role"] == "researcher":
        set_researcher(user, form["give"], actor)
    else:
        standing.set_administrator(actor, user, form["give"])
    messages.success(request, _("Saved."))
    has_resigned = user == actor and form["role"] == "administrator" and not form["give"]
    return redirect("courses") if has_resigned else redirect("account", user.pk)


@_on_account
@require_POST
def disable(request: HttpRequest, user: User) -> HttpResponse:
    standing.disable(signed_in_user(request), user)
    messages.success(request, _("The account's sign-ins, links and API tokens have ended."))
    return redirect("account", user.pk)


@_on_account
@require_POST
def enable(request: HttpRequest, user: User) -> HttpResponse:
    standing.enable(signed_in_user(request), user)
    messages.success(request, _("The account can sign in again."))
    # One that an LMS has made a student meanwhile is no longer listed.
    is_listed = standing.managed_accounts().filter(pk=user.pk).exists()
    return redirect("account", user.pk) if is_listed else redirect("accounts")


@_on_account
@require_POST
def reset(request: HttpRequest, user: User) -> HttpResponse:
    form = posted(request, forms.ResetForm)
    return hand_over(
        request,
        lambda: passwords.offer_reset(signed_in_user(request), user, **form),
        user.email if form["by_mail"] else "",
        reverse("account", args=[user.pk]),
        heading=_("New password for %(name)s") % {"name": user},
        terms=_("Whoever opens it can set the password. It works once, within 24 hours."),
    )


@_on_account
@require_POST
def withdraw_reset(request: HttpRequest, user: User) -> HttpResponse:
    if withdraw(signed_in_user(request), passwords.resets_of(user)):
        messages.success(request, _("The link no longer works."))
    else:
        messages.warning(request, _("That link has been used, or had already ended."))
    return redirect("account", user.pk)
