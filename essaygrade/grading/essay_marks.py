"""An essay's mark as the sum of its confirmed arguments."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.marks import lock, marks_by_answer, write_marks
from essaygrade.grading.models import Argument, Evidence, How, Mark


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


@transaction.atomic
def mark_essay(
    actor: User, question: Question, answer_id: int, points: Decimal | None, feedback: str = ""
) -> None:
    """Mark an essay that the grader read: with these points, or with None by its arguments."""
    lock(question)
    earned = total_points(question, confirmed_arguments(question)[answer_id])
    mark = Mark(
        answer_id=answer_id,
        points=earned if points is None else points,
        feedback=feedback,
        how=How.READ,
        was_shown=True,
        follows_arguments=points is None,
    )
    write_marks(actor, question, [mark])


@transaction.atomic
def mark_by_arguments(actor: User, question: Question) -> int:
    """Mark every unmarked essay that has a confirmed argument, and return how many.

    An essay with none stays ungraded: it may make points that nobody else did.
    """
    lock(question)
    standing = marks_by_answer(question)
    marks = [
        Mark(
            answer_id=answer_id,
            points=total_points(question, arguments),
            how=How.GROUP,
            was_shown=False,
            follows_arguments=True,
        )
        for answer_id, arguments in confirmed_arguments(question).items()
        if answer_id not in standing
    ]
    write_marks(actor, question, marks)
    return len(marks)


def refresh_totals(actor: User, question: Question) -> None:
    """Bring the marks that follow arguments up to date. Call it in the changing transaction."""
    made = confirmed_arguments(question)
    marks = [mark for mark in marks_by_answer(question).values() if mark.follows_arguments]
    for mark in marks:
        arguments = made[mark.answer_id]
        # With its last argument gone, an essay that nobody read is ungraded again, not a zero.
        mark.points = total_points(question, arguments) if arguments or mark.was_shown else None
        mark.pk = None
    write_marks(actor, question, marks)
