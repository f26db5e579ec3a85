"""Giving and clearing marks. Every judgement is written by `write_marks`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.accepted import settle_accepted
from essaygrade.grading.decisions.actions import acting, append, retire
from essaygrade.grading.decisions.passages import require_current_answers
from essaygrade.grading.decisions.rubric import live_items, require_short_enough
from essaygrade.grading.decisions.scope import current_in_scope, in_scope
from essaygrade.grading.decisions.totals import ZERO, count_levels, points_from
from essaygrade.grading.models import FULL, Action, ActionKind, How, Mark, RubricItem


def standing_marks() -> QuerySet[Mark]:
    """The marks that count: not cleared or changed since, and not of a superseded answer."""
    return Mark.objects.filter(is_current=True, points__isnull=False, answer__is_current=True)


def marks_in_scope(question: Question) -> QuerySet[Mark]:
    return in_scope(question, standing_marks())


def marks_by_answer(question: Question) -> dict[int, Mark]:
    return {mark.answer_id: mark for mark in marks_in_scope(question)}


def marked_ids(question: Question) -> set[int]:
    return set(marks_in_scope(question).order_by().values_list("answer", flat=True))


def current_marks(answer_ids: Iterable[int]) -> dict[int, Mark]:
    """By answer, the latest mark row.

    Unlike `standing_marks`, it includes an ungraded row that keeps a comment or an adjustment, and
    a superseded answer's.
    """
    marks = Mark.objects.filter(answer__in=list(answer_ids), is_current=True)
    return {mark.answer_id: mark for mark in marks}


def unreadable_ids(question: Question) -> set[int]:
    """The answers whose text is not all of them. Only a person who reads one can mark it."""
    unreadable = current_in_scope(question).filter(is_readable=False)
    return set(unreadable.order_by().values_list("pk", flat=True))


def original_only_ids(question: Question) -> set[int]:
    """Those of `unreadable_ids` that no analysis holds. An essay with some text has the reader."""
    flagged = current_in_scope(question).filter(is_readable=False)
    apart = flagged.filter(text="") if question.is_essay else flagged
    return set(apart.order_by().values_list("pk", flat=True))


def require_in_range(question: Question, points: Decimal) -> None:
    if not 0 <= points <= question.max_points:
        most = format_points(question.max_points)
        raise Refused(_("Points must be between 0 and %(most)s.") % {"most": most})


def write_marks(
    action: Action, marks: Sequence[Mark], current: Mapping[int, Mark] | None = None
) -> None:
    """Append unsaved marks to their answers' histories. One that changes nothing is dropped.

    Unless a mark follows its arguments, its points are worked out here. One that repeats a
    colleague's is kept, so that it outlasts their undo. `current` is their `current_marks`, if
    the action has read those already and has not changed them.
    """
    question = action.question
    require_current_answers(question, (mark.answer_id for mark in marks))
    items = live_items(question).in_bulk() if any(mark.items for mark in marks) else {}
    if current is None:
        current = current_marks(mark.answer_id for mark in marks)
    count_levels(action, marks)
    changes = {}
    for mark in marks:
        _check(question, mark, items)
        if not mark.follows_arguments:
            used = [items[pk] for pk in mark.items]
            mark.points = points_from(question, mark.start, used, mark.adjustment)
        mark.marked_by_id, mark.scale = mark.marked_by_id or action.actor_id, question.scale
        if _substance(mark) != _substance(current.get(mark.answer_id)):
            mark.decided_in = action
            changes[mark.answer_id] = mark
    if replaced := changes.keys() & current.keys():
        retire(action, Mark.objects.filter(answer__in=replaced))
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
    """Mark answers that the grader read. Items add to the points; with neither, the mark goes."""
    marks = [_mark(pk, How.READ, True, points, feedback, items, adjustment) for pk in answer_ids]
    with acting(actor, question, ActionKind.MARK) as action:
        if points is not None or items:
            settle_accepted(action, marks)
        write_marks(action, marks)


def mark_group(
    actor: User,
    question: Question,
    answer_ids: Iterable[int],
    shown_ids: Collection[int],
    points: Decimal | None,
    feedback: str | None = None,
    *,
    items: Collection[int] = (),
    adjustment: Decimal = ZERO,
) -> None:
    """Mark or clear a group's answers. Without `feedback`, each keeps what it has."""
    with acting(actor, question, ActionKind.MARK_GROUP) as action:
        marks, (current, reached) = [], _reached(question, answer_ids)
        for pk, earlier in reached.items():
            text = earlier.feedback if feedback is None else feedback
            marks.append(_mark(pk, How.GROUP, pk in shown_ids, points, text, items, adjustment))
        write_marks(action, marks, current)


def toggle_group_item(
    actor: User,
    question: Question,
    answer_ids: Iterable[int],
    shown_ids: Collection[int],
    item_id: int,
    feedback: str | None = None,
) -> None:
    """Add a rubric item to each mark in a group whose answers have different marks.

    Where all have it already, it comes off. An ungraded answer among marked ones stays ungraded.
    """
    with acting(actor, question, ActionKind.MARK_GROUP) as action:
        live, marks = live_items(question).in_bulk().keys(), []
        current, reached = _reached(question, answer_ids)
        reached = {pk: one for pk, one in reached.items() if one.points is not None} or reached
        comes_off = all(item_id in one.items for one in reached.values())
        for pk, old in reached.items():
            text = old.feedback if feedback is None else feedback
            items, is_shown = {item_id, *(live & old.items)}, pk in shown_ids
            items -= {item_id} if comes_off else set()
            marks.append(_mark(pk, How.GROUP, is_shown, old.start, text, items, old.adjustment))
        write_marks(action, marks, current)


def accept_predictions(
    actor: User,
    question: Question,
    points: Mapping[int, Decimal],
    items: Mapping[int, Collection[int]] | None = None,
) -> int:
    """Give predicted marks, by answer, to those that are still ungraded. Returns how many."""
    with acting(actor, question, ActionKind.ACCEPT) as action:
        apart = marked_ids(question) | unreadable_ids(question)
        earlier, marks = current_marks(points), []
        for pk in (pk for pk in points if pk not in apart):
            used = (items or {}).get(pk, ())
            start = None if used else FULL if points[pk] == question.max_points else points[pk]
            feedback = earlier.get(pk, Mark()).feedback
            marks.append(_mark(pk, How.PREDICTED, False, start, feedback, used, ZERO))
        write_marks(action, marks)
    return len(marks)


def confirm_seen(action: Action, answer_ids: Iterable[int]) -> None:
    """Record that the grader has looked over these marks, and lets them stand."""
    marks = [one for one in current_marks(answer_ids).values() if not one.was_shown]
    live = set(live_items(action.question).values_list("pk", flat=True)) if marks else set()
    for mark in marks:
        mark.pk, mark.was_shown, mark.marked_by_id = None, True, action.actor_id
        mark.items = sorted(live.intersection(mark.items))
    write_marks(action, marks)


def _reached(
    question: Question, answer_ids: Iterable[int]
) -> tuple[dict[int, Mark], dict[int, Mark]]:
    """The `current_marks`, and what each answer has that a group's mark would replace.

    One with its own mark keeps it.
    """
    answer_ids, unreadable = list(answer_ids), unreadable_ids(question)
    current = current_marks(answer_ids)
    marks = {pk: current.get(pk) or Mark() for pk in answer_ids if pk not in unreadable}
    reached = {pk: one for pk, one in marks.items() if one.points is None or not one.is_individual}
    return current, reached


def _mark(
    answer_id: int,
    how: How,
    was_shown: bool,
    start: Decimal | None,
    feedback: str,
    items: Collection[int],
    adjustment: Decimal,
) -> Mark:
    mark = Mark(answer_id=answer_id, how=how, was_shown=was_shown, feedback=feedback)
    mark.start, mark.items = start, sorted(set(items))
    mark.adjustment = adjustment if items or start is not None else ZERO
    return mark


def _check(question: Question, mark: Mark, items: Mapping[int, RubricItem]) -> None:
    if not items.keys() >= set(mark.items):
        raise Refused(_("A rubric item here has been deleted. Reload the page."))
    if mark.base is not None:
        require_in_range(question, mark.base)
    if abs(mark.adjustment) > question.max_points:
        most = {"most": format_points(question.max_points)}
        raise Refused(_("An adjustment must be between −%(most)s and %(most)s.") % most)
    require_short_enough(mark.feedback)


def _substance(mark: Mark | None) -> tuple[object, ...]:
    if mark is None:
        return "", ZERO
    if mark.points is None and not mark.follows_rubric:
        return mark.feedback, mark.adjustment
    basis = mark.follows_arguments, mark.start, mark.items, mark.adjustment
    return mark.points, mark.feedback, mark.how, mark.was_shown, basis, mark.marked_by_id
