"""Giving and clearing marks. Every judgement is written by `write_marks`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting, append, retire
from essaygrade.grading.models import INDIVIDUAL, Action, ActionKind, How, Mark
from essaygrade.grading.passages import require_current_answers
from essaygrade.grading.rubric import live_items, require_short_enough
from essaygrade.grading.totals import ZERO, item_points


def standing_marks() -> QuerySet[Mark]:
    """The marks that count: not cleared or changed since, and not of a superseded answer."""
    return Mark.objects.filter(is_current=True, points__isnull=False, answer__is_current=True)


def marks_by_answer(question: Question) -> dict[int, Mark]:
    return {mark.answer_id: mark for mark in standing_marks().filter(answer__question=question)}


def marked_ids(question: Question) -> set[int]:
    marks = standing_marks().filter(answer__question=question)
    return set(marks.order_by().values_list("answer", flat=True))


def current_marks(answer_ids: Iterable[int]) -> dict[int, Mark]:
    """By answer, including those that are ungraded but keep a comment or an adjustment."""
    marks = Mark.objects.filter(answer__in=list(answer_ids), is_current=True)
    return {mark.answer_id: mark for mark in marks}


def unreadable_ids(question: Question) -> set[int]:
    """The answers whose text is not all of them. Only a person who reads one can mark it."""
    unreadable = question.current_answers().filter(is_readable=False)
    return set(unreadable.order_by().values_list("pk", flat=True))


def require_in_range(question: Question, points: Decimal) -> None:
    if not 0 <= points <= question.max_points:
        most = format_points(question.max_points)
        raise Refused(_("Points must be between 0 and %(most)s.") % {"most": most})


def write_marks(action: Action, marks: Sequence[Mark]) -> None:
    """Append unsaved marks to their answers' histories. One that changes nothing is dropped.

    A mark with rubric items is given their sum as its points. One that repeats a colleague's is
    kept, so that it outlasts their undo.
    """
    question = action.question
    require_current_answers(question, (mark.answer_id for mark in marks))
    _sum_items(question, [mark for mark in marks if mark.items])
    current = current_marks(mark.answer_id for mark in marks)
    changes = {}
    for mark in marks:
        _check(question, mark)
        mark.marked_by_id = mark.marked_by_id or action.actor_id
        if _substance(mark) != _substance(current.get(mark.answer_id)):
            mark.decided_in = action
            changes[mark.answer_id] = mark
    retire(action, Mark.objects.filter(answer__in=changes))
    append(action, list(changes.values()))


def mark_answers(
    actor: User,
    question: Question,
    answer_ids: Iterable[int],
    points: Decimal | None,
    feedback: str = "",
    *,
    items: Collection[int] = (),
    adjustment: Decimal = ZERO,
) -> None:
    """Mark answers that the grader read, by points or by rubric items. Neither clears the mark."""
    given = {"points": points, "feedback": feedback, "items": items, "adjustment": adjustment}
    marks = [_mark(pk, How.READ, True, given) for pk in answer_ids]
    with acting(actor, question, ActionKind.MARK) as action:
        write_marks(action, marks)


def mark_group(
    actor: User,
    question: Question,
    answer_ids: Iterable[int],
    shown_ids: Collection[int],
    points: Decimal | None,
    feedback: str = "",
    *,
    items: Collection[int] = (),
    adjustment: Decimal = ZERO,
) -> None:
    """Mark or clear a group's answers. Those with a mark of their own keep it."""
    answer_ids = list(answer_ids)
    given = {"points": points, "feedback": feedback, "items": items, "adjustment": adjustment}
    with acting(actor, question, ActionKind.MARK_GROUP) as action:
        own = standing_marks().filter(answer__in=answer_ids, how__in=INDIVIDUAL)
        apart = {*own.values_list("answer", flat=True), *unreadable_ids(question)}
        write_marks(
            action,
            [_mark(pk, How.GROUP, pk in shown_ids, given) for pk in answer_ids if pk not in apart],
        )


def accept_predictions(
    actor: User,
    question: Question,
    points: Mapping[int, Decimal],
    items: Mapping[int, Collection[int]] | None = None,
) -> int:
    """Give predicted marks, by answer, to those that are still ungraded. Returns how many."""
    with acting(actor, question, ActionKind.ACCEPT) as action:
        apart = marked_ids(question) | unreadable_ids(question)
        marks = [
            _mark(pk, How.PREDICTED, False, {"points": one, "items": (items or {}).get(pk, ())})
            for pk, one in points.items()
            if pk not in apart
        ]
        earlier = current_marks(mark.answer_id for mark in marks)
        for mark in marks:
            # An ungraded answer can have feedback, as when its mark's only item was deleted.
            mark.feedback = earlier.get(mark.answer_id, mark).feedback
        write_marks(action, marks)
    return len(marks)


def _mark(answer_id: int, how: How, was_shown: bool, given: Mapping[str, object]) -> Mark:
    mark = Mark(answer_id=answer_id, how=how, was_shown=was_shown, **given)
    mark.items = sorted(set(mark.items))
    if not mark.items:
        mark.adjustment = ZERO
    return mark


def _sum_items(question: Question, marks: Sequence[Mark]) -> None:
    items = live_items(question).in_bulk() if marks else {}
    for mark in marks:
        if not items.keys() >= set(mark.items):
            raise Refused(_("A rubric item here has been deleted. Reload the page."))
        mark.points = item_points(question, (items[pk] for pk in mark.items), mark.adjustment)


def _check(question: Question, mark: Mark) -> None:
    if mark.points is not None:
        require_in_range(question, mark.points)
    if abs(mark.adjustment) > question.max_points:
        most = {"most": format_points(question.max_points)}
        raise Refused(_("An adjustment must be between −%(most)s and %(most)s.") % most)
    require_short_enough(mark.feedback)


def _substance(mark: Mark | None) -> tuple[object, ...]:
    if mark is None:
        return "", ZERO
    if mark.points is None and not mark.follows_rubric:
        return mark.feedback, mark.adjustment
    basis = mark.follows_arguments, mark.items, mark.adjustment
    return mark.points, mark.feedback, mark.how, mark.was_shown, basis, mark.marked_by_id
