"""Taking back a grader's latest action. Whatever someone has changed since is left as it is."""

from collections import defaultdict

from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, retire
from essaygrade.grading.decisions.reverting import revert_edits
from essaygrade.grading.decisions.rubric import check_rubric
from essaygrade.grading.decisions.scope import actors_scope, require_kept_to
from essaygrade.grading.decisions.totals import refresh_totals
from essaygrade.grading.models import (
    DECISIONS,
    Action,
    ActionKind,
    Decision,
    PassageComment,
)


def next_to_undo(actor: User, question: Question) -> Action | None:
    return question.actions.filter(actor=actor, can_be_undone=True, undone_by=None).last()


def undo(actor: User, question: Question, action_id: int | None = None) -> tuple[Action, int]:
    """Undo the grader's latest action.

    Returns it, and how many of its changes were left because others came after. `action_id` is the
    action that the grader believes to be their latest.
    """
    with acting(actor, question, ActionKind.UNDO) as action:
        undone = next_to_undo(actor, question)
        if undone is None:
            raise Refused(_("You have nothing to undo in this question."))
        if action_id not in (None, undone.pk):
            raise Refused(_("You have done more since, perhaps in another tab. Reload the page."))
        require_kept_to(actors_scope(actor, question), undone)
        left = take_back(action, undone)
    return undone, left


def take_back(action: Action, undone: Action) -> int:
    """Reverse `undone` as part of `action`, and return how many of its changes were left."""
    left = sum(_take_back(action, undone, model) for model in DECISIONS)
    left += revert_edits(action, undone)
    refresh_totals(action)
    check_rubric(action.question)
    undone.undone_by = action
    undone.save(update_fields=["undone_by"])
    return left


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
    if back:
        # Redo must know what to take away again.
        action.details.setdefault("restored", {})[model.__name__] = back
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
