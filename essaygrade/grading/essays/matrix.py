"""The essay-by-argument matrix, and what marking the class unread would do."""

from collections.abc import Sequence
from dataclasses import dataclass

from essaygrade.grading.decisions.marks import marks_in_scope, unreadable_ids
from essaygrade.grading.decisions.totals import can_go_unread, counted_arguments, standing_evidence
from essaygrade.grading.essays.essay_class import EssayRow, Essays
from essaygrade.grading.models import INDIVIDUAL, Argument


@dataclass(frozen=True)
class MatrixRow:
    essay: EssayRow
    cells: list[tuple[Argument, str]]
    """Each is confirmed, accepted, surplus (made, but beyond an "any N"), suggested or absent."""


class GradingStatus:
    """Which essays are ungraded, or marked unread, found without loading any."""

    def __init__(self, essays: Essays) -> None:
        self._essays = essays
        marks = marks_in_scope(essays.question).order_by()
        how = dict(marks.values_list("answer", "how"))
        self.ungraded = [pk for pk in essays.answer_ids if pk not in how]
        self.unread = [pk for pk in essays.answer_ids if pk in how and how[pk] not in INDIVIDUAL]
        self._unreadable = unreadable_ids(essays.question)

    def ready(self) -> list[int]:
        """The ungraded essays that their confirmed arguments give points to."""
        waiting = (pk for pk in self.ungraded if pk not in self._unreadable)
        return [pk for pk in waiting if can_go_unread(self._essays.made_by(pk))]

    def with_suggestions(self) -> list[int]:
        """The essays that nobody has read, and that accepting suggestions would mark anew."""
        found, acceptable = [], self._essays.acceptable
        for pk in {*self.ungraded, *self.unread} - self._unreadable:
            suggested = [one for one, essays in acceptable.items() if pk in essays]
            if suggested and can_go_unread([*self._essays.made_by(pk), *suggested]):
                found.append(pk)
        return found


def matrix_rows(essays: Essays, answer_ids: Sequence[int]) -> list[MatrixRow]:
    seen = standing_evidence().filter(answer__in=answer_ids, present=True, is_accepted=False)
    confirmed = set(seen.values_list("answer", "argument"))
    rows = []
    for row in essays.rows(answer_ids):
        states = {one.pk: "suggested" for one in row.suggested}
        states |= {one.pk: "surplus" for one in row.arguments}
        for one in counted_arguments(row.arguments):
            states[one.pk] = "confirmed" if (row.answer.pk, one.pk) in confirmed else "accepted"
        rows.append(
            MatrixRow(row, [(one, states.get(one.pk, "absent")) for one in essays.arguments])
        )
    return rows
