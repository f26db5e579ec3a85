"""What becomes of passages that were accepted unseen, once a person reads their essay."""

from collections.abc import Sequence

from essaygrade.grading.decisions.actions import append, retire
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.models import Action, Mark


def settle_accepted(action: Action, marks: Sequence[Mark]) -> None:
    """Each is confirmed if the reader's mark counts it, and else withdrawn."""
    if not action.question.is_essay:
        return
    stands = {mark.answer_id: mark.follows_arguments for mark in marks}
    accepted = standing_evidence().filter(answer__in=stands, is_accepted=True)
    # Not by `write_evidence`, which would replace other passages that these overlap after a merge.
    if not (rows := list(accepted)):
        return
    retire(action, accepted)
    for row in rows:
        row.pk, row.is_accepted, row.present = None, False, stands[row.answer_id] or None
    append(action, rows)
