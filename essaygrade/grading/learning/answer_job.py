"""The job in which the cross-encoder reads a question's short answers, and how it stands."""

from dataclasses import dataclass

from essaygrade.analysis.api import (
    analysis_jobs,
    current_analysis,
    request_analysis,
    request_second_stage,
    second_stage_job,
)
from essaygrade.analysis.earlier import has_unread_answers, read_earlier_answers
from essaygrade.analysis.encoding import described, encoder_for
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.second_stage.cross_encoding import StoringCrossEncoder
from essaygrade.analysis.second_stage.items import read_wordings, unread_wordings
from essaygrade.analysis.second_stage.short_answers import refine
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.rubric import listed_items, live_items
from essaygrade.grading.learning.precedents import precedent_of
from essaygrade.jobs.models import Job
from essaygrade.jobs.tasks import Run
from ml.encoders import Encoder


@dataclass(frozen=True)
class UnreadAnswers:
    """What the second stage has yet to do."""

    has_answers: bool
    """If not, only rubric items or an earlier question's answers are left."""
    job: Job


def unread_of(question: Question) -> UnreadAnswers | None:
    """What the second model has yet to read, or None.

    Asking queues its job. It is None also while a new analysis, which shows its own progress, is on
    its way.
    """
    if question.is_essay:
        return None
    # The job is read first, so that one ending in between is not taken for one that did nothing.
    job, analysis = second_stage_job(question), current_analysis(question)
    if analysis is None:
        return None
    earlier = _unread_earlier(question, analysis)
    if not (analysis.awaits_second_stage or earlier or _wordings(question, analysis)):
        return None
    if _is_to_be_replaced(analysis):
        return None
    if earlier and not (job and (job.is_active or job.has_failed)):
        # The earlier question can gain answers without this one being told.
        job = request_second_stage(question)
    if not (job and job.is_active):
        # There is none if the analysis was stored by a release without a second stage.
        job = second_stage_job(question) or request_second_stage(question)
    return UnreadAnswers(analysis.awaits_second_stage, job)


def read_answers(run: Run) -> None:
    """The job: read the answers against the references and the rubric, then earlier ones."""
    run.forget_earlier_jobs()
    question = Question.objects.filter(pk=run.job.subject_id).first()
    analysis = current_analysis(question) if question else None
    if question is None or analysis is None or _is_to_be_replaced(analysis):
        return  # The new one will ask for this job again.
    wordings, earlier = _wordings(question, analysis), _unread_earlier(question, analysis)
    if not (analysis.awaits_second_stage or wordings or earlier):
        return
    encoder = encoder_for(run)
    if encoder.revision != analysis.encoder_revision or analysis.is_outdated(analysis.question):
        request_analysis(analysis.question)
        return
    if analysis.awaits_second_stage or wordings:
        _read_class(run, analysis, wordings, encoder)
    if earlier:
        items = dict(live_items(earlier).values_list("pk", "name"))
        read_earlier_answers(run, analysis, earlier, items, encoder)


def _read_class(run: Run, analysis: Analysis, wordings: list[str], encoder: Encoder) -> None:
    reader = StoringCrossEncoder(run, analysis.question_id)
    run.record_model(f"{reader.description}; {described(encoder)}")
    share = 0.0
    if analysis.awaits_second_stage:
        references = len(analysis.question.references)
        share = 100 * references / max(1, references + len(wordings))
        refine(analysis, encoder, reader, share)
    read_wordings(analysis, wordings, encoder, reader, share)


def _wordings(question: Question, analysis: Analysis) -> list[str]:
    return unread_wordings(analysis, [item.name for item in listed_items(question)])


def _unread_earlier(question: Question, analysis: Analysis) -> Question | None:
    precedent = precedent_of(question)
    is_unread = precedent and has_unread_answers(analysis, precedent.earlier)
    return precedent.earlier if precedent and is_unread else None


def _is_to_be_replaced(analysis: Analysis) -> bool:
    newest = analysis_jobs([analysis.question_id]).get(analysis.question_id)
    return bool(newest and newest.is_active and newest.pk > analysis.job_number)
