"""An essay's mark as the sum of its confirmed arguments."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from django.db.models import QuerySet

from essaygrade.answers.models import Question
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting
from essaygrade.grading.marks import marks_by_answer, unreadable_ids, write_marks
from essaygrade.grading.models import Action, ActionKind, Argument, Evidence, How, Mark


def live_arguments(question: Question) -> QuerySet[Argument]:
    return Argument.objects.filter(question=question, is_deleted=False)


def standing_evidence() -> QuerySet[Evidence]:
    """The decisions that count, confirmations and rejections alike."""
    return Evidence.objects.filter(
        is_current=True, present__isnull=False, answer__is_current=True, argument__is_deleted=False
    )


def confirmed_arguments(question: Question) -> defaultdict[int, list[Argument]]:
    """By answer, the arguments confirmed in it. Each counts once, however often it is made."""
    arguments = live_arguments(question).in_bulk()
    confirmed = standing_evidence().filter(argument__in=arguments, present=True)
    pairs = confirmed.values_list("answer", "argument").order_by("argument_id").distinct()
    made = defaultdict(list)
    for answer_id, argument_id in pairs:
        made[answer_id].append(arguments[argument_id])
    return made


def total_points(question: Question, arguments: Iterable[Argument]) -> Decimal:
    earned = sum((argument.points for argument in arguments), Decimal(0))
    return min(max(earned, Decimal(0)), question.max_points)


def can_go_unread(arguments: Iterable[Argument]) -> bool:
    """An essay that has earned nothing must be read: it may make points that nobody else did."""
    return sum(argument.points for argument in arguments) > 0


def mark_essay(
    actor: User, question: Question, answer_id: int, points: Decimal | None, feedback: str = ""
) -> Mark:
    """Mark an essay that the grader read: with these points, or with None by its arguments."""
    with acting(actor, question, ActionKind.MARK) as action:
        arguments = confirmed_arguments(question)[answer_id]
        is_blank = question.answers.filter(pk=answer_id, text="", is_readable=True).exists()
        if points is None and not is_blank and not arguments:
            raise Refused("No argument is confirmed in this essay. Type its points, even if 0.")
        mark = Mark(
            answer_id=answer_id,
            points=total_points(question, arguments) if points is None else points,
            feedback=feedback,
            how=How.READ,
            was_shown=True,
            follows_arguments=points is None,
        )
        write_marks(action, [mark])
    return mark


def mark_by_arguments(actor: User, question: Question) -> int:
    """Mark every ungraded essay that can go unread, and return how many."""
    with acting(actor, question, ActionKind.MARK_GROUP) as action:
        apart = {*marks_by_answer(question), *unreadable_ids(question)}
        marks = [
            Mark(
                answer_id=answer_id,
                points=total_points(question, arguments),
                how=How.GROUP,
                was_shown=False,
                follows_arguments=True,
            )
            for answer_id, arguments in confirmed_arguments(question).items()
            if answer_id not in apart and can_go_unread(arguments)
        ]
        write_marks(action, marks)
    return len(marks)


def refresh_totals(action: Action) -> None:
    """Bring the marks that follow arguments up to date with what the action changed."""
    question = action.question
    made = confirmed_arguments(question)
    marks = [mark for mark in marks_by_answer(question).values() if mark.follows_arguments]
    for mark in marks:
        arguments = made[mark.answer_id]
        stands = mark.was_shown or can_go_unread(arguments)
        mark.pk, mark.points = None, total_points(question, arguments) if stands else None
    write_marks(action, marks)
