"""Doing again what a grader has just undone, as a new action of the same kind."""

from collections import defaultdict

from django.db.models import BigIntegerField, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, append, retire
from essaygrade.grading.decisions.reverting import revert_edits
from essaygrade.grading.decisions.rubric import check_rubric, live_arguments, live_items
from essaygrade.grading.decisions.totals import refresh_totals
from essaygrade.grading.decisions.undo import next_to_undo
from essaygrade.grading.models import (
    DECISIONS,
    Action,
    ActionKind,
    Decision,
    Example,
    Level,
    Mark,
    PassageComment,
)


def next_to_redo(actor: User, question: Question) -> Action | None:
    """The grader's latest undo that has not been redone, unless they have done more since."""
    own = question.actions.filter(actor=actor)
    latest = own.filter(can_be_undone=True, redid=None).reverse().values("pk")[:1]
    since = Coalesce(Subquery(latest), 0, output_field=BigIntegerField())
    undos = own.filter(pk__gt=since, undid__can_be_undone=True, redone_by=None)
    return undos.select_related("undid").last()


def next_to_undo_and_redo(actor: User, question: Question) -> tuple[Action | None, Action | None]:
    """Usually the grader's last action settles both."""
    last = question.actions.filter(actor=actor).last()
    if last is None or (last.can_be_undone and not (last.undone_by_id or last.redid_id)):
        return last, None
    return next_to_undo(actor, question), next_to_redo(actor, question)


def redo(actor: User, question: Question, undo_id: int | None = None) -> tuple[Action, int]:
    """Do again what the grader last undid.

    Returns the new action, and how many changes were left because others came after.
    """
    with acting(actor, question, ActionKind.UNDO) as action:
        undoing = next_to_redo(actor, question)
        if undoing is None:
            raise Refused(_("You have nothing to redo in this question."))
        if undo_id not in (None, undoing.pk):
            raise Refused(_("You have done more since, perhaps in another tab. Reload the page."))
        action.kind, action.details, action.redid = (
            undoing.undid.kind,
            undoing.undid.details,
            undoing,
        )
        # These change no row: the action is their only record.
        action.has_changes = action.kind in (ActionKind.FINISH_NAMING, ActionKind.LEAVE_ARGUMENT)
        left = revert_edits(action, undoing)
        left += sum(_decide_again(action, undoing, model) for model in DECISIONS)
        refresh_totals(action)
        check_rubric(question)
    return action, left


def _decide_again(action: Action, undoing: Action, model: type[Decision]) -> int:
    rows, first = model._default_manager, undoing.undid
    given = rows.filter(action=first).filter(**{model.ORIGIN: first}).exclude(retired_by=first)
    # Of a mark that has been summed anew, the first row is the one that the grader gave.
    added = {row.place if model is Mark else row.content: row for row in given.reverse()}.values()
    restored = list(rows.filter(pk__in=undoing.details.get("restored", {}).get(model.__name__, [])))
    answers = {row.answer_id for row in [*added, *restored]}
    current = defaultdict(list)
    found = rows.filter(answer__in=answers, is_current=True, answer__is_current=True)
    for row in found:
        current[row.answer_id].append(row)
    theirs = action.question.actions.filter(pk__gt=first.pk).exclude(actor=action.actor)
    later = set(theirs.values_list("pk", flat=True))

    def is_a_colleagues(row: Decision) -> bool:
        return getattr(row, f"{model.ORIGIN}_id") in later

    replaced, copies = [], []
    for row in _still_possible(action.question, list(added)):
        rivals = [one for one in current[row.answer_id] if _is_rival(one, row)]
        if not any(is_a_colleagues(one) and one.content != row.content for one in rivals):
            replaced += [one for one in rivals if one.place == row.place]
            copies.append(row)
    # What it took away stays wherever its own decision cannot take that place.
    missing = [row for row in added if row not in copies]
    gone = {row.content for row in restored if not any(map(row.competes_with, missing))}
    standing = (one for some in current.values() for one in some)
    replaced += [one for one in standing if one.content in gone and not is_a_colleagues(one)]
    retire(action, rows.filter(pk__in=[row.pk for row in replaced]))
    for row in copies:
        row.pk, row.is_current, row.retired_by = None, True, None
        if isinstance(row, Mark):
            row.decided_in = action
    append(action, copies)
    return len(missing)


def _still_possible(question: Question, rows: list[Decision]) -> list[Decision]:
    """Those whose answer has not been replaced, and whose rubric entries have not been deleted."""
    if not rows:
        return []
    answers = set(question.current_answers().values_list("pk", flat=True))
    arguments, items = live_arguments(question).in_bulk(), live_items(question).in_bulk()
    gone = Level.objects.filter(criterion__question=question, is_deleted=True).in_bulk()
    return [
        row
        for row in rows
        if row.answer_id in answers
        and getattr(row, "argument_id", None) in (None, *arguments)
        and getattr(row, "level_id", None) not in gone
        and items.keys() >= set(getattr(row, "items", ()))
    ]


def _is_rival(row: Decision, other: Decision) -> bool:
    if isinstance(row, PassageComment | Example):
        return row.content == other.content  # a passage can have any number
    return row.competes_with(other)
