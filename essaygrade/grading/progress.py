"""How far each question's analysis and grading have come."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count

from essaygrade.analysis.api import analysis_jobs
from essaygrade.answers.models import Answer, Question
from essaygrade.grading.marks import standing_marks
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
    by_id = {question.pk: question for question in questions}
    current = Answer.objects.filter(question__in=by_id, is_current=True).order_by()
    answers = dict(current.values_list("question").annotate(Count("pk")))
    marks = standing_marks().filter(answer__question__in=by_id).order_by()
    marked = dict(marks.values_list("answer__question").annotate(Count("pk")))
    scans = current.filter(is_readable=False)
    unreadable = dict(scans.values_list("question").annotate(Count("pk")))
    waiting = scans.exclude(pk__in=marks.values("answer"))
    unread = dict(waiting.values_list("question").annotate(Count("pk")))
    jobs = analysis_jobs(by_id)
    return [
        Progress(
            question,
            answers.get(pk, 0),
            marked.get(pk, 0),
            jobs.get(pk),
            unreadable.get(pk, 0),
            unread.get(pk, 0),
        )
        for pk, question in by_id.items()
    ]
