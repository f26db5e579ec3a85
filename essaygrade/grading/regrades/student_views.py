"""Taking a student's request from their page of released marks."""

from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_members
from essaygrade.courses.models import Membership
from essaygrade.grading.regrades.asking import ask, threads_of
from essaygrade.grading.regrades.forms import AskForm
from essaygrade.grading.release.released import Report, reports_for


class _NotShown(Refused):
    status = 403


@for_members
def ask_regrade(request: HttpRequest, member: Membership) -> HttpResponse:
    if member.can_grade:
        return redirect("course", member.course_id)
    return take_request(request, reports_for(member) if request.POST else [])


def take_request(request: HttpRequest, reports: Iterable[Report]) -> HttpResponse:
    """Store a posted request about a mark in these reports, and show it in its form's place."""
    for report in reports:
        for mark, _stretches in report.answers:
            if str(mark["answer_id"]) == request.POST.get("answer"):
                ask(report.delivery, mark, posted(request, AskForm)["reason"])
                thread = threads_of(report.delivery)[mark["answer_id"]]
                context = {"thread": thread, "mark": mark, "is_new": True}
                return render(request, "grading/regrades/_thread.html", context)
    # The same whether it is hidden, another's or nobody's.
    raise _NotShown(_("That mark is not on your page now. Copy your text, and reload the page."))
