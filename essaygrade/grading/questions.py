"""Changing a question once grading may have begun."""

from decimal import Decimal
from typing import Any, TypedDict, Unpack

from django.utils.translation import gettext as _

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.models import Question
from essaygrade.answers.records import QuestionRecord
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting, edit
from essaygrade.grading.models import Action, ActionKind
from essaygrade.grading.rubric import check_rubric
from essaygrade.grading.totals import refresh_totals

ANALYSED = {"kind", "text", "references", "matching", "fineness"}


class Options(TypedDict, total=False):
    matching: str
    fineness: int
    floor: Decimal
    cap: Decimal | None
    starts_from_full: bool


def change_question(
    actor: User, question: Question, settings: QuestionRecord, **options: Unpack[Options]
) -> None:
    with acting(actor, question, ActionKind.CHANGE_QUESTION) as action:
        apply_settings(
            action,
            kind=settings.kind,
            text=settings.text,
            max_points=settings.max_points,
            references=list(settings.references),
            **options,
        )


def change_options(actor: User, question: Question, **options: Unpack[Options]) -> None:
    with acting(actor, question, ActionKind.CHANGE_QUESTION) as action:
        apply_settings(action, **options)


def add_reference(actor: User, question: Question, text: str) -> None:
    with acting(actor, question, ActionKind.CHANGE_QUESTION) as action:
        if not text.strip():
            raise Refused(_("A reference answer cannot be blank."))
        apply_settings(action, references=list(dict.fromkeys([*question.references, text.strip()])))


def remove_reference(actor: User, question: Question, text: str) -> None:
    with acting(actor, question, ActionKind.CHANGE_QUESTION) as action:
        apply_settings(action, references=[one for one in question.references if one != text])


def apply_settings(action: Action, **fields: Any) -> None:
    """Change the question's fields, and analyse again if the suggestions depend on them."""
    changed = edit(action, action.question, **fields)
    check_rubric(action.question)
    refresh_totals(action)
    if changed & ANALYSED:
        request_analysis(action.question)
