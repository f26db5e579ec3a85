"""Near-identical short answers that were given different points."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from essaygrade.analysis.api import current_analysis
from essaygrade.answers.records import Kind
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.short_answers.forms import PanelForm
from essaygrade.grading.short_answers.lines import (
    MarkedClass,
    comma_ids,
    fetch_authors,
    rows_by_number,
)
from essaygrade.grading.short_answers.views.panel import save_mark
from essaygrade.grading.web.lookup import find_analysed, find_short, page_context

_SETS_PER_PAGE = 15


@for_graders
@require_GET
def flags(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_short(member, question_id)
    context, analysis = page_context(member, question), current_analysis(question)
    if analysis is None:
        return redirect("question", member.course_id, question_id)
    marked = MarkedClass(question, analysis)
    page = Paginator(sorted(marked.inconsistent), _SETS_PER_PAGE).get_page(request.GET.get("page"))
    context |= {"page": page} | _sets(marked, list(page))
    return render(request, "grading/short_answers/flags.html", context)


@for_graders
@require_POST
def mark(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.SHORT)
    form = posted(request, PanelForm)
    save_mark(request, member, question, form)
    if request.POST.get("analysis") != str(analysis.pk):
        return HttpResponseClientRefresh()
    context, marked = page_context(member, question), MarkedClass(question, analysis)
    numbers = {marked.near_twins[row] for row in marked.rows_of(form["answers"])}
    return render(
        request,
        "grading/short_answers/_flags_update.html",
        context | _sets(marked, sorted(numbers)),
    )


def _sets(marked: MarkedClass, numbers: list[int]) -> dict[str, Any]:
    members = rows_by_number(marked.rows, marked.near_twins)
    lines = {
        number: [
            line for twins in marked.identical(members[number]) for line in marked.lines(twins)
        ]
        for number in numbers
    }
    every = [line for some in lines.values() for line in some]
    fetch_authors(every)
    marks = standing_marks().filter(answer__in=[line.pk for line in every])
    by_answer = {one.answer_id: one for one in marks.select_related("marked_by", "decided_in")}
    sets = [
        {
            "number": number,
            "differs": number in marked.inconsistent,
            "answer_ids": comma_ids(pk for line in some for pk in line.ids),
            "lines": [(line, by_answer.get(line.pk)) for line in some],
        }
        for number, some in lines.items()
    ]
    return {"sets": sets, "items": list(marked.items.values()), "analysis": marked.analysis}
