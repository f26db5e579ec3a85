"""A short-answer question's rubric items. The marks that use one follow every change to it."""

from collections.abc import Sequence
from decimal import Decimal

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from essaygrade.analysis.api import request_second_stage
from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, edit
from essaygrade.grading.decisions.rubric import add_entry, change_entry, check_rubric, require_live
from essaygrade.grading.decisions.totals import refresh_totals
from essaygrade.grading.models import Action, ActionKind, RubricItem
from ml.short_answers.rubric.model import split_reference

_MOST_SPLIT = 20
_LONGEST_NAME = 200


def create_item(
    actor: User, question: Question, name: str, points: Decimal, comment: str = ""
) -> RubricItem:
    with acting(actor, question, ActionKind.CREATE_ITEM) as action:
        return add_item(action, name, points, comment)


def add_item(action: Action, name: str, points: Decimal, comment: str = "") -> RubricItem:
    """Create an item as part of a larger action."""
    if action.question.is_essay:
        raise Refused(_("Only a short-answer question has rubric items."))
    item = RubricItem(question=action.question)
    add_entry(action, item, name=name, points=points, comment=comment)
    check_rubric(action.question)
    request_second_stage(action.question)
    return item


def proposed_items(question: Question, reference: str) -> list[tuple[str, Decimal]]:
    """A name for each point that the reference makes, and like shares of the maximum."""
    hundredths = int(question.max_points * 100)
    names = split_reference(reference)[: min(_MOST_SPLIT, hundredths)]
    each, left = divmod(hundredths, max(1, len(names)))
    return [
        (Truncator(name).chars(_LONGEST_NAME), Decimal(each + (place < left)) / 100)
        for place, name in enumerate(names)
    ]


def create_split_items(
    actor: User, question: Question, items: Sequence[tuple[str, Decimal]]
) -> None:
    """Create items that share the maximum between them, as one action."""
    with acting(actor, question, ActionKind.SPLIT_REFERENCE) as action:
        if question.starts_from_full:
            raise Refused(_("These items add points, and this question starts from full marks."))
        if (total := sum((points for _name, points in items), Decimal(0))) != question.max_points:
            raise Refused(
                _("The points add up to %(total)s. They must add up to %(most)s.")
                % {"total": format_points(total), "most": format_points(question.max_points)}
            )
        for name, points in items:
            add_item(action, name, points)
        action.details.pop("name")  # the first item's


def update_item(actor: User, item: RubricItem, name: str, points: Decimal, comment: str) -> None:
    with acting(actor, item.question, ActionKind.CHANGE_ITEM) as action:
        require_live(action, item)
        wording = item.name
        change_entry(action, item, name=name, points=points, comment=comment)
        if item.name != wording:
            request_second_stage(action.question)
        check_rubric(action.question)
        refresh_totals(action)


def delete_item(actor: User, item: RubricItem) -> None:
    """Delete an item. An answer whose mark had no other item becomes ungraded."""
    with acting(actor, item.question, ActionKind.DELETE_ITEM) as action:
        require_live(action, item)
        edit(action, item, is_deleted=True)
        refresh_totals(action)
