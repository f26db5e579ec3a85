"""Looking over short answers a sheet at a time, or accepting the surest unseen."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.analysis.api import current_analysis
from essaygrade.answers.records import Kind
from essaygrade.core.errors import Refused
from essaygrade.core.forms import asked, posted
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.scope import scope_of
from essaygrade.grading.short_answers.bulk_accept import accept_offer, acceptable, offer_of
from essaygrade.grading.short_answers.forms import SheetForm, VerdictsForm
from essaygrade.grading.short_answers.lines import MarkedClass
from essaygrade.grading.short_answers.looking_over import look_over
from essaygrade.grading.short_answers.plan import Plan
from essaygrade.grading.short_answers.sheet import sheet_of
from essaygrade.grading.short_answers.trail import following, trail_of
from essaygrade.grading.team.claims import claim_first
from essaygrade.grading.web.checks import check_if_accepted
from essaygrade.grading.web.lookup import find_analysed, find_short, guarded, page_context


@for_graders
@require_GET
def sheet(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_short(member, question_id)
    context, analysis = page_context(member, question), current_analysis(question)
    if analysis is None:
        return redirect("grade", member.course_id, question_id)
    with following(request, question) as trail:
        trail.reads_all = False
        plan = Plan(member.user, MarkedClass(question, analysis), trail)
    context |= _sheet(member, plan, asked(request, SheetForm)["unseen"])
    return render(request, "grading/short_answers/sheet.html", context)


@for_graders
@require_POST
def confirm(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    verdicts = posted(request, VerdictsForm)["lines"]
    if not verdicts:
        raise Refused(_("Scroll to the end of an answer first. Only those on screen are marked."))
    with guarded(request, question):
        look_over(member.user, question, verdicts)
    context = page_context(member, question, is_update=True)
    plan = Plan(member.user, MarkedClass(question, analysis), trail_of(request, question))
    context |= _sheet(member, plan, posted(request, SheetForm)["unseen"])
    if not context["piles"]:
        return HttpResponseClientRedirect(reverse("grade", args=[member.course_id, question_id]))
    return render(request, "grading/short_answers/_sheet_update.html", context)


@for_graders
@require_POST
def accept(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_analysed(member, question_id, Kind.SHORT)[0]
    with guarded(request, question):
        count = accept_offer(member.user, question, request.POST.get("offer", ""))
    told = ngettext("Accepted %(count)s prediction.", "Accepted %(count)s predictions.", count)
    messages.success(request, told % {"count": count})
    return HttpResponseClientRedirect(reverse("grade", args=[member.course_id, question_id]))


def _sheet(member: Membership, plan: Plan, with_unseen: bool) -> dict[str, Any]:
    question = plan.marked.question
    lines = plan.predicted + plan.all_unseen if with_unseen else plan.to_look_over
    piles = sheet_of(member.user, plan.marked, lines)
    shown = [pk for pile in piles for one in pile.lines for pk in one.line.ids]
    claim_first(member.user, question, [shown], check_share=False)
    context: dict[str, Any] = {"plan": plan, "piles": piles, "with_unseen": with_unseen}
    # A limited assistant cannot audit.
    sure = [] if scope_of(question).is_limited else acceptable(plan)
    texts = [line.text for line in sure for _row in line.rows]
    if (check := check_if_accepted(question.assessment, texts)).is_by_audit:
        context |= {"shortcut": check, "offer": offer_of(plan, sure)}
    return context
