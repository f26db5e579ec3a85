"""Finding a question within a course, and what every page about it shows."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.answers.records import Kind
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.progress import progress_of


def find_question(member: Membership, question_id: int) -> Question:
    questions = Question.objects.select_related("assessment__course")
    return get_object_or_404(questions, pk=question_id, assessment__course=member.course)


def find_analysed(member: Membership, question_id: int, kind: Kind) -> tuple[Question, Analysis]:
    question = find_question(member, question_id)
    if question.kind != kind:
        raise Http404
    analysis = current_analysis(question)
    if analysis is None:
        raise Refused("This question has not been analysed yet.")
    return question, analysis


def page_context(member: Membership, question: Question) -> dict[str, Any]:
    return {
        "member": member,
        "course": member.course,
        "question": question,
        "progress": progress_of([question])[0],
        "next_question": question.assessment.questions.filter(pk__gt=question.pk).first(),
    }
