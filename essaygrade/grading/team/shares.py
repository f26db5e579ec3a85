"""Which of a question's answers each grader is led to. A share bars nobody from the rest.

A student stays with the grader to whom they were dealt, or whose group they are in. Anyone else,
such as a latecomer or a student whose grader has left, is placed by rendezvous hashing. So every
answer has a grader, and no change moves an answer that it does not concern.
"""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from math import log

from django.db.models import QuerySet

from essaygrade.answers.models import Question
from essaygrade.courses.models import Membership, Role, User
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.lms_record import record_of
from essaygrade.grading.models import Assignment

_GRADING = (Role.INSTRUCTOR, Role.ASSISTANT)


def share_of(grader: User, question: Question) -> frozenset[int] | None:
    """The current answers that are the grader's to mark, or None if the question is not split."""
    shares = shares_in(question)
    if shares is None:
        return None
    return next((its for one, its in shares.items() if one.user_id == grader.pk), frozenset())


def shares_in(question: Question) -> dict[Membership, frozenset[int]] | None:
    """Each grader's current answers. Those whom none of them may see go to an instructor."""
    split = list(split_among(question)) if inventory_of(question).has_assignments else []
    if not split:
        return None
    sight = Sight(question, [one.grader for one in split])
    links = Assignment.students.through.objects.filter(assignment__in=split)
    by_pk = {one.pk: one for one in split}
    dealt = {student: by_pk[pk] for student, pk in links.values_list("student", "assignment")}
    groups = record_of(question.assessment).groups() if any(one.groups for one in split) else {}
    instructors = Membership.objects.filter(
        course__assessments=question.assessment_id, role=Role.INSTRUCTOR, user__is_active=True
    ).select_related("user")

    def grader_of(student: int) -> Membership | None:
        if student in dealt and sight.has(dealt[student].grader, student):
            return dealt[student].grader
        able = [one for one in split if sight.has(one.grader, student)]
        own = [one for one in able if not set(groups.get(student, ())).isdisjoint(one.groups)]
        weighed = [(one.grader, one.parts or 1) for one in own or able]
        return _drawn(question, student, weighed or [(one, 1) for one in instructors])

    shares: dict[Membership, list[int]] = defaultdict(list, {one.grader: [] for one in split})
    for pk, student in question.current_answers().order_by().values_list("pk", "student"):
        if grader := grader_of(student):
            shares[grader].append(pk)
    return {grader: frozenset(its) for grader, its in shares.items()}


def split_among(question: Question) -> QuerySet[Assignment]:
    """The assignments that have a share, of those who can still grade."""
    return question.assignments.filter(
        parts__gt=0, grader__role__in=_GRADING, grader__user__is_active=True
    ).select_related("grader__user")


class Sight:
    """Which of a question's students each of some graders may see."""

    def __init__(self, question: Question, graders: Sequence[Membership]) -> None:
        self._limited: dict[int, set[int]] = {}
        for grader in graders:
            scope = Scopes.of(grader).within(question.assessment_id)
            if scope.is_limited:
                seen = question.answers.filter(scope.condition()).order_by()
                self._limited[grader.pk] = set(seen.values_list("student", flat=True))

    def is_limited(self, grader: Membership) -> bool:
        return grader.pk in self._limited

    def has(self, grader: Membership, student_id: int) -> bool:
        return not self.is_limited(grader) or student_id in self._limited[grader.pk]


def lot(*keys: int) -> float:
    """A number between 0 and 1 that looks random, and is the same in every process."""
    return (int.from_bytes(sha256(repr(keys).encode()).digest()[:6]) + 0.5) / 2**48


def _drawn(
    question: Question, student: int, weighed: Sequence[tuple[Membership, int]]
) -> Membership | None:
    def score(pair: tuple[Membership, int]) -> float:
        return -pair[1] / log(lot(question.pk, student, pair[0].user_id))

    return max(weighed, key=score)[0] if weighed else None
