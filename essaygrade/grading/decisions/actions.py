"""Every change to a question's grading is one action, made while no other can be.

An action changes things only through `append`, `retire` and `edit`, so that it can be undone.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import Max, Model, QuerySet
from django.utils.translation import gettext as _

from essaygrade.analysis.api import lock_question
from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.inventory import drop_inventory
from essaygrade.grading.decisions.scope import actors_scope, require_kept_to
from essaygrade.grading.models import Action, ActionKind, Decision, Edit

# Undoing an audit's reading, once its outcome is known, would bias the audit.
_FINAL = (ActionKind.AUDIT, ActionKind.IMPORT_MARKS, ActionKind.UNDO)


@dataclass
class _Turn:
    question: Question
    page: str
    actions: list[Action] = field(default_factory=list)
    has_begun: bool = False


_turn: ContextVar[_Turn | None] = ContextVar("turn", default=None)


def lock(question: Question) -> None:
    """Hold the question until the transaction ends, and read its settings anew."""
    _lock(question, Question.objects.all())


def lock_only(question: Question) -> None:
    """Take the same lock, for work that does not depend on the question's settings."""
    if not lock_question(question.pk):
        raise _deleted()


@contextmanager
def turn_of(page: str, question: Question) -> Iterator[list[Action]]:
    """Lock the question for one transaction, and list the actions that the page makes in it."""
    with transaction.atomic():
        # The page's reply needs the assessment, which reading the question anew would drop.
        _lock(question, Question.objects.select_related("assessment"))
        turn = _Turn(question, page)
        token = _turn.set(turn)
        try:
            yield turn.actions
        finally:
            _turn.reset(token)


@contextmanager
def acting(actor: User, question: Question, kind: ActionKind) -> Iterator[Action]:
    """Lock the question, and record all that the block changes as one action.

    It is rolled back if it decides about a student outside the actor's scope.
    """
    turn = _turn.get()
    if turn is None or turn.question.pk != question.pk:
        turn, is_locked = _Turn(question, ""), False
    else:
        # After another action, the settings must be read anew.
        is_locked, turn.has_begun = turn.question is question and not turn.has_begun, True
    with transaction.atomic(savepoint=not is_locked):
        if not is_locked:
            lock(question)
        # It is stored as most actions end, so that it need not be stored again.
        action = Action(question=question, actor=actor, kind=kind, page=turn.page)
        action.can_be_undone = kind not in _FINAL
        action.save()
        stored: tuple[object, ...] = kind, {}, None, action.can_be_undone
        yield action
        require_kept_to(actors_scope(actor, question), action)
        action.can_be_undone = action.has_changes and action.kind not in _FINAL
        if (action.kind, action.details, action.redid_id, action.can_be_undone) != stored:
            action.save(update_fields=["kind", "details", "redid", "can_be_undone"])
    turn.actions.append(action)


def decision_revision(question_id: int) -> int:
    """A number that rises with every action on the question."""
    latest = Action.objects.filter(question=question_id).aggregate(pk=Max("pk"))
    return latest["pk"] or 0


def append(action: Action, rows: Sequence[Decision]) -> None:
    """Store unsaved decisions of one kind."""
    for row in rows:
        row.action = action
    if rows:
        type(rows[0])._default_manager.bulk_create(rows)
        action.touched |= {type(rows[0])}
        action.has_changes = True


def retire(action: Action, rows: QuerySet[Any]) -> None:
    """Take decisions out of use, keeping them as history."""
    if rows.filter(is_current=True).update(is_current=False, retired_by=action):
        action.touched |= {rows.model}
        action.has_changes = True


def edit(action: Action, row: Model, **values: Any) -> set[str]:
    """Change a row in place, and return the names of the fields that this changed."""
    after = {name: value for name, value in values.items() if getattr(row, name) != value}
    if after:
        before = {name: getattr(row, name) for name in after}
        action.edits.create(model=row._meta.label, row_id=row.pk, before=before, after=after)
        for name, value in after.items():
            setattr(row, name, value)
        row.save(update_fields=after)
        action.touched |= {Edit}
        action.has_changes = True
    return set(after)


def clash(one: str, other: str) -> bool:
    """Whether edits to these two fields of one row bear on each other."""
    pair = {one, other}
    return len(pair) == 1 or "is_deleted" in pair or pair == {"points", "stance"}


def _lock(question: Question, among: QuerySet[Question]) -> None:
    drop_inventory(question)
    # Without `no_key`, PostgreSQL would also hold up whoever adds a row that refers to it.
    try:
        question.refresh_from_db(from_queryset=among.select_for_update(of=["self"], no_key=True))
    except Question.DoesNotExist:
        raise _deleted() from None


def _deleted() -> Refused:
    return Refused(_("This question has been deleted."))
