"""Changing a question once grading may have begun."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any, TypedDict, Unpack

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.records import QuestionRecord
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, edit
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.rubric import check_rubric
from essaygrade.grading.decisions.totals import refresh_totals, scaled
from essaygrade.grading.models import Action, ActionKind, Argument, Criterion, Level, RubricItem

ANALYSED = {"kind", "text", "references", "matching", "fineness"}


class Options(TypedDict, total=False):
    matching: str
    fineness: int
    floor: Decimal
    cap: Decimal | None
    starts_from_full: bool
    note: str


def change_question(
    actor: User,
    question: Question,
    settings: QuestionRecord,
    *,
    scales: bool = False,
    **options: Unpack[Options],
) -> None:
    """Save a question's settings.

    With `scales`, the rubric and the typed points keep their share of a new maximum.
    """
    with acting(actor, question, ActionKind.CHANGE_QUESTION) as action:
        fields = scale_to(action, settings.max_points) if scales else {}
        apply_settings(
            action,
            kind=settings.kind,
            text=settings.text,
            max_points=settings.max_points,
            references=list(settings.references),
            **fields | dict(options),
        )


def has_points_to_scale(question: Question) -> bool:
    """Whether a new maximum could scale any mark. Correct answers follow it in any case."""
    marks = standing_marks().filter(answer__question=question, points__gt=0)
    return marks.exclude(is_full=True, points=question.max_points).exists()


def guessed_maximums(assessment: Assessment) -> QuerySet[Question]:
    return assessment.questions.filter(is_max_guessed=True)


def confirm_maximums(assessment: Assessment, shown: Mapping[int, Decimal]) -> None:
    """Confirm the maximums shown, by question. One that has changed since stays unconfirmed."""
    for pk, most in shown.items():
        assessment.questions.filter(pk=pk, max_points=most).update(is_max_guessed=False)


def require_confirmed_maximums(assessment: Assessment) -> None:
    if guessed_maximums(assessment).exists():
        raise Refused(_("Confirm the questions' maximums first. No grade has been given out."))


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
    if fields.get("max_points", action.question.max_points) != action.question.max_points:
        fields["is_max_guessed"] = False
    changed = edit(action, action.question, **fields)
    refresh_totals(action)
    check_rubric(action.question)
    if changed & ANALYSED:
        request_analysis(action.question)


def scale_to(action: Action, most: Decimal) -> dict[str, Any]:
    """Scale the rubric to a maximum, and return the settings to apply together with that."""
    question = action.question
    if most == question.max_points:
        return {}
    ratio = float(most / question.max_points)
    scale_rubric(action, ratio)
    return scaled_bounds(question, ratio) | {"scale": question.scale * ratio}


def scale_rubric(action: Action, ratio: float, done: Collection[tuple[str, int]] = ()) -> None:
    """Multiply the rubric's points by a ratio.

    Deleted entries too, since an undo can bring them back. Marks follow the question's scale.
    """
    for model in (Argument, RubricItem):
        for entry in model.objects.filter(question=action.question):
            if (model._meta.label, entry.pk) not in done:
                edit(action, entry, **entry.scaled(ratio))
    scale_criteria(action, action.question, ratio, done)


def scale_criteria(
    action: Action, question: Question, ratio: float, done: Collection[tuple[str, int]] = ()
) -> None:
    """The points that were typed for a criterion follow its factor."""
    for criterion in question.criteria.all():
        if (Criterion._meta.label, criterion.pk) not in done:
            edit(action, criterion, factor=criterion.factor * ratio, **criterion.scaled(ratio))
    for level in Level.objects.filter(criterion__question=question):
        if (Level._meta.label, level.pk) not in done:
            edit(action, level, **level.scaled(ratio))


def scaled_bounds(question: Question, ratio: float) -> dict[str, Any]:
    """The question's floor and cap, multiplied by a ratio."""
    cap = None if question.cap is None else scaled(question.cap, ratio)
    return {"floor": scaled(question.floor, ratio), "cap": cap}
