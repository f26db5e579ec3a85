"""Students' own files, and marking from them. None of this needs an analysis."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.answers.models import Answer, Document, Question
from essaygrade.answers.points import format_points
from essaygrade.answers.readers.documents.showing import as_page_body
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses import log
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Event, Membership
from essaygrade.grading.decisions.marks import (
    current_marks,
    mark_answers,
    marked_ids,
    unreadable_ids,
)
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.scope import current_in_scope
from essaygrade.grading.decisions.totals import ZERO
from essaygrade.grading.models import FULL, Mark
from essaygrade.grading.pages.forms import AfterForm, OriginalMarkForm
from essaygrade.grading.team.anonymity import author_label, document_label, shows_names
from essaygrade.grading.team.claims import claim_first, held_by_colleague
from essaygrade.grading.web.forms import fixed_points
from essaygrade.grading.web.lookup import find_answer, find_question, guarded, page_context

_ROWS_SHOWN = 50
_PAGE = "text/html"
_SANDBOX = "sandbox; default-src 'none'"


@for_graders
@require_GET
def unreadable_list(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    context = page_context(member, question)
    answers = current_in_scope(question).filter(is_readable=False).select_related("student")
    pages = Paginator(answers.defer("text").prefetch_related("documents"), _ROWS_SHOWN)
    page = pages.get_page(request.GET.get("page"))
    marks = current_marks(answer.pk for answer in page)
    context |= {"page": page, "rows": [(answer, marks.get(answer.pk)) for answer in page]}
    return render(request, "grading/pages/originals.html", context)


@for_graders
@require_GET
def original(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    question = find_question(member, question_id)
    context = page_context(member, question)
    answer = find_answer(question, answer_id, current=True)
    if not answer.is_readable:
        claim_first(member.user, question, [[answer_id]], check_share=False)
    context |= {
        "answer": answer,
        "documents": list(answer.documents.all()),
        "mark": current_marks([answer_id]).get(answer_id),
        "items": list(live_items(question)),
        "colleague": held_by_colleague(member.user, answer_id),
    }
    return render(request, "grading/pages/original.html", context)


@for_graders
@require_POST
def mark(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    """Save the mark and go on to the next unmarked original, or clear it and stay."""
    question = find_question(member, question_id)
    answer = find_answer(question, answer_id)
    form = posted(request, OriginalMarkForm)
    route = [member.course_id, question_id]
    if form["action"] == "clear":
        with guarded(request, question):
            mark_answers(member.user, question, [answer_id], None, form["feedback"])
        return HttpResponseClientRedirect(reverse("original", args=[*route, answer_id]))
    with guarded(request, question):
        mark_answers(member.user, question, [answer_id], **_ticked_or_typed(question, answer, form))
        points = format_points(current_marks([answer_id])[answer_id].points)
    facts = {"points": points, "student": author_label(request, answer)}
    messages.success(request, _("Saved the mark: %(points)s for %(student)s.") % facts)
    if answer.is_readable:
        return HttpResponseClientRedirect(reverse("question", args=route))
    return _go_on(request, member, question, answer_id)


@for_graders
@require_POST
def next_ungraded(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    return _go_on(request, member, question, posted(request, AfterForm)["after"] or 0)


def _ticked_or_typed(question: Question, answer: Answer, form: dict[str, Any]) -> dict[str, Any]:
    """The ticked items add to the points in the field, if there are any."""
    points, items = form["points"], form["items"]
    earlier = current_marks([answer.pk]).get(answer.pk) or Mark()
    if (fixed := fixed_points(form["action"])) is not None:
        scoring = live_items(question).exclude(points=0).values_list("pk", flat=True)
        return {"points": fixed, "feedback": form["feedback"], "items": {*items} - {*scoring}}
    if points is None and not items:
        raise Refused(_("Enter the points to give."))
    start = FULL if earlier.is_full and points == question.max_points else points
    # The page has no field for an adjustment, so one must never be added to typed points.
    is_on_items = items and earlier.items and start == earlier.start
    adjustment = earlier.adjustment if is_on_items else ZERO
    return {"points": start, "feedback": form["feedback"], "items": items, "adjustment": adjustment}


def _go_on(
    request: HttpRequest, member: Membership, question: Question, after: int
) -> HttpResponse:
    route = [member.course_id, question.pk]
    waiting = unreadable_ids(question) - marked_ids(question)
    in_turn = sorted(waiting, key=lambda pk: (pk <= after, pk))
    if claimed := claim_first(member.user, question, ([pk] for pk in in_turn)):
        return HttpResponseClientRedirect(reverse("original", args=[*route, *claimed]))
    if waiting:
        messages.info(request, _("Colleagues are reading the originals that are still ungraded."))
    return HttpResponseClientRedirect(reverse("originals", args=route))


@for_graders
@require_GET
def download(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int, number: int
) -> HttpResponse:
    document = _find_document(member, question_id, answer_id, number)
    return _file_response(request, member, document, number, media_type="")


@for_graders
@require_GET
def view(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int, number: int
) -> HttpResponse:
    """Show a document or a photograph in the page. Anything else, such as SVG, is a download."""
    document = _find_document(member, question_id, answer_id, number)
    return _file_response(request, member, document, number, document.inline_type)


def _find_document(member: Membership, question_id: int, answer_id: int, number: int) -> Document:
    answer = find_answer(find_question(member, question_id), answer_id)
    documents = list(answer.documents.all())
    if number >= len(documents) or not documents[number].digest:
        raise Http404
    return documents[number]


def _file_response(
    request: HttpRequest, member: Membership, document: Document, number: int, media_type: str
) -> HttpResponse:
    name = "".join(filter(str.isprintable, document_label(request, document, number + 1)))
    content, question = bytes(document.content), document.answer.question_id
    if media_type == _PAGE:
        content, name = _as_page(request, document, name), f"{name}.html"
    file = log.File(name, content, media_type or "application/octet-stream", bool(media_type))
    response = log.download(
        file, Event.DOCUMENTS_OPENED, member.user, member.course, question=question
    )
    response["X-Content-Type-Options"] = "nosniff"
    if media_type == _PAGE:
        response["Content-Security-Policy"] = f"{_SANDBOX}; img-src data:; style-src 'self'"
    # Browsers do not start their PDF viewer in a sandbox. It runs apart from the site anyway.
    elif media_type != "application/pdf":
        response["Content-Security-Policy"] = _SANDBOX
    return response


def _as_page(request: HttpRequest, document: Document, name: str) -> bytes:
    context = {"name": name}
    hidden = [] if shows_names(request) else [document.answer.student.name]
    try:
        context["body"] = as_page_body(document.name, bytes(document.content), hidden)
    except Refused as refusal:
        context["refusal"] = str(refusal)
    return render_to_string("grading/pages/document.html", context).encode()
