"""Where first and second marks differ, by pair of graders and by answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from essaygrade.answers.models import Question
from essaygrade.courses.models import Role, User
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.models import Mark, SecondMark


@dataclass(frozen=True)
class Pair:
    """Two graders, on the answers that both marked, whoever went first."""

    stricter: User
    other: User
    answers: int
    same: int
    apart: Decimal
    """The mean distance between their marks."""
    fewer: Decimal
    """How many points fewer the stricter gave, on average. It may be zero."""


@dataclass(frozen=True)
class Difference:
    second: SecondMark
    mark: Mark | None
    """The one that counts now."""
    is_settled: bool


def given_in(question: Question) -> list[SecondMark]:
    given = SecondMark.objects.filter(answer__question=question).exclude(points=None)
    return list(given.select_related("grader", "first_grader", "answer__student"))


def pairs_of(question: Question, given: Sequence[SecondMark]) -> list[Pair]:
    """Those who agree least come first."""
    gaps = defaultdict(list)
    for one in given:
        assert one.first_grader
        users = tuple(sorted([one.first_grader, one.grader], key=lambda user: user.pk))
        gaps[users].append(_gap(question, one) * (1 if users[1] == one.grader else -1))
    pairs = []
    for users, its in gaps.items():
        lean = _mean(its)
        stricter, other = users if lean >= 0 else reversed(users)
        apart = _mean([abs(gap) for gap in its])
        pairs.append(Pair(stricter, other, len(its), its.count(Decimal(0)), apart, abs(lean)))
    return sorted(pairs, key=lambda pair: pair.same / pair.answers)


def differences_in(question: Question, given: Sequence[SecondMark]) -> list[Difference]:
    """The open ones first, the widest first. An instructor's later mark settles one."""
    differing = [one for one in given if one.points != one.first_points and one.answer.is_current]
    standing = standing_marks().filter(answer__question=question, answer__second_mark__isnull=False)
    marks = {one.answer_id: one for one in standing.select_related("marked_by")}
    members = question.assessment.course.memberships.filter(role=Role.INSTRUCTOR)
    instructors = set(members.values_list("user", flat=True))

    def difference(second: SecondMark) -> Difference:
        mark = marks.get(second.answer_id)
        is_settled = (
            mark is not None
            and mark.is_individual
            and mark.marked_by_id in instructors
            and (mark.decided_in_id or 0) > second.revision
        )
        return Difference(second, mark, is_settled)

    found = map(difference, differing)
    return sorted(found, key=lambda one: (one.is_settled, -abs(_gap(question, one.second))))


def _gap(question: Question, second: SecondMark) -> Decimal:
    """The second mark less the first, out of what the question is worth now."""
    assert second.points is not None and second.first_points is not None and second.out_of
    return (second.points - second.first_points) * question.max_points / second.out_of


def _mean(values: Sequence[Decimal]) -> Decimal:
    return (sum(values, Decimal(0)) / len(values)).quantize(Decimal("0.01"), ROUND_HALF_UP)
