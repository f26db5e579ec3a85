"""A student's total in the points given here, by the rule for which attempts count."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.answers.records import Counting
from essaygrade.grading.release.attempts import Earned, WholeQuiz

Points = Mapping[Question, Decimal | None]
"""One attempt's points for each question that it had. None is ungraded."""


class Total(NamedTuple):
    points: Decimal | None
    """None until all that counts is marked."""
    out_of: Decimal
    attempts: list[int]
    """The numbers of those whose average it is."""
    rule: str
    """Why those, for the export."""


def total_of(
    student_id: int, attempts: Mapping[int, Points], counting: Counting, quiz: WholeQuiz
) -> Total:
    elsewhere: dict[int, Points] = {number: {} for number in quiz.attempts_elsewhere(student_id)}
    attempts = elsewhere | dict(attempts)
    numbers, rule = _counted(student_id, attempts, counting, quiz)
    points = mean([attempt_sum(attempts[number]) for number in numbers], len(numbers))
    worths = [sum((one.max_points for one in attempts[n]), Decimal(0)) for n in numbers]
    is_open = points is None and counting == Counting.HIGHEST
    out_of = max(worths) if is_open else mean(worths, len(numbers))
    return Total(points, out_of or Decimal(0), numbers, rule)


def attempt_sum(attempt: Points) -> Decimal | None:
    return mean(list(attempt.values()), 1)


def mean(points: Sequence[Decimal | None], attempts: int) -> Decimal | None:
    """Their sum for each attempt, or None if one is missing."""
    if any(one is None for one in points):
        return None
    return rounded(sum(filter(None, points), Decimal(0)) / attempts)


def rounded(points: Decimal) -> Decimal:
    return points.quantize(Decimal("0.01"), ROUND_HALF_UP)


def _counted(
    student_id: int, attempts: Mapping[int, Points], counting: Counting, quiz: WholeQuiz
) -> tuple[list[int], str]:
    numbers, of_all = counting.counted(sorted(attempts)), f"of {len(attempts)} attempts"
    if len(attempts) == 1:
        return numbers, ""
    if not counting.needs_every_attempt:
        return numbers, f"The {counting.value} {of_all} counts."
    if any(attempt_sum(attempts[number]) is None for number in numbers):
        return numbers, f"The {counting.value} {of_all} counts, once all are marked."
    has_others = quiz.has_others(student_id)
    covers = " Total covers only the questions graded here." * has_others
    if counting == Counting.AVERAGE:
        return numbers, f"The average {of_all} counts.{covers}"

    earned: Earned = {
        number: {question.key: points or Decimal(0) for question, points in its.items()}
        for number, its in attempts.items()
    }
    best = quiz.highest(student_id, earned)
    note = f"Attempt {best} counts, as the highest {of_all}.{covers}"
    if not quiz.is_known(student_id, earned):
        note += " With the LMS's marks for any others, another attempt may be the highest."
    elif has_others:
        others = mean([quiz.other_points(student_id, best)], 1)
        note += f" It is the highest with the LMS's marks for the others: {format_points(others)}."
    return [best], note
