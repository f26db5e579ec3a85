"""The essay-by-argument matrix, and its cells' evidence."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from essaygrade.answers.records import Kind
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership
from essaygrade.grading.essays import arguments
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.matrix import by_standing, matrix_rows
from essaygrade.grading.essays.views.second_stage import notice
from essaygrade.grading.web.forms import DecisionForm
from essaygrade.grading.web.lookup import (
    find_analysed,
    find_answer,
    find_argument,
    guarded,
    page_context,
)

_ROWS_PER_PAGE = 40
_NEAREST_SHOWN = 2


@for_graders
@require_GET
def essay_list(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    context = page_context(member, question)
    essays = Essays(question, analysis)
    standing, show = by_standing(essays), request.GET.get("show", "")
    show = show if show in standing else ""
    listed = standing.get(show, essays.answer_ids)
    page = Paginator(listed, _ROWS_PER_PAGE, orphans=10).get_page(request.GET.get("page"))
    context |= notice(essays) | {
        "essays": essays,
        "filters": _filters(standing),
        "show": show,
        "page": page,
        "summaries": essays.summaries(),
        "rows": matrix_rows(essays, list(page)),
    }
    return render(request, "grading/essays/essays.html", context)


@for_graders
@require_http_methods(["GET", "POST"])
def cell(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int, argument_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    answer = find_answer(question, answer_id, current=True)
    argument = find_argument(question, argument_id)
    if request.method == "POST":
        form = posted(request, DecisionForm)
        with guarded(request, question):
            arguments.decide(member.user, argument, form["passages"], form["verdict"])
    context = page_context(member, question)
    essays = Essays(question, analysis)
    matches = [match for match in essays.matches_in(answer) if match.argument == argument]
    found = [match for match in matches if match.state != "unlikely"]
    unlikely = sorted((one for one in matches if one not in found), key=lambda one: -one.score)
    is_found = any(match.present is not False for match in found)
    context |= {"answer": answer, "argument": argument, "found": found}
    context["nearest"] = [] if is_found else unlikely[:_NEAREST_SHOWN]
    if request.method == "POST":
        context |= {
            "essays": essays,
            "filters": _filters(by_standing(essays)),
            "show": request.POST.get("show", ""),
            "row": matrix_rows(essays, [answer_id])[0],
        }
    return render(request, "grading/essays/_cell.html", context)


def _filters(standing: dict[str, list[int]]) -> list[tuple[str, str, int]]:
    """The counts after the first add up to it."""
    labels = {
        "ungraded": _("No mark yet"),
        "unseen": _("Marked, but seen by nobody"),
        "looked-over": _("Looked over"),
        "read": _("Marked one by one"),
    }
    parts = [(key, labels[key], len(listed)) for key, listed in standing.items()]
    return [("", _("All essays"), sum(map(len, standing.values()))), *parts]
