"""How far each question's analysis and grading have come."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from essaygrade.analysis.api import analysis_jobs
from essaygrade.answers.models import Answer, Question
from essaygrade.grading.decisions.marks import standing_marks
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


def progress_of(questions: Iterable[Question]) -> list[Progress]:
    """Each question's progress, within the scope that it carries."""
    by_id = {question.pk: question for question in questions}
    current = Answer.objects.filter(_within(by_id.values(), ""), is_current=True)
    marks = standing_marks().filter(_within(by_id.values(), "answer__"))
    answers, marked = _counts(current, ""), _counts(marks, "answer__")
    jobs, progress = analysis_jobs(by_id), []
    for pk, question in by_id.items():
        (every, scans), (done, scans_done) = answers.get(pk, (0, 0)), marked.get(pk, (0, 0))
        progress.append(Progress(question, every, done, jobs.get(pk), scans, scans - scans_done))
    return progress


def _within(questions: Iterable[Question], to_answer: str) -> Q:
    by_scope = defaultdict(list)
    for question in questions:
        by_scope[scope_of(question)].append(question.pk)
    within = Q(pk__in=[])
    for scope, its in by_scope.items():
        within |= Q(**{f"{to_answer}question__in": its}) & scope.condition(to_answer)
    return within


def _counts(rows: QuerySet[Any], to_answer: str) -> dict[int, tuple[int, int]]:
    """By question, how many rows there are, and how many of them are of unreadable answers."""
    counted = rows.order_by().values_list(f"{to_answer}question")
    scans = Count("pk", filter=Q(**{f"{to_answer}is_readable": False}))
    return {pk: (n, of_scans) for pk, n, of_scans in counted.annotate(n=Count("pk"), scans=scans)}
