"""Taking back a grader's latest action. Whatever someone has changed since is left as it is."""

from collections import defaultdict
from typing import Any

from django.db.models import Model
from django.utils.translation import gettext as _

from essaygrade.analysis.api import request_analysis, request_second_stage
from essaygrade.answers.models import Question
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting, clash, edit, retire
from essaygrade.grading.marks import standing_marks
from essaygrade.grading.models import (
    DECISIONS,
    Action,
    ActionKind,
    Argument,
    Decision,
    Edit,
    PassageComment,
    RubricItem,
)
from essaygrade.grading.questions import ANALYSED
from essaygrade.grading.rubric import check_rubric
from essaygrade.grading.totals import refresh_totals, standing_evidence

_ENTRIES: dict[str, type[Model]] = {model._meta.label: model for model in (Argument, RubricItem)}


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
        left = sum(_take_back(action, undone, model) for model in DECISIONS)
        left += sum(not _revert(action, one) for one in undone.edits.reverse())
        left += _lift_misplaced(action)
        check_rubric(question)
        refresh_totals(action)
        undone.undone_by = action
        undone.save(update_fields=["undone_by"])
    return undone, left


def _take_back(action: Action, undone: Action, model: type[Decision]) -> int:
    rows, origin = model._default_manager, model.ORIGIN
    added = rows.filter(**{origin: undone})
    # Of a mark that has been summed anew, only the last row can have been retired.
    replaced_since = [row.place for row in added.filter(retired_by__gt=undone)]
    retire(action, added)

    retired = rows.filter(retired_by=undone).exclude(**{origin: undone})
    current = defaultdict(list)
    for row in rows.filter(is_current=True, answer__in=retired.values("answer")):
        current[row.answer_id].append(row)
    # Whoever removed what this action put there has decided that nothing belongs there.
    taken = set(replaced_since)
    restored = [
        old
        for old in retired
        if old.place not in taken
        and not any(_stands_in_the_way(row, old, undone) for row in current[old.answer_id])
    ]
    back = _not_undone(model, restored)
    rows.filter(pk__in=back).update(is_current=True, retired_by=None)
    return max(len(replaced_since), len(retired) - len(restored))


def _not_undone(model: type[Decision], rows: list[Decision]) -> list[int]:
    """In place of a row that its own grader has since undone, whatever that row had replaced."""
    found, origin = [], f"{model.ORIGIN}_id"
    while rows:
        actions = Action.objects.filter(pk__in={getattr(row, origin) for row in rows})
        undone = set(actions.exclude(undone_by=None).values_list("pk", flat=True))
        found += [row.pk for row in rows if getattr(row, origin) not in undone]
        places = {(getattr(row, origin), *_subject(row)) for row in rows}
        rows = [
            row
            for row in model._default_manager.filter(retired_by__in=undone)
            if (row.retired_by_id, *_subject(row)) in places
            and getattr(row, origin) != row.retired_by_id
        ]
    return found


def _subject(row: Decision) -> tuple[int | None, ...]:
    return *row.place, getattr(row, "argument_id", None)


def _stands_in_the_way(row: Decision, old: Decision, undone: Action) -> bool:
    if isinstance(old, PassageComment):
        return False  # a passage can have any number
    # An older one that merely overlaps stood beside it before.
    return row.competes_with(old) and (row.action_id > undone.pk or row.place == old.place)


def _revert(action: Action, change: Edit) -> bool:
    model = _ENTRIES.get(change.model)
    row = model._default_manager.get(pk=change.row_id) if model else action.question
    before, after = _values(row, change.before), _values(row, change.after)
    if any(getattr(row, name) != value for name, value in after.items()):
        return False
    since = _fields_edited_since(change)
    if any(clash(name, other) for name in after for other in since):
        return False
    if before.get("is_deleted") and _is_in_use(row):
        return False
    if model and _is_name_taken(action.question, row, before):
        return False
    if edit(action, row, **before) & ANALYSED:
        request_analysis(action.question)
    if model is RubricItem:
        request_second_stage(action.question)
    return True


def _is_name_taken(question: Question, entry: Any, restored: dict[str, Any]) -> bool:
    others = type(entry).objects.filter(question=question, is_deleted=False).exclude(pk=entry.pk)
    taken = {name.casefold() for name in others.values_list("name", flat=True)}
    stays_deleted = restored.get("is_deleted", entry.is_deleted)
    return not stays_deleted and restored.get("name", entry.name).casefold() in taken


def _fields_edited_since(change: Edit) -> set[str]:
    later = Edit.objects.filter(
        model=change.model,
        row_id=change.row_id,
        action__gt=change.action_id,
        action__undone_by=None,
    ).exclude(action__kind=ActionKind.UNDO)
    return {name for after in later.values_list("after", flat=True) for name in after}


def _lift_misplaced(action: Action) -> int:
    """An argument that can no longer go back where it was nested goes to the top instead."""
    edits = action.edits.filter(model=Argument._meta.label)
    moved = [one.row_id for one in edits if one.after.keys() & {"parent_id", "is_deleted"}]
    lifted = 0
    for pk in dict.fromkeys(moved):
        argument = Argument.objects.select_related("parent").get(pk=pk)
        parent = None if argument.is_deleted else argument.parent
        if parent and (parent.is_deleted or parent.parent_id or _is_parent(argument)):
            edit(action, argument, parent_id=None)
            lifted += 1
    return lifted


def _is_parent(argument: Argument) -> bool:
    return argument.children.filter(is_deleted=False).exists()


def _values(row: Any, stored: dict[str, Any]) -> dict[str, Any]:
    return {name: row._meta.get_field(name).to_python(value) for name, value in stored.items()}


def _is_in_use(entry: Model) -> bool:
    if isinstance(entry, Argument):
        evidence = standing_evidence().filter(argument=entry)
        examples = entry.examples.filter(is_current=True, answer__is_current=True)
        return _is_parent(entry) or evidence.exists() or examples.exists()
    assert isinstance(entry, RubricItem)
    marks = standing_marks().filter(answer__question=entry.question_id)
    return any(entry.pk in items for items in marks.values_list("items", flat=True))
