"""Correcting a contested mark and its like answers, as one action."""

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.models import Answer, Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.conflicts import Conflict
from essaygrade.grading.decisions.marks import current_marks, require_in_range
from essaygrade.grading.decisions.ratings import require_own_points
from essaygrade.grading.decisions.reading import write_read_marks
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.totals import ZERO, points_from
from essaygrade.grading.models import FULL, ActionKind, Mark
from essaygrade.grading.regrades.like_answers import with_old_mark
from essaygrade.grading.release.results import MarkedAnswer


@dataclass(frozen=True)
class Correction:
    points: Decimal | None
    """If they are left as they were, they follow the rubric items."""
    items: Collection[int]
    feedback: str
    like_ids: Collection[int]

    def changes(self, question: Question, mark: Mark) -> bool:
        """Whether it changes the contested mark itself."""
        items = live_items(question).in_bulk().keys() & mark.items
        feedback = mark.feedback.replace("\r\n", "\n").strip()
        return (self.points, {*self.items}, self.feedback) != (mark.points, items, feedback)


def mark_of(answer: Answer) -> Mark:
    return current_marks([answer.pk]).get(answer.pk) or Mark(answer=answer)


def takes_new_feedback(like: MarkedAnswer, contested: MarkedAnswer) -> bool:
    """Feedback that was written for the like answer alone is kept."""
    return like["feedback"] == contested["feedback"]


def correct(
    actor: User,
    answer: Answer,
    contested: MarkedAnswer,
    correction: Correction,
    marks: dict[int, MarkedAnswer],
) -> None:
    """Mark the answer, and give the like ones the same. `marks` are the class's as they stand."""
    question = answer.question
    kind = ActionKind.MARK_GROUP if correction.like_ids else ActionKind.MARK
    with acting(actor, question, kind) as action:
        old, others = mark_of(answer), with_old_mark(answer, contested)
        if not others.keys() >= {*correction.like_ids}:
            raise Conflict(_("An answer that you ticked has been marked anew. Reload the page."))
        is_changed = correction.changes(question, old)
        new = _corrected(question, old, correction) if is_changed else old
        if new.points is None:
            raise Refused(_("Give this answer its points first."))
        written = [new] if is_changed else []
        for pk in sorted({*correction.like_ids}):
            like = others[pk]
            if takes_new_feedback(marks[pk], contested):
                like.feedback = new.feedback
            if question.is_essay:
                _give(question, like, new.points)
            else:
                like.start, like.adjustment = new.start, new.adjustment
                like.items = sorted({*correction.items})
            written.append(like)
        write_read_marks(action, written)


def _corrected(question: Question, old: Mark, correction: Correction) -> Mark:
    mark, live = copy(old), live_items(question).in_bulk()
    mark.feedback, mark.items = correction.feedback, sorted({*correction.items})
    if not live.keys() >= {*mark.items}:
        raise Refused(_("A rubric item here has been deleted. Reload the page."))
    if correction.points is not None and correction.points != old.points:
        _give(question, mark, correction.points)
    elif {*mark.items} != live.keys() & old.items:
        if not mark.items and mark.start is None:
            mark.start = FULL if question.starts_from_full else ZERO
        used = [live[pk] for pk in mark.items]
        mark.points = points_from(question, mark.start, used, mark.adjustment)
    else:
        mark.points = correction.points
    return mark


def _give(question: Question, mark: Mark, points: Decimal) -> None:
    """A mark that rests on the rubric goes on doing so, and the difference is its adjustment."""
    require_in_range(question, points)
    if points != mark.points:
        require_own_points(question)
    if (summed := _unadjusted(question, mark)) is None:
        mark.start, mark.adjustment = FULL if points == question.max_points else points, ZERO
        mark.follows_arguments = False
    else:
        mark.adjustment = points - summed
    mark.points = points


def _unadjusted(question: Question, mark: Mark) -> Decimal | None:
    """What the rubric gives. None without one, or if zero or the maximum has hidden its sum."""
    if mark.items:
        used = list(live_items(question).filter(pk__in=mark.items))
        return points_from(question, mark.start, used)
    if not mark.follows_arguments or mark.points is None:
        return None
    is_hidden = mark.adjustment and mark.points in (ZERO, question.max_points)
    return None if is_hidden else mark.points - mark.adjustment
