"""The essay-by-argument matrix, its cells' evidence, and marking essays unread."""

import zlib
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.answers.records import Kind
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders, is_htmx
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.actions import decision_revision
from essaygrade.grading.essays import arguments, marks
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.matrix import GradingStatus, matrix_rows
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
    status, show = GradingStatus(essays), request.GET.get("show", "")
    listed = {"ungraded": status.ungraded, "unread": status.unread}.get(show, essays.answer_ids)
    page = Paginator(listed, _ROWS_PER_PAGE, orphans=10).get_page(request.GET.get("page"))
    context |= _offers(essays, status) | {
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
        context |= _offers(essays, GradingStatus(essays)) | {
            "row": matrix_rows(essays, [answer_id])[0]
        }
    return render(request, "grading/essays/_cell.html", context)


@for_graders
@require_POST
def mark_all(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_analysed(member, question_id, Kind.ESSAY)[0]
    with guarded(request, question):
        count = marks.mark_by_arguments(member.user, question)
    return _marked_unread(request, member, question_id, count)


@for_graders
@require_POST
def accept(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    essays = Essays(question, analysis)
    suggested = {
        argument: [essays.passage(row) for row in rows.values()]
        for argument, rows in essays.acceptable.items()
    }
    with guarded(request, question):
        if request.POST.get("offer") != _offer(essays, decision_revision(question_id)):
            raise Refused(_("The suggestions have changed since this page was loaded. Reload it."))
        count = marks.accept_suggestions(member.user, question, suggested, essays.doubtful)
    if not count:
        messages.success(request, _("Accepted the surest suggestions. Now review the others."))
        return HttpResponseClientRefresh()
    return _marked_unread(request, member, question_id, count)


def _offers(essays: Essays, status: GradingStatus) -> dict[str, Any]:
    ready, with_suggestions = status.ready(), status.with_suggestions()
    waiting = essays.doubtful.intersection(status.ungraded)
    return notice(essays) | {
        "grading_status": status,
        "ready": len(ready),
        "with_suggestions": len(with_suggestions),
        "acceptable": len({*ready, *with_suggestions} - waiting),
        "waiting": len({*ready, *with_suggestions} & waiting),
        "offer": _offer(essays, decision_revision(essays.question.pk)),
    }


def _offer(essays: Essays, revision: int) -> str:
    """The grader accepts only the suggestions that the page counted."""
    rows = [(one.pk, sorted(rows.values())) for one, rows in essays.acceptable.items()]
    return f"{essays.analysis.pk} {revision} {zlib.crc32(str(rows).encode())}"


def _marked_unread(
    request: HttpRequest, member: Membership, question_id: int, count: int
) -> HttpResponse:
    told = ngettext(
        "Marked %(count)s essay without reading it. An audit shows how far to trust that.",
        "Marked %(count)s essays without reading them. An audit shows how far to trust that.",
        count,
    )
    messages.success(request, told % {"count": count})
    matrix = reverse("essays", args=[member.course_id, question_id])
    return HttpResponseClientRedirect(matrix) if is_htmx(request) else redirect(matrix)
