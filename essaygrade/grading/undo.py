"""Taking back a grader's latest action. Whatever someone has changed since is left as it is."""

from collections import defaultdict
from typing import Any

from django.apps import apps
from django.db.models import Model
from django.utils.translation import gettext as _

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.models import Question
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting, edit, retire
from essaygrade.grading.marks import standing_marks
from essaygrade.grading.models import (
    Action,
    ActionKind,
    Argument,
    Decision,
    Edit,
    Evidence,
    Example,
    Mark,
    PassageComment,
    Placement,
    RubricItem,
)
from essaygrade.grading.questions import ANALYSED
from essaygrade.grading.rubric import check_rubric
from essaygrade.grading.totals import refresh_totals, standing_evidence

_DECISIONS: tuple[type[Decision], ...] = (Mark, Evidence, Example, PassageComment, Placement)


def next_to_undo(actor: User, question: Question) -> Action | None:
    return question.actions.filter(actor=actor, can_be_undone=True, undone_by=None).last()


def undo(actor: User, question: Question, action_id: int | None = None) -> tuple[Action, int]:
    """Returns the action, and how many of its changes were left because others came after.

    `action_id` is the action that the grader believes to be their latest.
    """
    with acting(actor, question, ActionKind.UNDO) as action:
        undone = next_to_undo(actor, question)
        if undone is None:
            raise Refused(_("You have nothing to undo in this question."))
        if action_id not in (None, undone.pk):
            raise Refused(_("You have done more since, perhaps in another tab. Reload the page."))
        left = sum(_take_back(action, undone, model) for model in _DECISIONS)
        left += sum(not _revert(action, one) for one in undone.edits.reverse())
        check_rubric(question)
        refresh_totals(action)
        undone.undone_by = action
        undone.save(update_fields=["undone_by"])
    return undone, left


def _take_back(action: Action, undone: Action, model: type[Decision]) -> int:
    rows, origin = model._default_manager, model.ORIGIN
    added = rows.filter(**{origin: undone})
    # Of a mark that has been summed anew, only the last row can have been retired.
    left = added.filter(retired_by__gt=undone).count()
    retire(action, added)

    retired = rows.filter(retired_by=undone).exclude(**{origin: undone})
    current = defaultdict(list)
    for row in rows.filter(is_current=True, answer__in=retired.values("answer")):
        current[row.answer_id].append(row)
    restored = [
        old.pk
        for old in retired
        if not any(_stands_in_the_way(row, old, undone) for row in current[old.answer_id])
    ]
    rows.filter(pk__in=restored).update(is_current=True, retired_by=None)
    return max(left, len(retired) - len(restored))


def _stands_in_the_way(row: Decision, old: Decision, undone: Action) -> bool:
    # An older one that merely overlaps stood beside it before.
    return row.competes_with(old) and (row.action_id > undone.pk or row.place == old.place)


def _revert(action: Action, change: Edit) -> bool:
    model = apps.get_model(change.model)
    row = action.question if model is Question else model.objects.get(pk=change.row_id)
    before, after = _values(row, change.before), _values(row, change.after)
    if any(getattr(row, name) != value for name, value in after.items()):
        return False
    if before.get("is_deleted") and _is_in_use(row):
        return False
    if edit(action, row, **before) & ANALYSED:
        request_analysis(action.question)
    return True


def _values(row: Any, stored: dict[str, Any]) -> dict[str, Any]:
    return {name: row._meta.get_field(name).to_python(value) for name, value in stored.items()}


def _is_in_use(entry: Model) -> bool:
    if isinstance(entry, Argument):
        is_parent = entry.children.filter(is_deleted=False).exists()
        return is_parent or standing_evidence().filter(argument=entry).exists()
    assert isinstance(entry, RubricItem)
    marks = standing_marks().filter(answer__question=entry.question_id)
    return any(entry.pk in items for items in marks.values_list("items", flat=True))
