"""Deleting an assessment or a question, after saying what would be lost."""

from collections.abc import Callable, Iterable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from essaygrade.answers import api as answers
from essaygrade.answers.models import Question
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.outbox import delivered_to
from essaygrade.grading.progress import progress_of
from essaygrade.grading.views.lookup import find_question


@for_instructors
def assessment(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    found = get_object_or_404(member.course.assessments, pk=assessment_id)
    return _confirm(
        request,
        member,
        found.title,
        found.questions.all(),
        lambda: answers.delete_assessment(found),
    )


@for_instructors
def question(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    found = find_question(member, question_id)
    return _confirm(request, member, found.label, [found], lambda: answers.delete_question(found))


def _confirm(
    request: HttpRequest,
    member: Membership,
    name: str,
    questions: Iterable[Question],
    delete: Callable[[], None],
) -> HttpResponse:
    if request.method == "POST":
        delete()
        messages.success(request, _("Deleted “%(name)s”.") % {"name": name})
        return redirect("course", member.course_id)
    progress = progress_of(questions)
    context = {
        "course": member.course,
        "name": name,
        "answers": sum(one.answers for one in progress),
        "released": delivered_to(progress[0].question.assessment) if progress else 0,
        "marks": sum(one.marked for one in progress),
    }
    return render(request, "grading/delete.html", context)
