"""Deleting an assessment or a question, after saying what would be lost."""

from collections.abc import Callable, Iterable

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from essaygrade.answers import api as answers
from essaygrade.answers.models import Question
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Event, Membership
from essaygrade.grading.release.outbox import delivered_to
from essaygrade.grading.team.progress import progress_of
from essaygrade.grading.web.lookup import find_assessment, find_question


@for_instructors
def assessment(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    found = find_assessment(member, assessment_id)

    def delete() -> None:
        answers.delete_assessment(found)
        log.record(Event.ASSESSMENT_DELETED, member.user, member.course, assessment=assessment_id)

    return _confirm(request, member, found.title, found.questions.all(), delete)


@for_instructors
def question(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    found = find_question(member, question_id)

    def delete() -> None:
        answers.delete_question(found)
        numbers = log.Numbers(assessment=found.assessment_id, question=question_id)
        log.record(Event.QUESTION_DELETED, member.user, member.course, **numbers)

    return _confirm(request, member, found.label, [found], delete)


def _confirm(
    request: HttpRequest,
    member: Membership,
    name: str,
    questions: Iterable[Question],
    delete: Callable[[], None],
) -> HttpResponse:
    if request.method == "POST":
        with transaction.atomic():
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
    return render(request, "grading/pages/delete.html", context)
