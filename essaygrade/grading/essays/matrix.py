"""The essay-by-argument matrix, and how each essay came by its mark."""

from collections.abc import Sequence
from dataclasses import dataclass

from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.decisions.totals import counted_arguments, standing_evidence
from essaygrade.grading.essays.essay_class import EssayRow, Essays
from essaygrade.grading.models import INDIVIDUAL, Argument


@dataclass(frozen=True)
class MatrixRow:
    essay: EssayRow
    cells: list[tuple[Argument, str]]
    """Each is confirmed, accepted, surplus (made, but beyond an "any N"), suggested or absent."""


def by_standing(essays: Essays) -> dict[str, list[int]]:
    """Each essay under one of "ungraded", "unseen", "looked-over" and "read"."""
    marks = marks_in_scope(essays.question).order_by().values_list("answer", "how", "was_shown")
    standing = {
        pk: "read" if how in INDIVIDUAL else "looked-over" if was_shown else "unseen"
        for pk, how, was_shown in marks
    }
    found: dict[str, list[int]] = {"ungraded": [], "unseen": [], "looked-over": [], "read": []}
    for pk in essays.answer_ids:
        found[standing.get(pk, "ungraded")].append(pk)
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
