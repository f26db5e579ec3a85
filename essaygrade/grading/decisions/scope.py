"""Whose answers a grader may see and decide, where the LMS limits them to some students.

A question that was found for a grader carries their scope, and whatever loads its answers or
decisions for a page keeps to that. Any other question, such as a job's, has the whole class. So do
totals and learning, which are shared by all graders and never ask for a scope.
"""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Answer, Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership, Role, Student, User
from essaygrade.grading.models import DECISIONS, Action, Limit, Reach

Rows = TypeVar("Rows", bound=QuerySet[Any])

_CARRIED = "_scope"


class Scope:
    """One grader's students in one assessment. It is made anew for each request."""

    def __init__(self, limit: Limit | None = None) -> None:
        self.limit = limit
        self.is_limited = limit is not None and limit.reach not in (Reach.EVERYONE, Reach.ALLOWED)
        self.is_waiting = limit is not None and limit.reach == Reach.UNKNOWN
        self._answer_ids: dict[int, frozenset[int]] = {}

    def condition(self, to_answer: str = "") -> Q:
        """What holds for an answer in the scope. `to_answer` leads to it, as "answer__" does."""
        if not (self.limit and self.is_limited):
            return Q()
        listed = self.limit.people.none() if self.is_waiting else self.limit.people.all()
        return Q(**{f"{to_answer}student__in": Student.objects.filter(people__in=listed)})

    def has(self, question: Question, answer_id: int) -> bool:
        if not self.is_limited:
            return True
        if question.pk not in self._answer_ids:
            answers = question.answers.filter(self.condition()).order_by()
            self._answer_ids[question.pk] = frozenset(answers.values_list("pk", flat=True))
        return answer_id in self._answer_ids[question.pk]


class Scopes:
    """One grader's scopes in a course."""

    def __init__(self, limits: Iterable[Limit]) -> None:
        self._by_assessment = {limit.assessment_id: Scope(limit) for limit in limits}
        self._by_assessment.setdefault(None, Scope())

    @classmethod
    def of(cls, member: Membership) -> "Scopes":
        return cls(() if member.can_manage else member.limits.all())

    def within(self, assessment_id: int | None) -> Scope:
        """With None, the scope in any assessment that has no limit of its own."""
        return self._by_assessment.get(assessment_id, self._by_assessment[None])

    def applied_to(self, question: Question) -> Question:
        """Have the question carry the grader's scope from now on."""
        vars(question)[_CARRIED] = self.within(question.assessment_id)
        return question


def scope_of(question: Question) -> Scope:
    return vars(question).get(_CARRIED) or _WHOLE_CLASS


def actors_scope(actor: User, question: Question) -> Scope:
    """The scope of someone who is about to decide, however they came by the question."""
    if _CARRIED in vars(question):
        return scope_of(question)
    limits = Limit.objects.filter(
        grader__user=actor,
        grader__role=Role.ASSISTANT,
        grader__course__assessments=question.assessment_id,
    )
    return Scopes(limits).within(question.assessment_id)


def is_in_scope(question: Question, answer_id: int) -> bool:
    return scope_of(question).has(question, answer_id)


def answers_in_scope(question: Question) -> QuerySet[Answer]:
    """Every version of them."""
    return question.answers.filter(scope_of(question).condition())


def current_in_scope(question: Question) -> QuerySet[Answer]:
    return answers_in_scope(question).filter(is_current=True)


def in_scope(question: Question, rows: Rows) -> Rows:
    """Of rows that each have an answer, such as marks, those of the question's scope."""
    return rows.filter(scope_of(question).condition("answer__"), answer__question=question)


def require_in_scope(question: Question, answer_ids: Iterable[int]) -> None:
    if not all(is_in_scope(question, pk) for pk in answer_ids):
        raise _not_theirs()


def require_kept_to(scope: Scope, action: Action) -> None:
    """Refuse an action that decided about other students. Summing their marks anew is no such."""
    for model in DECISIONS if scope.is_limited else ():
        touched = model._default_manager.filter(Q(**{model.ORIGIN: action}) | Q(retired_by=action))
        if touched.exclude(scope.condition("answer__")).exists():
            raise _not_theirs()


def _not_theirs() -> Refused:
    return Refused(_("That would change the work of a student who is not one of yours."))


_WHOLE_CLASS = Scope()
