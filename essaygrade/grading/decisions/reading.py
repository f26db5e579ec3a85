"""What follows when a person reads an answer and decides its mark."""

from collections.abc import Sequence

from essaygrade.grading.decisions.actions import append, retire
from essaygrade.grading.decisions.marks import write_marks
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.models import Action, How, Mark


def write_read_marks(action: Action, marks: Sequence[Mark]) -> None:
    """Write new or changed marks as the actor's own judgement of answers that they have read.

    What was accepted unseen in an essay is confirmed if its mark counts it, and else withdrawn.
    """
    for mark in marks:
        mark.pk, mark.how, mark.was_shown = None, How.READ, True
        mark.marked_by_id = action.actor_id
    if action.question.is_essay:
        _settle_accepted(action, {mark.answer_id: mark.follows_arguments for mark in marks})
    write_marks(action, marks)


def _settle_accepted(action: Action, stands: dict[int, bool]) -> None:
    accepted = standing_evidence().filter(answer__in=stands, is_accepted=True)
    # Not by `write_evidence`, which would replace other passages that these overlap after a merge.
    rows = list(accepted)
    retire(action, accepted)
    for row in rows:
        row.pk, row.is_accepted, row.present = None, False, stands[row.answer_id] or None
    append(action, rows)
