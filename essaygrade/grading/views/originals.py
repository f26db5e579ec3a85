"""Students' own files, and marking from them. None of this needs an analysis."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.answers.models import Document
from essaygrade.courses.access import for_graders
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.filters import points
from essaygrade.grading.forms import MarkForm, posted
from essaygrade.grading.marks import mark_answers, marks_by_answer, unreadable_ids
from essaygrade.grading.views.lookup import find_question, page_context


@for_graders
@require_GET
def unreadable_list(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    marks = marks_by_answer(question)
    answers = question.current_answers().filter(is_readable=False).select_related("student")
    rows = [(answer, marks.get(answer.pk)) for answer in answers.prefetch_related("documents")]
    return render(
        request, "grading/originals.html", page_context(member, question) | {"rows": rows}
    )


@for_graders
@require_GET
def original(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    question = find_question(member, question_id)
    answer = get_object_or_404(question.current_answers(), pk=answer_id)
    context = {
        "answer": answer,
        "documents": list(answer.documents.all()),
        "mark": marks_by_answer(question).get(answer_id),
    }
    return render(request, "grading/original.html", page_context(member, question) | context)


@for_graders
@require_POST
def mark(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    """Save the mark and go on to the next unmarked original, or clear it and stay."""
    question = find_question(member, question_id)
    answer = get_object_or_404(question.answers, pk=answer_id)
    form = posted(request, MarkForm)
    route = [member.course_id, question_id]
    if form["action"] == "clear":
        mark_answers(member.user, question, [answer_id], None)
        return HttpResponseClientRedirect(reverse("original", args=[*route, answer_id]))
    if form["points"] is None:
        raise Refused("Enter the points to give.")
    mark_answers(member.user, question, [answer_id], form["points"], form["feedback"])
    messages.success(request, f"Saved the mark: {points(form['points'])} for {answer.student}.")
    if answer.is_readable:
        return HttpResponseClientRedirect(reverse("question", args=route))
    waiting = unreadable_ids(question) - set(marks_by_answer(question))
    if not waiting:
        return HttpResponseClientRedirect(reverse("originals", args=route))
    following = min(waiting, key=lambda pk: (pk < answer_id, pk))
    return HttpResponseClientRedirect(reverse("original", args=[*route, following]))


@for_graders
@require_GET
def download(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int, number: int
) -> HttpResponse:
    document = _find_document(member, question_id, answer_id, number)
    return _file_response(document, media_type="")


@for_graders
@require_GET
def view(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int, number: int
) -> HttpResponse:
    """A PDF or a photograph, to show in the page. Anything else, such as HTML, is a download."""
    document = _find_document(member, question_id, answer_id, number)
    return _file_response(document, document.inline_type)


def _find_document(member: Membership, question_id: int, answer_id: int, number: int) -> Document:
    answer = get_object_or_404(find_question(member, question_id).answers, pk=answer_id)
    documents = list(answer.documents.all())
    if number >= len(documents) or not documents[number].digest:
        raise Http404
    return documents[number]


def _file_response(document: Document, media_type: str) -> HttpResponse:
    name = "".join(filter(str.isprintable, document.name))
    headers = {
        "Content-Type": media_type or "application/octet-stream",
        "Content-Disposition": content_disposition_header(not media_type, name) or "inline",
        "X-Content-Type-Options": "nosniff",
    }
    # Browsers do not start their PDF viewer in a sandbox. It runs apart from the site anyway.
    if media_type != "application/pdf":
        headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return HttpResponse(bytes(document.content), headers=headers)
