"""Asking for a question's analysis, and finding the latest."""

from collections.abc import Iterable

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.jobs.api import enqueue, latest_jobs
from essaygrade.jobs.models import Job

_JOB_KIND = "analysis"


def request_analysis(question: Question) -> Job:
    return enqueue(question.assessment.course, _JOB_KIND, question.pk)


def analysis_jobs(question_ids: Iterable[int]) -> dict[int, Job]:
    """Each question's newest job."""
    return latest_jobs(_JOB_KIND, question_ids)


def current_analysis(question: Question) -> Analysis | None:
    return Analysis.objects.defer("vectors").filter(question=question, kind=question.kind).first()
