"""How far each question's analysis and grading have come."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, FilteredRelation, Q

from essaygrade.analysis.api import analysis_jobs
from essaygrade.answers.models import Answer, Question
from essaygrade.grading.decisions.scope import scope_of
from essaygrade.jobs.models import Job


@dataclass(frozen=True)
class Progress:
    question: Question
    answers: int
    marked: int
    job: Job | None
    unreadable: int = 0
    """Answers that a person must read in the original."""
    unreadable_unmarked: int = 0

    @property
    def unmarked(self) -> int:
        return self.answers - self.marked


def progress_of(questions: Iterable[Question], *, with_jobs: bool = True) -> list[Progress]:
    """Each question's progress, within the scope that it carries."""
    by_id = {question.pk: question for question in questions}
    counts, progress = _counts(by_id.values()), []
    jobs = analysis_jobs(by_id) if with_jobs else {}
    for pk, question in by_id.items():
        every, done, scans, scans_done = counts.get(pk, (0, 0, 0, 0))
        progress.append(Progress(question, every, done, jobs.get(pk), scans, scans - scans_done))
    return progress


def _within(questions: Iterable[Question]) -> Q:
    by_scope = defaultdict(list)
    for question in questions:
        by_scope[scope_of(question)].append(question.pk)
    within = Q(pk__in=[])
    for scope, its in by_scope.items():
        within |= Q(question__in=its) & scope.condition()
    return within


def _counts(questions: Iterable[Question]) -> dict[int, list[int]]:
    """By question, its answers and their marks, and then the same of the unreadable ones."""
    # An answer has at most one current mark, and `Count` passes over one without points.
    mark = FilteredRelation("marks", condition=Q(marks__is_current=True))
    answers = Answer.objects.filter(_within(questions), is_current=True).alias(mark=mark)
    scan = Q(is_readable=False)
    counted = (
        answers.order_by()
        .values_list("question")
        .annotate(
            every=Count("pk"),
            done=Count("mark__points"),
            scans=Count("pk", filter=scan),
            scans_done=Count("mark__points", filter=scan),
        )
    )
    return {pk: counts for pk, *counts in counted}
