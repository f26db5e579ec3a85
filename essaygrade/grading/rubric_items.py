"""A short-answer question's rubric items. The marks that use one follow every change to it."""

from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting, edit
from essaygrade.grading.models import Action, ActionKind, RubricItem
from essaygrade.grading.rubric import add_entry, change_entry, check_rubric, require_live
from essaygrade.grading.totals import refresh_totals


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
    return item


def update_item(actor: User, item: RubricItem, name: str, points: Decimal, comment: str) -> None:
    with acting(actor, item.question, ActionKind.CHANGE_ITEM) as action:
        require_live(action, item)
        change_entry(action, item, name=name, points=points, comment=comment)
        check_rubric(action.question)
        refresh_totals(action)


def delete_item(actor: User, item: RubricItem) -> None:
    """An answer whose mark had no other item becomes ungraded."""
    with acting(actor, item.question, ActionKind.DELETE_ITEM) as action:
        require_live(action, item)
        edit(action, item, is_deleted=True)
        refresh_totals(action)
