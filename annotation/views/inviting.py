"""Giving out and withdrawing Label Studio's sign-up link."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import forms
from annotation.models import Dataset
from annotation.views.access import for_researchers, project_of
from annotation.workflow import inviting
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_administrators, signed_in_user
from essaygrade.courses.notices import can_mail_now


@for_researchers
def by_researcher(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    user, project = signed_in_user(request), project_of(dataset)
    context = {"dataset": dataset, "project": project, "can_mail": can_mail_now()}
    try:
        if project.is_draft:
            raise Refused(_("Send the essays first."))
        inviting.require_inviter(user)
    except Refused as refusal:
        context["refusal"] = refusal
    else:
        if request.method == "POST":
            if "withdraw" in request.POST:
                _withdraw(request)
                return redirect(request.path)
            if address := posted(request, forms.AnnotatorForm)["email"]:
                inviting.email_sign_up_link(user, dataset, address)
                told = _("The link is being emailed to %(address)s.") % {"address": address}
                messages.success(request, told)
                return redirect(request.path)
            # In the reply itself: a message would be stored in the session.
            context["link"] = inviting.sign_up_link(user, dataset)
    return render(request, "annotation/workflow/invite.html", context)


@for_administrators
@require_POST
def by_administrator(request: HttpRequest) -> HttpResponse:
    try:
        if "withdraw" not in request.POST:
            link = inviting.sign_up_link(signed_in_user(request))
            return render(request, "annotation/sign_up_link.html", {"link": link})
        _withdraw(request)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("research-settings")


@for_administrators
@require_POST
def set_inviters(request: HttpRequest) -> HttpResponse:
    inviting.let_researchers_invite(signed_in_user(request), "any_researcher" in request.POST)
    messages.success(request, _("Saved."))
    return redirect("research-settings")


def _withdraw(request: HttpRequest) -> None:
    inviting.withdraw_sign_up_link(signed_in_user(request))
    messages.success(
        request, _("The link no longer works. Those who have signed up can still sign in.")
    )
