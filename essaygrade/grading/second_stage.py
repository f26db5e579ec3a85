"""The job in which the cross-encoder reads a question's short answers."""

from essaygrade.analysis.api import analysis_jobs, current_analysis
from essaygrade.analysis.cross_encoding import StoringCrossEncoder
from essaygrade.analysis.second_stage import refine
from essaygrade.answers.models import Question
from essaygrade.jobs.tasks import Run


def read_answers(run: Run) -> None:
    run.forget_earlier_jobs()
    question = Question.objects.filter(pk=run.job.subject_id).first()
    analysis = current_analysis(question) if question else None
    if question is None or analysis is None or not analysis.awaits_second_stage:
        return
    newest = analysis_jobs([question.pk]).get(question.pk)
    if newest and newest.is_active and newest.pk > analysis.job_number:
        return  # It will ask for this job again.
    refine(run, analysis, StoringCrossEncoder(run, question.pk))
