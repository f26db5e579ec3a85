"""What a grader had corrected on a sheet that they then undid. The sheet offers it again."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.models import ActionKind, How, Mark, TakenOut


@dataclass(frozen=True)
class Correction:
    points: Decimal | None
    """None if the answer was taken out."""


def undone_corrections(
    grader: User, question: Question, answer_ids: Collection[int]
) -> dict[int, Correction]:
    """By answer, from the last undone sheet that it was on."""
    sheets = question.actions.filter(actor=grader, kind=ActionKind.LOOK_OVER)
    undone = list(sheets.exclude(undone_by=None).values_list("pk", flat=True))
    if not undone:
        return {}
    last: dict[int, tuple[int, Correction | None]] = {}
    marks = Mark.objects.filter(answer__in=answer_ids, action__in=undone, decided_in__in=undone)
    for mark in marks:
        points = question.max_points if mark.is_full else mark.points
        last[mark.answer_id] = mark.action_id, Correction(points) if mark.how == How.READ else None
    for row in TakenOut.objects.filter(answer__in=answer_ids, action__in=undone):
        if row.action_id >= last.get(row.answer_id, (0, None))[0]:
            last[row.answer_id] = row.action_id, Correction(None)
    return {pk: correction for pk, (_action, correction) in last.items() if correction}
