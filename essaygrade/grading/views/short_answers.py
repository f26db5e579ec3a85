"""Groups of short answers, and marking them."""

from decimal import Decimal
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.answers.records import Kind
from essaygrade.courses.access import for_graders
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.forms import ShortAnswerMarkForm, posted
from essaygrade.grading.groups import Group, groups_of
from essaygrade.grading.marks import mark_answers, mark_group
from essaygrade.grading.views.lookup import find_analysed, page_context

_GROUPS_PER_PAGE = 30


def render_groups(
    request: HttpRequest, question: Question, analysis: Analysis, context: dict[str, Any]
) -> HttpResponse:
    page = _page(groups_of(question, analysis), request.GET.get("page"))
    return render(request, "grading/groups.html", context | {"analysis": analysis, "page": page})


@for_graders
@require_GET
def whole_group(
    request: HttpRequest, member: Membership, question_id: int, number: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    if _is_stale(request.GET.get("analysis"), analysis):
        return HttpResponseClientRefresh()
    return _render_update(
        request, member, question, analysis, number, True, request.GET.get("page")
    )


@for_graders
@require_POST
def mark(request: HttpRequest, member: Membership, question_id: int, number: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    form = posted(request, ShortAnswerMarkForm)
    if form["action"] == "save" and form["points"] is None:
        raise Refused("Enter the points to give.")
    by_action = {"save": form["points"], "full": question.max_points, "zero": Decimal(0)}
    points = by_action.get(form["action"])
    feedback = form["feedback"]
    # One click changes the points, and the feedback that was written for the old ones must go.
    if (
        form["action"] != "save"
        and points != form["old_points"]
        and feedback == form["old_feedback"]
    ):
        feedback = ""
    if form["shown"]:
        mark_group(member.user, question, form["answers"], set(form["shown"]), points, feedback)
    else:
        mark_answers(member.user, question, form["answers"], points, feedback)
    # The mark went to the answers that the grader saw, even if they have been regrouped since.
    if _is_stale(request.POST.get("analysis"), analysis):
        return HttpResponseClientRefresh()
    return _render_update(
        request, member, question, analysis, number, form["expanded"], form["page"]
    )


def _render_update(
    request: HttpRequest,
    member: Membership,
    question: Question,
    analysis: Analysis,
    number: int,
    expanded: bool,
    page_number: int | str | None,
) -> HttpResponse:
    """One group anew, and the predictions of the others on its page."""
    groups = groups_of(question, analysis, number if expanded else None)
    group = next((group for group in groups if group.number == number), None)
    if group is None:
        return HttpResponseClientRefresh()
    context = {
        "analysis": analysis,
        "group": group,
        "expanded": expanded,
        "page": _page(groups, page_number),
    }
    return render(request, "grading/_group_update.html", page_context(member, question) | context)


def _page(groups: list[Group], number: int | str | None) -> "Page[Group]":
    return Paginator(groups, _GROUPS_PER_PAGE, orphans=10).get_page(number)


def _is_stale(shown_analysis: str | None, analysis: Analysis) -> bool:
    return shown_analysis != str(analysis.pk)
