"""Changing a question once grading may have begun."""

from django.forms import model_to_dict

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.api import update_question
from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.answers.records import QuestionRecord
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting
from essaygrade.grading.essay_marks import live_arguments, refresh_totals
from essaygrade.grading.marks import marks_by_answer
from essaygrade.grading.models import ActionKind

_ANALYSED = ["kind", "text", "references"]
_SETTINGS = [*_ANALYSED, "max_points"]


def change_question(actor: User, question: Question, settings: QuestionRecord) -> None:
    """Apply new settings, and analyse again if the suggestions depend on what changed."""
    with acting(actor, question, ActionKind.CHANGE_QUESTION) as action:
        if settings.kind != question.kind and live_arguments(question).exists():
            raise Refused("Delete this question's arguments before changing its kind.")
        marks = marks_by_answer(question).values()
        given = [mark.points for mark in marks if mark.points and not mark.follows_arguments]
        if given and max(given) > settings.max_points:
            raise Refused(
                f"An answer already has {format_points(max(given))} points. Lower its mark before "
                "lowering the maximum."
            )
        before = model_to_dict(question, _SETTINGS)
        update_question(question, settings)
        after = model_to_dict(question, _SETTINGS)
        action.details = {"before": before, "after": after}
        refresh_totals(action)
        if any(before[name] != after[name] for name in _ANALYSED):
            request_analysis(question)
