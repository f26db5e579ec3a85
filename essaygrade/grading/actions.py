"""Every change to a question's grading is one action, made while no other can be."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.models import Action, ActionKind


@contextmanager
def acting(actor: User, question: Question, kind: ActionKind) -> Iterator[Action]:
    """A transaction that holds the question's lock, with its settings read anew."""
    with transaction.atomic():
        question.refresh_from_db(from_queryset=Question.objects.select_for_update())
        action = Action.objects.create(question=question, actor=actor, kind=kind)
        yield action
        if action.details:
            action.save(update_fields=["details"])


def decision_revision(question_id: int) -> int:
    """A number that changes with every decision on the question."""
    return Action.objects.filter(question=question_id).count()
