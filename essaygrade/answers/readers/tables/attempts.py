"""Choosing between a student's several answers or attempts."""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.records import StudentRecord

_ROWS_NAMED = 10


class Repeats(models.TextChoices):
    """What to do when one student has two different answers to a question."""

    REFUSE = "refuse", gettext_lazy("Stop and tell me")
    FIRST = "first", gettext_lazy("Keep the first")
    LAST = "last", gettext_lazy("Keep the last")


def chosen_attempt(
    student: StudentRecord,
    attempts: Sequence[Row],
    repeats: Repeats,
    written_in: Callable[[Row], Sequence[Hashable]],
) -> Row:
    """One whole attempt out of several, given oldest first: two may have drawn other questions."""
    written = [row for row in attempts if written_in(row)] or attempts
    if repeats == Repeats.REFUSE and len({tuple(written_in(row)) for row in written}) > 1:
        places = [
            _("row %(number)s") % {"number": number}
            for number in sorted(row.number for row in written)
        ]
        if len(places) > _ROWS_NAMED:
            places[_ROWS_NAMED:] = ["…"]
        rows = reduce(
            lambda first, second: (
                _("%(first)s and %(second)s") % {"first": first, "second": second}
            ),
            places,
        )
        raise UnreadableFile(
            ngettext(
                "%(student)s has %(count)s attempt, in %(rows)s. Choose to keep the first or the "
                "last, as the quiz's grading method does, or delete the rows that do not count.",
                "%(student)s has %(count)s attempts, in %(rows)s. Choose to keep the first or the "
                "last, as the quiz's grading method does, or delete the rows that do not count.",
                len(written),
            )
            % {"student": student.name or student.key, "count": len(written), "rows": rows}
        )
    return written[0 if repeats == Repeats.FIRST else -1]
