"""Storing what a grader made of a sheet's lines, as one action."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, append
from essaygrade.grading.decisions.marks import (
    confirm_seen,
    current_marks,
    write_marks,
)
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.scope import current_in_scope, require_in_scope
from essaygrade.grading.decisions.totals import item_points
from essaygrade.grading.models import FULL, ActionKind, How, Mark, TakenOut

Given = tuple[Decimal, tuple[int, ...]]
"""Points, and the rubric items that make them up."""


class Verdict(NamedTuple):
    answer_ids: list[int]
    offered: Given
    given: Given | None
    """None takes the line out, to be read."""


def look_over(actor: User, question: Question, verdicts: Sequence[Verdict]) -> None:
    """A line that was let stand changes no answer that has since been marked or taken out."""
    answer_ids = [pk for verdict in verdicts for pk in verdict.answer_ids]
    require_in_scope(question, answer_ids)
    with acting(actor, question, ActionKind.LOOK_OVER) as action:
        readable = current_in_scope(question).filter(pk__in=answer_ids, is_readable=True)
        current = set(readable.order_by().values_list("pk", flat=True))
        earlier, marks, confirmed = current_marks(answer_ids), [], []
        to_read = TakenOut.objects.filter(answer__in=answer_ids, is_current=True)
        already, taken_out = set(to_read.values_list("answer", flat=True)), set()
        for ids, offered, given in verdicts:
            for pk in current.intersection(ids):
                old = earlier.get(pk) or Mark(was_shown=True)
                # A group's feedback explains its mark. Any other was written for this answer.
                note = "" if old.how == How.GROUP and old.points is not None else old.feedback
                if given is None:
                    taken_out.add(pk)
                    if old.points is not None and not old.was_shown:
                        marks.append(
                            Mark(answer_id=pk, how=How.READ, was_shown=True, feedback=note)
                        )
                elif given != offered:
                    marks.append(_mark(question, pk, given, How.READ, note))
                elif old.points is None and pk not in already:
                    marks.append(_mark(question, pk, given, How.PREDICTED, note))
                elif old.points == given[0]:
                    confirmed.append(pk)
        _require_same_sums(question, marks)
        write_marks(action, marks, earlier)
        confirm_seen(action, confirmed)
        append(action, [TakenOut(answer_id=pk) for pk in sorted(taken_out - already)])


def _mark(question: Question, answer_id: int, given: Given, how: How, feedback: str) -> Mark:
    points, items = given
    mark = Mark(answer_id=answer_id, points=points, how=how, was_shown=True, feedback=feedback)
    mark.items = sorted(items)
    mark.start = None if items else FULL if points == question.max_points else points
    return mark


def _require_same_sums(question: Question, marks: list[Mark]) -> None:
    summed = [mark for mark in marks if mark.items]
    live = live_items(question).in_bulk() if summed else {}
    for mark in summed:
        used = [live[pk] for pk in mark.items if pk in live]
        if len(used) < len(mark.items) or item_points(question, used) != mark.points:
            raise Refused(_("The rubric has changed. Reload the page."))
