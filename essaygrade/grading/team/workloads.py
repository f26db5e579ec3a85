"""How far each grader has come with what they were asked to grade."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field

from django.db.models import Count

from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.marks import marked_ids, standing_marks
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.models import Assignment, How
from essaygrade.grading.team.progress import Progress, progress_of
from essaygrade.grading.team.shares import shares_in


@dataclass(frozen=True)
class Load:
    answers: int = 0
    marked: int = 0
    is_share: bool = False

    @property
    def unmarked(self) -> int:
        return self.answers - self.marked


@dataclass
class Workload:
    """One grader's work in some questions."""

    grader: Membership
    given: int
    """The standing marks that they gave, whoever's answers those were to mark."""
    by_question: dict[int, Load] = field(default_factory=dict)

    @property
    def in_all(self) -> Load:
        loads = self.by_question.values()
        return Load(sum(one.answers for one in loads), sum(one.marked for one in loads))


def workloads_of(
    graders: Sequence[Membership],
    progress: Sequence[Progress],
    assigned: Mapping[int, Sequence[Membership]],
    scopes: Mapping[Membership, Scopes],
) -> list[Workload]:
    """A grader's work is their share of a split question, and all they may see of another.

    `scopes` are those of the graders who have limits.
    """
    questions = [one.question for one in progress]
    marks = standing_marks().filter(answer__question__in=questions).exclude(how=How.IMPORTED)
    given = Counter(dict(marks.order_by().values_list("marked_by").annotate(Count("pk"))))
    workloads = {one: Workload(one, given[one.user_id]) for one in graders}
    with_shares = Assignment.objects.filter(question__in=questions, parts__gt=0)
    split, whole = set(with_shares.values_list("question", flat=True)), []
    for one in progress:
        question = one.question
        if question.pk not in split or (shares := shares_in(question)) is None:
            whole.append(one)
            continue
        marked = marked_ids(question)
        for grader, workload in workloads.items():
            if grader in shares or grader in assigned[question.pk]:
                share = shares.get(grader, frozenset())
                workload.by_question[question.pk] = Load(len(share), len(share & marked), True)
    for grader, workload in workloads.items():
        own = [one for one in whole if grader in assigned[one.question.pk]]
        if own and grader in scopes:
            own = progress_of(scopes[grader].applied_to(copy(one.question)) for one in own)
        workload.by_question |= {one.question.pk: Load(one.answers, one.marked) for one in own}
    return list(workloads.values())
