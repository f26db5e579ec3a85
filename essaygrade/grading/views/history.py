"""An answer's history. It needs no analysis."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership
from essaygrade.grading.history import history_of
from essaygrade.grading.web.lookup import find_question, page_context


@for_graders
@require_GET
def history(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    question = find_question(member, question_id)
    context = page_context(member, question)
    versions = history_of(get_object_or_404(question.answers, pk=answer_id))
    context |= {"versions": versions, "answer": versions[0].answer}
    return render(request, "grading/insight/history.html", context)
