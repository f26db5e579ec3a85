"""Changing a question once grading may have begun."""

from django.db import transaction

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.api import update_question
from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.answers.records import QuestionRecord
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.essay_marks import live_arguments, refresh_totals
from essaygrade.grading.marks import lock, marks_by_answer


@transaction.atomic
def change_question(actor: User, question: Question, settings: QuestionRecord) -> None:
    """Apply new settings, and analyse again if the suggestions depend on what changed."""
    lock(question)
    marks = marks_by_answer(question).values()
    if settings.kind != question.kind and live_arguments(question).exists():
        raise Refused("Delete this question's arguments before changing its kind.")
    given = [mark.points for mark in marks if mark.points and not mark.follows_arguments]
    if given and max(given) > settings.max_points:
        raise Refused(
            f"An answer already has {format_points(max(given))} points. Lower its mark before "
            "lowering the maximum."
        )
    analysed_with = (question.kind, question.text, tuple(question.references))
    update_question(question, settings)
    refresh_totals(actor, question)
    if analysed_with != (settings.kind, settings.text, settings.references):
        request_analysis(question)
