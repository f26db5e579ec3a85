"""Groups of short answers: marking them, moving answers among them, and regrouping."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRefresh

from essaygrade.analysis.api import current_analysis, request_second_stage
from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Fineness, Question
from essaygrade.answers.records import Kind
from essaygrade.core.forms import asked, posted
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.questions import change_options
from essaygrade.grading.decisions.scope import is_in_scope
from essaygrade.grading.learning.answer_job import unread_of
from essaygrade.grading.learning.predictions import predictions
from essaygrade.grading.short_answers.forms import (
    AnswersForm,
    DestinationsForm,
    ListingForm,
    MoveForm,
    PanelForm,
    RegroupForm,
)
from essaygrade.grading.short_answers.groups import Group, GroupPages, destinations, groups_in
from essaygrade.grading.short_answers.lines import AnswerLine, Chip, MarkedClass, fetch_authors
from essaygrade.grading.short_answers.moves import place_answers
from essaygrade.grading.short_answers.views.panel import save_mark
from essaygrade.grading.team.progress import progress_of
from essaygrade.grading.web.lookup import find_analysed, find_short, guarded, page_context

_DESTINATIONS = 8


def render_groups(
    request: HttpRequest, question: Question, analysis: Analysis, context: dict[str, Any]
) -> HttpResponse:
    listing = _listing(MarkedClass(question, analysis), asked(request, ListingForm))
    fetch_authors(line for group in listing["page"] for line in group.shown)
    steps = {"coarser": question.fineness - 1, "finer": question.fineness + 1}
    listing |= {name: str(step) for name, step in steps.items() if step in Fineness.values}
    if listing["analysis"].awaits_second_stage:
        # Asked as the page is drawn, since the second stage may have ended by then.
        listing["had_answers"] = lambda: (
            not (current_analysis(question) or analysis).awaits_second_stage
        )
    return render(request, "grading/short_answers/groups.html", context | listing)


@for_graders
@require_GET
def whole_group(
    request: HttpRequest, member: Membership, question_id: int, number: int
) -> HttpResponse:
    """Show more of a group: a page of its different answers, or else of its students."""
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    if _is_stale(request.GET.get("analysis"), analysis):
        return HttpResponseClientRefresh()
    view = asked(request, ListingForm)
    view["expanded"] = not view["more"]
    return _render_update(request, member, question, analysis, number, view)


@for_graders
@require_POST
def mark(request: HttpRequest, member: Membership, question_id: int, number: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    view = posted(request, ListingForm)
    save_mark(request, member, question, posted(request, PanelForm))
    # The mark went to the answers that the grader saw, even if they have been regrouped since.
    if _is_stale(request.POST.get("analysis"), analysis):
        return HttpResponseClientRefresh()
    return _render_update(request, member, question, analysis, number, view)


@for_graders
@require_GET
def other_groups(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    form = asked(request, DestinationsForm)
    marked = MarkedClass(question, analysis, keeps_first_groups=form["provisional"])
    rows = marked.rows_of(form["answers"])
    if not rows:
        raise Http404
    context = {"destinations": destinations(marked, rows[0], form["words"])[:_DESTINATIONS]}
    return render(request, "grading/short_answers/_destinations.html", context)


@for_graders
@require_POST
def move(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, form = find_short(member, question_id), posted(request, MoveForm)
    if form["to"] == "own":
        beside, told = form["answers"][0], _("Moved to a group of its own. No mark has changed.")
    elif form["to"] == "back":
        beside, told = None, _("Moved back to its suggested group. No mark has changed.")
    else:
        beside, told = int(form["to"]), _("Moved to the other group. No mark has changed.")
    with guarded(request, question):
        place_answers(member.user, question, form["answers"], beside)
    messages.success(request, told)
    return HttpResponseClientRefresh()


@for_instructors
@require_POST
def regroup(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, form = find_short(member, question_id), posted(request, RegroupForm)
    with guarded(request, question):
        change_options(member.user, question, fineness=form["fineness"])
    return HttpResponseClientRefresh()


@for_graders
@require_GET
def predicted_items(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Show in the panel the rubric items predicted for the chosen line."""
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    answer_id = asked(request, AnswersForm)["answers"][0]
    if not is_in_scope(question, answer_id):
        raise Http404
    items = predictions(question, analysis).of_items(answer_id)
    context = {"predicted_items": items, "predicted_for": answer_id}
    return render(request, "grading/short_answers/_predicted_items.html", context)


@for_graders
@require_http_methods(["GET", "POST"])
def second_stage(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Show the second model's progress. A post tries it again."""
    question = find_short(member, question_id)
    if request.method == "POST":
        request_second_stage(question)
    left = unread_of(question)
    context = {
        "course": member.course,
        "question": question,
        "still_unread": left,
        # It is asked for every second, and the template needs this only once the job has ended.
        "progress": lambda: progress_of([question])[0],
        "has_ended": True,
        "had_answers": "answers" in request.GET,
    }
    return render(request, "grading/web/_second_stage.html", context)


def _listing(marked: MarkedClass, view: dict[str, Any]) -> dict[str, Any]:
    pages = GroupPages(groups_in(marked, view["ungraded"]))
    page = pages.get_page(view["page"])
    others = [*range(page.number + 1, pages.num_pages + 1), *range(1, page.number)]
    unfinished = (n for n in others if any(group.unmarked for group in pages.page(n)))
    return {
        "analysis": marked.analysis,
        "marked_class": marked,
        "page": page,
        "ungraded": "" if view["ungraded"] is None else str(view["ungraded"]),
        "unfinished_page": next(unfinished, None),
        "items": list(marked.items.values()),
        "flags": len(marked.inconsistent),
    }


def _render_update(
    request: HttpRequest,
    member: Membership,
    question: Question,
    analysis: Analysis,
    number: int,
    view: dict[str, Any],
) -> HttpResponse:
    """One group anew, and the predictions of the others on its page."""
    context = page_context(member, question, is_update=True)
    marked = MarkedClass(question, analysis, keeps_first_groups=view["provisional"])
    context |= _listing(marked, view)
    page = context["page"]
    group = next((group for group in page.paginator.object_list if group.number == number), None)
    if group is None:
        return HttpResponseClientRefresh()
    if view["expanded"]:
        group.show_each(view["skip"] or 0)
    elif view["more"]:
        group.show_more(view["skip"] or 0)
    fetch_authors(group.shown)
    watched = [AnswerLine(marked, [row]) for row in marked.rows_of(view["watched"])]
    context |= {"group": group, "chips": _chips(list(page), watched)}
    return render(request, "grading/short_answers/_group_update.html", context)


def _chips(groups: list[Group], watched: list[AnswerLine]) -> dict[str, Chip]:
    """By the id of the row that shows each."""
    chips = {f"line-{line.pk}": line.chip for line in watched}
    for group in (group for group in groups if group.unmarked):
        chips[f"head-{group.number}"] = group.chip
        for part in (part for part in group.subgroups if part.has_head and part.shown):
            chips[f"head-{group.number}-{part.number}"] = part.chip
        chips |= {f"line-{line.pk}": line.chip for line in group.shown if not line.mark}
    return chips


def _is_stale(shown_analysis: str | None, analysis: Analysis) -> bool:
    return shown_analysis != str(analysis.pk)
