"""Reading a question's decisions once for each change, however many requests ask."""

from collections.abc import Callable
from typing import Generic, TypeVar

from django.db import connection

from essaygrade.answers.models import Question
from essaygrade.grading.decisions.inventory import Version, version_of

T = TypeVar("T")


class RevisionCache(Generic[T]):
    """A cache of one value, which is read again when the question's decisions or answers change."""

    def __init__(self) -> None:
        self._last: tuple[Version, T] | None = None

    def get(self, question: Question, read: Callable[[], T]) -> T:
        # In a transaction, an action may be half written, or be rolled back and its number reused.
        if connection.in_atomic_block:
            return read()
        version, last = version_of(question), self._last
        if last is None or last[0] != version:
            last = self._last = version, read()
        return last[1]
