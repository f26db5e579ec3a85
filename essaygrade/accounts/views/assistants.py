"""An instructor's invitations to a course that has no LMS."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template import Context
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from essaygrade.accounts import forms, invitations
from essaygrade.accounts.links import withdraw, working
from essaygrade.accounts.views.handing_over import hand_over
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership


def part(page: Context) -> dict[str, Any]:
    """For the Graders page."""
    waiting = invitations.invitations().filter(course=page["course"])
    return {"form": forms.AssistantForm(auto_id="invited_%s"), "invitations": working(waiting)}


@for_instructors
def invite(request: HttpRequest, member: Membership) -> HttpResponse:
    back = reverse("graders", args=[member.course_id])
    if request.method != "POST":
        return redirect(back)
    form = forms.AssistantForm(request.POST)
    if not form.is_valid():
        return render(request, "accounts/assistant.html", {"course": member.course, "form": form})
    asked = form.cleaned_data
    terms = _("Whoever opens it can grade this course. It works once, within %(days)s days.")
    return hand_over(
        request,
        lambda: invitations.invite_assistant(member.user, member.course, **asked),
        asked.get("email", ""),
        back,
        course=member.course,
        heading=_("Invitation for %(name)s") % {"name": asked["name"]},
        terms=terms % {"days": invitations.LIFETIME.days},
    )


@for_instructors
@require_POST
def withdraw_invitation(request: HttpRequest, member: Membership) -> HttpResponse:
    form = forms.WithdrawalForm(request.POST)
    number = form.cleaned_data["invitation"] if form.is_valid() else 0
    if withdraw(member.user, invitations.invitations().filter(pk=number, course=member.course)):
        messages.success(request, _("The invitation no longer works."))
    else:
        messages.warning(request, _("That invitation has been accepted, or had already ended."))
    return redirect("graders", member.course_id)
