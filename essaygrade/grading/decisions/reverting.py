"""Setting back what an action edited in place, unless someone has changed or used it since."""

from typing import Any

from django.db.models import Model, Q

from essaygrade.analysis.api import request_analysis, request_second_stage
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.actions import clash, edit
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.questions import ANALYSED, scale_rubric, scaled_bounds
from essaygrade.grading.decisions.ratings import standing_ratings
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.models import (
    Action,
    ActionKind,
    Argument,
    Criterion,
    Edit,
    Level,
    RubricItem,
)

_ENTRIES: dict[str, type[Model]] = {
    model._meta.label: model for model in (Argument, RubricItem, Criterion, Level)
}


def revert_edits(action: Action, earlier: Action) -> int:
    """Set back an action's edits, and return how many were left.

    Reverting an undo's edits makes them again.
    """
    edits = list(earlier.edits.reverse())
    if scaling := next((one for one in edits if "scale" in one.after), None):
        return _scale_back(action, scaling, [one for one in edits if one != scaling])
    return sum(not _revert(action, one) for one in edits) + _lift_misplaced(action)


def _scale_back(action: Action, scaling: Edit, others: list[Edit]) -> int:
    """All or nothing. What colleagues have added or changed since keeps its share."""
    question, scale = action.question, action.question.scale
    if not _revert(action, scaling):
        return 1
    ratio, back = question.scale / scale, [one for one in others if _revert(action, one)]
    scale_rubric(action, ratio, {(one.model, one.row_id) for one in back})
    done = {name for one in (scaling, *back) for name in one.after}
    bounds = scaled_bounds(question, ratio)
    edit(action, question, **{name: bounds[name] for name in bounds.keys() - done})
    return 0


def _revert(action: Action, change: Edit) -> bool:
    model = _ENTRIES.get(change.model)
    row = model._default_manager.get(pk=change.row_id) if model else action.question
    is_redo = change.action.kind == ActionKind.UNDO
    before = _values(row, change.before if is_redo else _standing_before(change))
    after = _values(row, change.after)
    if any(getattr(row, name) != value for name, value in after.items()):
        return False
    since = _fields_edited_since(change)
    if any(clash(name, other) for name in after for other in since):
        return False
    if before.get("is_deleted") and not is_redo and _is_in_use(row):
        return False
    if model and _is_name_taken(action.question, row, before, change):
        return False
    if edit(action, row, **before) & ANALYSED:
        request_analysis(action.question)
    if model is RubricItem:
        request_second_stage(action.question)
    return True


def _standing_before(change: Edit) -> dict[str, Any]:
    """What it replaced, passing over values whose own graders have undone them since."""
    earlier = Edit.objects.filter(model=change.model, row_id=change.row_id, pk__lt=change.pk)
    earlier = earlier.exclude(action__kind=ActionKind.UNDO).select_related("action")
    before, open_fields = dict(change.before), set(change.before) - {"is_deleted"}
    for old in earlier.exclude(action=change.action_id).reverse():
        for name in open_fields & old.after.keys():
            if old.action.undone_by_id is None:
                open_fields.remove(name)
            elif old.action.undone_by_id > change.action_id:
                before[name] = old.before[name]
    return before


def _is_name_taken(question: Question, entry: Any, restored: dict[str, Any], change: Edit) -> bool:
    within = (
        {"criterion": entry.criterion_id} if isinstance(entry, Level) else {"question": question}
    )
    others = type(entry).objects.filter(**within, is_deleted=False).exclude(pk=entry.pk)
    if isinstance(entry, Criterion | Level):
        # Their page saves many at once, so the same action may have given the name to another.
        yet_to_revert = change.action.edits.filter(model=change.model, pk__lt=change.pk)
        others = others.exclude(pk__in=yet_to_revert.values("row_id"))
    taken = {name.casefold() for name in others.values_list("name", flat=True)}
    stays_deleted = restored.get("is_deleted", entry.is_deleted)
    return not stays_deleted and restored.get("name", entry.name).casefold() in taken


def _fields_edited_since(change: Edit) -> set[str]:
    later = Edit.objects.filter(
        model=change.model,
        row_id=change.row_id,
        action__gt=change.action_id,
        action__undone_by=None,
    ).exclude(Q(action__kind=ActionKind.UNDO) | Q(action__actor=change.action.actor_id))
    if change.model in _ENTRIES:
        # Scaling says nothing about one entry.
        later = later.exclude(action__kind=ActionKind.CHANGE_QUESTION)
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
    if isinstance(entry, Criterion):
        return standing_ratings().filter(criterion=entry).exists()
    if isinstance(entry, Level):
        return standing_ratings().filter(level=entry).exists()
    assert isinstance(entry, RubricItem)
    marks = standing_marks().filter(answer__question=entry.question_id)
    return any(entry.pk in items for items in marks.values_list("items", flat=True))
