"""The rule for which of a student's attempts counts, in a table and in a set of files alike."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from django.db import models
from django.utils.translation import gettext_lazy

from essaygrade.answers.records import Counting

_Attempt = TypeVar("_Attempt")


class Repeats(models.TextChoices):
    """What to do when one student has two different answers to a question."""

    REFUSE = "refuse", gettext_lazy("Stop and tell me")
    FIRST = "first", gettext_lazy("Keep the first")
    LAST = "last", gettext_lazy("Keep the last")
    HIGHEST = "highest", gettext_lazy("Grade them all, and count the highest")
    AVERAGE = "average", gettext_lazy("Grade them all, and count their average")

    @property
    def counting(self) -> Counting | None:
        return None if self == Repeats.REFUSE else Counting(self.value)

    @property
    def keeps_all(self) -> bool:
        return bool(self.counting and self.counting.needs_every_attempt)

    def choose(
        self,
        attempts: Sequence[_Attempt],
        written_in: Callable[[_Attempt], Hashable],
        refusal: Callable[[Sequence[_Attempt]], Exception],
    ) -> _Attempt:
        """One whole attempt, since two may have drawn other questions. Give them oldest first.

        A blank one, for which `written_in` is empty, counts only if all are blank.
        """
        written = [attempt for attempt in attempts if written_in(attempt)] or attempts
        if self == Repeats.REFUSE and len(set(map(written_in, written))) > 1:
            raise refusal(written)
        return written[0 if self == Repeats.FIRST else -1]
