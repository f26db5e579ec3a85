"""Reading a question's decisions once for each change, however many requests ask."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from django.db import connection
from django.db.models import Count, Max, Q, Subquery

from essaygrade.answers.models import Question
from essaygrade.grading.models import Action

T = TypeVar("T")


class RevisionCache(Generic[T]):
    """A cache of one value, which is read again when the question's decisions or answers change."""

    def __init__(self) -> None:
        self._last: tuple[Hashable, T] | None = None

    def get(self, question_id: int, read: Callable[[], T]) -> T:
        # In a transaction, an action may be half written, or be rolled back and its number reused.
        if connection.in_atomic_block:
            return read()
        # A resubmission or a withdrawal takes decisions out of use without an action.
        current = Q(answers__is_current=True)
        latest = Action.objects.filter(question=question_id).order_by("-pk").values("pk")[:1]
        counted = Question.objects.filter(pk=question_id).aggregate(
            revision=Max(Subquery(latest)),
            newest=Max("answers", filter=current),
            count=Count("answers", filter=current),
        )
        state, last = tuple(counted.values()), self._last
        if last is None or last[0] != state:
            last = self._last = state, read()
        return last[1]
