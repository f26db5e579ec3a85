"""Making an audit's blind reading the answer's mark."""

from collections.abc import Set
from decimal import Decimal

from essaygrade.grading.decisions.evidence import write_evidence
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.reading import write_read_marks
from essaygrade.grading.decisions.rubric import live_arguments, live_items
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.models import Action, Mark


def apply_reading(
    action: Action, earlier: Mark, points: Decimal, start: Decimal | None, ticked: Set[int]
) -> None:
    """Write a reading as the answer's mark.

    The points were given outright as `start`, or else they are the sum of what is `ticked`.
    """
    mark = Mark(answer_id=earlier.answer_id, points=points)
    mark.start = start
    if action.question.is_essay:
        _base_on_arguments(action, mark, earlier, ticked)
    else:
        _base_on_items(action, mark, earlier, ticked)
    write_read_marks(action, [mark])


def _base_on_items(action: Action, mark: Mark, earlier: Mark, ticked: Set[int]) -> None:
    """Feedback that explained another mark goes with that one, and stays in the history."""
    used = set(
        live_items(action.question).filter(pk__in=earlier.items).values_list("pk", flat=True)
    )
    agrees = mark.points == earlier.points
    mark.items = sorted(ticked)
    if agrees and not ticked:
        mark.items = sorted(used)
        if used or earlier.is_full:
            mark.start, mark.adjustment = earlier.start, earlier.adjustment
    if agrees and used <= set(mark.items):
        mark.feedback = earlier.feedback


def _base_on_arguments(action: Action, mark: Mark, earlier: Mark, ticked: Set[int]) -> None:
    # An essay's overall comment was written for that essay, so it stays.
    mark.feedback = earlier.feedback
    agrees = mark.points == earlier.points
    found = standing_evidence().filter(answer=mark.answer_id, present=True)
    if ticked:
        for row in found.exclude(argument__in=ticked).select_related("argument"):
            if row.is_accepted or row.argument.points:
                write_evidence(action, row.argument, [Passage.of(row)], None)
        located = found.values("argument")
        for argument in (
            live_arguments(action.question).filter(pk__in=ticked).exclude(pk__in=located)
        ):
            write_evidence(action, argument, [Passage.somewhere_in(mark.answer_id)], True)
        mark.follows_arguments = True
    elif agrees:
        mark.follows_arguments, mark.adjustment = earlier.follows_arguments, earlier.adjustment
        mark.start = earlier.start
