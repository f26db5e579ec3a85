"""Reading and marking one essay."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Answer, Question
from essaygrade.answers.records import Kind
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders, is_htmx
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions import comments
from essaygrade.grading.decisions.inventory import take_inventory
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.rubric import live_arguments
from essaygrade.grading.decisions.totals import argument_sum
from essaygrade.grading.essays import arguments, marks
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.forms import CommentForm, RemarksForm, posted_argument
from essaygrade.grading.essays.reader import Check, Reading
from essaygrade.grading.essays.steps import address
from essaygrade.grading.essays.views.second_stage import notice
from essaygrade.grading.essays.worklist import Worklist
from essaygrade.grading.models import Argument
from essaygrade.grading.team.anonymity import author_label
from essaygrade.grading.team.claims import claim_first, held_by_colleague
from essaygrade.grading.web.forms import DecisionForm, MarkForm, PassagesForm
from essaygrade.grading.web.lookup import (
    find_analysed,
    find_answer,
    find_argument,
    guarded,
    page_context,
)
from essaygrade.grading.web.tags import points

_COMMENTS_OFFERED = 200


@for_graders
@require_GET
def essay(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    analysis, answer = _find(member, question_id, answer_id)
    if is_htmx(request):
        return _update(request, member, analysis, answer)
    context = _reader(request, member, analysis, answer)
    context["first_suggested"] = " ".join(map(_named, context["open_checks"]))
    order = context["essays"].answer_ids
    place = order.index(answer_id)
    context |= notice(context["essays"]) | {
        "documents": list(answer.documents.all()),
        "number": place + 1,
        "previous": order[place - 1] if place else None,
        "next": order[place + 1] if place + 1 < len(order) else None,
        "colleague": held_by_colleague(member.user, answer_id),
        "used_comments": comments.used_comments(answer.question, _COMMENTS_OFFERED),
        "is_every": "every" in request.GET,
    }
    return render(request, "grading/essays/essay.html", context)


@for_graders
@require_GET
def next_essay(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    return redirect(_next(member, question, analysis, request.GET, request.GET.get("after", "")))


@for_graders
@require_POST
def decide(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int, argument_id: int
) -> HttpResponse:
    analysis, answer = _find(member, question_id, answer_id)
    argument, form = find_argument(answer.question, argument_id), posted(request, DecisionForm)
    with guarded(request, answer.question):
        arguments.decide(member.user, argument, form["passages"], form["verdict"])
    return _update(request, member, analysis, answer)


@for_graders
@require_POST
def confirm_all(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    """Confirm the suggestions that the page showed, each posted under its argument."""
    analysis, answer = _find(member, question_id, answer_id)
    shown: dict[Argument, list[Passage]] = {}
    for argument in live_arguments(answer.question):
        form = PassagesForm(request.POST, prefix=str(argument.pk))
        if form.is_valid():
            shown[argument] = form.cleaned_data["passages"]
    with guarded(request, answer.question):
        arguments.decide_many(member.user, answer.question, shown, True)
    return _update(request, member, analysis, answer)


@for_graders
@require_POST
def name_sentence(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    """Make a new argument of a passage, for a point that no cluster holds."""
    analysis, answer = _find(member, question_id, answer_id)
    fields, passages = posted_argument(request), _selected(request)
    with guarded(request, answer.question):
        arguments.create_argument(
            member.user, answer.question, examples=passages, confirmed=passages, **fields
        )
    return _update(request, member, analysis, answer)


@for_graders
@require_POST
def comment(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    analysis, answer = _find(member, question_id, answer_id)
    form = posted(request, CommentForm)
    with guarded(request, answer.question):
        if form["comment"]:
            text = "" if form["delete"] else form["text"]
            comments.change_comment(member.user, answer.question, form["comment"], text)
        else:
            comments.add_comment(member.user, answer.question, _selected(request)[0], form["text"])
    context = _reader(request, member, analysis, answer)
    context["used_comments"] = comments.used_comments(answer.question, _COMMENTS_OFFERED)
    return render(request, "grading/essays/_comment_update.html", context)


@for_graders
@require_POST
def remarks(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    analysis, answer = _find(member, question_id, answer_id)
    with guarded(request, answer.question):
        form = posted(request, RemarksForm)
        marks.save_remarks(member.user, answer.question, answer_id, **form)
    return render(
        request, "grading/essays/_total_update.html", _reader(request, member, analysis, answer)
    )


@for_graders
@require_POST
def mark(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    """Save the mark and go on to the next essay to read, or clear it and stay."""
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    answer = find_answer(question, answer_id)
    form = posted(request, MarkForm) | posted(request, RemarksForm)
    if form["action"] == "clear":
        with guarded(request, question):
            mark_answers(member.user, question, [answer_id], None, form["feedback"])
        route = [member.course_id, question_id, answer_id]
        return HttpResponseClientRedirect(reverse("essay", args=route))
    with guarded(request, question):
        saved = marks.mark_essay(
            member.user,
            question,
            answer_id,
            form["points"],
            form["feedback"],
            adjustment=form["adjustment"],
            may_earn_nothing="may_earn_nothing" in request.POST,
        )
    facts = {"points": points(saved.points), "student": author_label(request, answer)}
    messages.success(request, _("Saved the mark: %(points)s for %(student)s.") % facts)
    return HttpResponseClientRedirect(
        _next(member, question, analysis, request.POST, str(answer_id))
    )


def _find(member: Membership, question_id: int, answer_id: int) -> tuple[Analysis, Answer]:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    return analysis, find_answer(question, answer_id, current=True)


def _selected(request: HttpRequest) -> list[Passage]:
    if not request.POST.get("passages"):
        raise Refused(_("Select a sentence or a passage first."))
    passages: list[Passage] = posted(request, PassagesForm)["passages"]
    return passages


def _next(
    member: Membership, question: Question, analysis: Analysis, view: QueryDict, after: str
) -> str:
    """The address of the next essay that needs reading and that no colleague is reading.

    With `every` in the view, any ungraded essay does. After the last, Grade leads on.
    """
    take_inventory(question)
    essays, is_every = Essays(question, analysis), "every" in view
    work, order = Worklist(member.user, essays), essays.answer_ids
    waiting = set(work.ungraded if is_every else work.to_read)
    place = next((place + 1 for place, pk in enumerate(order) if str(pk) == after), 0)
    in_turn = ([pk] for pk in order[place:] + order[:place] if pk in waiting)
    if claimed := claim_first(member.user, question, in_turn, check_share=False):
        return address("essay", question, *claimed) + ("?every" if is_every else "")
    return address("grade", question)


def _update(
    request: HttpRequest, member: Membership, analysis: Analysis, answer: Answer
) -> HttpResponse:
    return render(
        request, "grading/essays/_essay_update.html", _reader(request, member, analysis, answer)
    )


def _named(check: Check) -> str:
    return f"{check.argument.pk}:{check.likeliest and check.likeliest.quote.passage}"


def _reader(
    request: HttpRequest, member: Membership, analysis: Analysis, answer: Answer
) -> dict[str, Any]:
    context = page_context(member, answer.question, is_update=is_htmx(request))
    essays = Essays(answer.question, analysis)
    reading = Reading(essays, answer)
    row, checklist = essays.rows([answer.pk])[0], reading.checklist()
    suggested = [check for check in checklist if check.state == "suggested"]
    # What a decision has brought forward was not there when the essay was read.
    if (first := (request.POST or request.GET).get("first_suggested")) is not None:
        suggested = [check for check in suggested if _named(check) in first.split()]
    return context | {
        "essays": essays,
        "answer": answer,
        "row": row,
        "remarks": row.remarks,
        "argument_sum": argument_sum(row.arguments),
        "reading": reading,
        "checklist": checklist,
        "missing": sum(check.state == "missing" for check in checklist),
        "open_checks": suggested,
    }
