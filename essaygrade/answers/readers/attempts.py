"""Choosing between a student's several answers or attempts."""

from collections.abc import Callable, Hashable, Sequence

from django.db import models

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.tables import Row
from essaygrade.answers.records import StudentRecord


class Repeats(models.TextChoices):
    """What to do when one student has two different answers to a question."""

    REFUSE = "refuse", "Stop and tell me"
    FIRST = "first", "Keep the first"
    LAST = "last", "Keep the last"


def chosen_attempt(
    student: StudentRecord,
    attempts: Sequence[Row],
    repeats: Repeats,
    written_in: Callable[[Row], Sequence[Hashable]],
) -> Row:
    """One whole attempt out of several, given oldest first: two may have drawn other questions."""
    written = [row for row in attempts if written_in(row)] or attempts
    if repeats == Repeats.REFUSE and len({tuple(written_in(row)) for row in written}) > 1:
        numbers = sorted(row.number for row in written)
        raise UnreadableFile(
            f"{student.name or student.key} has {len(written)} attempts, in "
            f"{' and '.join(f'row {number}' for number in numbers)}. Choose to keep the first or "
            "the last, as the quiz's grading method does, or delete the rows that do not count."
        )
    return written[0 if repeats == Repeats.FIRST else -1]
