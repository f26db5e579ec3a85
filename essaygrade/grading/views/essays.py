"""The list of essays, and reading and marking one."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.answers.records import Kind
from essaygrade.courses.access import for_graders, is_htmx
from essaygrade.courses.models import Membership
from essaygrade.grading import arguments, essay_marks
from essaygrade.grading.essays import Essays
from essaygrade.grading.filters import counted, points
from essaygrade.grading.forms import ArgumentForm, DecisionForm, MarkForm, PassagesForm, posted
from essaygrade.grading.marks import mark_answers, marks_by_answer
from essaygrade.grading.views.arguments import find_argument
from essaygrade.grading.views.lookup import find_analysed, page_context


@for_graders
@require_GET
def essay_list(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    rows = Essays(question, analysis).rows()
    ready = [row for row in rows if row.can_be_marked_unread]
    context = {"rows": rows, "ready": ready, "in_doubt": sum(bool(r.suggested) for r in ready)}
    return render(request, "grading/essays.html", page_context(member, question) | context)


@for_graders
@require_POST
def mark_all(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, _ = find_analysed(member, question_id, Kind.ESSAY)
    count = essay_marks.mark_by_arguments(member.user, question)
    messages.success(request, f"Marked {counted(count, 'essay')} by confirmed arguments.")
    return redirect("essays", member.course_id, question_id)


@for_graders
@require_GET
def essay(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    context = _reader(member, question, analysis, answer_id, request.GET.get("sentence", ""))
    template = "grading/_essay_update.html" if is_htmx(request) else "grading/essay.html"
    return render(request, template, context)


@for_graders
@require_POST
def decide(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int, argument_id: int
) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    get_object_or_404(question.current_answers(), pk=answer_id)
    argument = find_argument(question, argument_id)
    form = posted(request, DecisionForm)
    arguments.decide(member.user, argument, form["passages"], form["verdict"])
    context = _reader(member, question, analysis, answer_id, request.POST.get("sentence", ""))
    return render(request, "grading/_essay_update.html", context)


@for_graders
@require_POST
def name_sentence(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    """Make a new argument of a sentence, for a point that no cluster holds."""
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    get_object_or_404(question.current_answers(), pk=answer_id)
    form, passages = posted(request, ArgumentForm), posted(request, PassagesForm)["passages"]
    with transaction.atomic():
        argument = arguments.create_argument(
            member.user, question, form["name"], form["points"], passages
        )
        arguments.decide(member.user, argument, passages, True)
    return render(
        request, "grading/_essay_update.html", _reader(member, question, analysis, answer_id, "")
    )


@for_graders
@require_POST
def mark(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    """Save the mark and go on to the next unmarked essay, or clear it and stay."""
    question, _ = find_analysed(member, question_id, Kind.ESSAY)
    answer = get_object_or_404(question.answers, pk=answer_id)
    form = posted(request, MarkForm)
    route = [member.course_id, question_id]
    if form["action"] == "clear":
        mark_answers(member.user, question, [answer_id], None)
        return HttpResponseClientRedirect(reverse("essay", args=[*route, answer_id]))
    saved = essay_marks.mark_essay(
        member.user, question, answer_id, form["points"], form["feedback"]
    )

    order = list(question.current_answers().values_list("pk", flat=True))
    place, marked = order.index(answer_id), marks_by_answer(question)
    messages.success(request, f"Saved the mark: {points(saved.points)} for {answer.student}.")
    for following in order[place:] + order[:place]:
        if following not in marked:
            return HttpResponseClientRedirect(reverse("essay", args=[*route, following]))
    return HttpResponseClientRedirect(reverse("essays", args=route))


def _reader(
    member: Membership, question: Question, analysis: Analysis, answer_id: int, chosen: str
) -> dict[str, Any]:
    answer = get_object_or_404(question.current_answers(), pk=answer_id)
    essays = Essays(question, analysis)
    rows, sentences = essays.rows(), essays.sentences(answer)
    place = next(place for place, row in enumerate(rows) if row.answer == answer)
    labels = [match for sentence in sentences for match in sentence.labels]
    return page_context(member, question) | {
        "row": rows[place],
        "documents": list(answer.documents.all()),
        "number": place + 1,
        "previous": rows[place - 1] if place else None,
        "next": rows[place + 1] if place + 1 < len(rows) else None,
        "sentences": sentences,
        "selected": next((one for one in sentences if str(one.quote.passage) == chosen), None),
        "checklist": [(a, [m for m in labels if m.argument == a]) for a in essays.arguments],
    }
