"""Every change to a question's grading is one action, made while no other can be.

An action changes things only through `append`, `retire` and `edit`, so that it can be undone.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Max, Model, QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.scope import actors_scope, require_kept_to
from essaygrade.grading.models import Action, ActionKind, Decision

# Undoing an audit's reading, once its outcome is known, would bias the audit.
_FINAL = (ActionKind.AUDIT, ActionKind.IMPORT_MARKS, ActionKind.UNDO)


def lock(question: Question) -> None:
    """Hold the question until the transaction ends, and read its settings anew."""
    # Without `no_key`, PostgreSQL would also hold up whoever adds a row that refers to it.
    try:
        question.refresh_from_db(from_queryset=Question.objects.select_for_update(no_key=True))
    except Question.DoesNotExist:
        raise Refused(_("This question has been deleted.")) from None


@contextmanager
def acting(actor: User, question: Question, kind: ActionKind) -> Iterator[Action]:
    """Lock the question, and record all that the block changes as one action.

    It is rolled back if it decides about a student outside the actor's scope.
    """
    with transaction.atomic():
        lock(question)
        action = Action.objects.create(question=question, actor=actor, kind=kind)
        yield action
        require_kept_to(actors_scope(actor, question), action)
        action.can_be_undone = action.has_changes and action.kind not in _FINAL
        action.save(update_fields=["kind", "details", "redid", "can_be_undone"])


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
        action.has_changes = True


def retire(action: Action, rows: QuerySet[Any]) -> None:
    """Take decisions out of use, keeping them as history."""
    if rows.filter(is_current=True).update(is_current=False, retired_by=action):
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
        action.has_changes = True
    return set(after)


def clash(field: str, other: str) -> bool:
    """Whether edits to these two fields of one row bear on each other."""
    pair = {field, other}
    return len(pair) == 1 or "is_deleted" in pair or pair == {"points", "stance"}
