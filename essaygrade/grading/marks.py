"""Giving and clearing marks. Every mark is written by `write_marks`."""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

from django.db.models import QuerySet

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting
from essaygrade.grading.models import Action, ActionKind, How, Mark

MAX_FEEDBACK_LENGTH = 10_000


def standing_marks() -> QuerySet[Mark]:
    """The marks that count: not cleared or changed since, and not of a superseded answer."""
    return Mark.objects.filter(is_current=True, points__isnull=False, answer__is_current=True)


def marks_by_answer(question: Question) -> dict[int, Mark]:
    return {mark.answer_id: mark for mark in standing_marks().filter(answer__question=question)}


def unreadable_ids(question: Question) -> set[int]:
    """The answers whose text is not all of them. Only a person who reads one can mark it."""
    return set(question.current_answers().filter(is_readable=False).values_list("pk", flat=True))


def require_current_answers(question: Question, answer_ids: Iterable[int]) -> None:
    if not set(answer_ids) <= set(question.current_answers().values_list("pk", flat=True)):
        raise Refused("An answer here has been replaced by a newer one. Reload the page.")


def write_marks(action: Action, marks: Sequence[Mark]) -> None:
    """Append unsaved marks to their answers' histories. One that changes nothing is dropped."""
    question = action.question
    require_current_answers(question, (mark.answer_id for mark in marks))
    standing = marks_by_answer(question)
    changes = {}
    for mark in marks:
        if mark.points is not None and not 0 <= mark.points <= question.max_points:
            raise Refused(f"Points must be between 0 and {format_points(question.max_points)}.")
        if len(mark.feedback) > MAX_FEEDBACK_LENGTH:
            raise Refused(f"Feedback can be up to {MAX_FEEDBACK_LENGTH:,} characters long.")
        if _substance(mark) != _substance(standing.get(mark.answer_id)):
            mark.action = action
            mark.marked_by_id = mark.marked_by_id or action.actor_id
            changes[mark.answer_id] = mark
    Mark.objects.filter(answer__in=changes, is_current=True).update(is_current=False)
    Mark.objects.bulk_create(changes.values())


def mark_answers(
    actor: User,
    question: Question,
    answer_ids: Iterable[int],
    points: Decimal | None,
    feedback: str = "",
) -> None:
    """Mark answers that the grader read, or clear their marks with None."""
    marks = [
        Mark(answer_id=answer_id, points=points, feedback=feedback, how=How.READ, was_shown=True)
        for answer_id in answer_ids
    ]
    with acting(actor, question, ActionKind.MARK) as action:
        write_marks(action, marks)


def mark_group(
    actor: User,
    question: Question,
    answer_ids: Iterable[int],
    shown_ids: Collection[int],
    points: Decimal | None,
    feedback: str = "",
) -> None:
    """Mark, or with None clear, a group's answers. Those with a mark of their own keep it."""
    with acting(actor, question, ActionKind.MARK_GROUP) as action:
        own = {pk for pk, mark in marks_by_answer(question).items() if mark.is_individual}
        apart = own | unreadable_ids(question)
        marks = [
            Mark(
                answer_id=answer_id,
                points=points,
                feedback=feedback,
                how=How.GROUP,
                was_shown=answer_id in shown_ids,
            )
            for answer_id in answer_ids
            if answer_id not in apart
        ]
        write_marks(action, marks)


def _substance(mark: Mark | None) -> tuple[object, ...] | None:
    if mark is None or mark.points is None:
        return None
    return mark.points, mark.feedback, mark.how, mark.was_shown, mark.follows_arguments
