"""What follows when a person reads an answer and decides its mark."""

from collections.abc import Sequence

from essaygrade.grading.decisions.accepted import settle_accepted
from essaygrade.grading.decisions.marks import write_marks
from essaygrade.grading.models import Action, How, Mark


def write_read_marks(action: Action, marks: Sequence[Mark]) -> None:
    """Write new or changed marks as the actor's own judgement of answers that they have read."""
    for mark in marks:
        mark.pk, mark.how, mark.was_shown = None, How.READ, True
        mark.marked_by_id = action.actor_id
    settle_accepted(action, marks)
    write_marks(action, marks)
