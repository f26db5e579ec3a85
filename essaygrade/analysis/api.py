"""Asking for a question's analysis, finding the latest, and comparing new text with it."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sized
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from essaygrade.analysis.job_kinds import (
    ANALYSIS_JOB,
    ENCODE_JOB,
    SECOND_STAGE_JOB,
    SENTENCE_READING_JOB,
)
from essaygrade.analysis.models import Analysis, EncodedText
from essaygrade.analysis.vectors import unpack
from essaygrade.answers.models import Question
from essaygrade.jobs.api import enqueue, latest_jobs
from essaygrade.jobs.models import Job, State
from ml import split_sentences
from ml.encoders import Vectors

RETRY_AFTER = timedelta(minutes=1)
_CHARACTERS_ENCODED = 5000


@transaction.atomic
def request_analysis(question: Question, *, afresh: bool = False) -> Job:
    """Update the suggestions. Late essays join the clusters as they are, unless `afresh`."""
    if afresh:
        lock_question(question.pk)
        Analysis.objects.filter(question=question).update(is_to_be_redone=True)
    return enqueue(question.assessment.course, ANALYSIS_JOB, question.pk)


def request_second_stage(question: Question) -> Job:
    """Have the cross-encoder read whatever it has not yet read of a short-answer question."""
    return enqueue(question.assessment.course, SECOND_STAGE_JOB, question.pk)


def second_stage_job(question: Question) -> Job | None:
    """The question's second-stage job: the one that is running, or else the newest."""
    kind = SENTENCE_READING_JOB if question.is_essay else SECOND_STAGE_JOB
    jobs = Job.objects.filter(kind=kind, subject_id=question.pk).order_by("-pk")
    return min(jobs, key=lambda job: job.state != State.RUNNING, default=None)


def request_sentence_reading(question: Question) -> Job:
    """Have the cross-encoder read whatever it has not yet read of an essay question."""
    return enqueue(question.assessment.course, SENTENCE_READING_JOB, question.pk)


def keep_reading_sentences(analysis: Analysis) -> Job:
    """Queue the reading of sentences, unless it is under way or has failed, and return its job.

    Only a person tries a failed one again.
    """
    job = second_stage_job(analysis.question)
    if job and (job.is_active or job.has_failed):
        return job
    return request_sentence_reading(analysis.question)


def lock_question(question_id: int) -> bool:
    """Lock the question, as every change to its analysis must. False if it is deleted."""
    return Question.objects.select_for_update(no_key=True).filter(pk=question_id).exists()


def analysis_jobs(question_ids: Iterable[int]) -> dict[int, Job]:
    """Each question's newest job."""
    return latest_jobs(ANALYSIS_JOB, question_ids)


def current_analysis(question: Question) -> Analysis | None:
    return Analysis.objects.defer("vectors").filter(question=question, kind=question.kind).first()


def reference_sentences(question: Question, analysis: Analysis) -> list[list[str]]:
    """Each reference answer, split as the essays were."""
    return [
        [reference[start:end] for start, end in split_sentences(reference, analysis.language)]
        for reference in question.references
    ]


def encoded(analysis: Analysis, texts: Iterable[str]) -> dict[str, Vectors]:
    """By text, the vectors that are ready to compare with the analysis's.

    The worker is asked for the rest, so ask again until they come or `encoding_failure` says why
    they will not. After a failure, it is not asked again for `RETRY_AFTER`.
    """
    digests = {text: hashlib.sha256(_storable(text).encode()).hexdigest() for text in texts}
    rows = analysis.encoded_texts.filter(digest__in=digests.values())
    stored = dict(rows.values_list("digest", "vector"))
    ready = {text: unpack(row) for text, digest in digests.items() if (row := stored.get(digest))}
    if len(ready) < len(digests):
        new = {digest: text for text, digest in digests.items() if digest not in stored}
        job = _encoding_job(analysis)
        if new or not (job and (job.is_active or _has_just_failed(job))):
            _request_encoding(analysis, new)
    return ready


def encoding_failure(analysis: Analysis) -> str:
    """Why the texts that `encoded` left out are not coming, or "" if they are."""
    job = _encoding_job(analysis)
    return job.error if job and job.has_failed else ""


def _storable(text: str) -> str:
    return text[:_CHARACTERS_ENCODED].replace("\0", " ")


def _encoding_job(analysis: Analysis) -> Job | None:
    jobs = Job.objects.filter(kind=ENCODE_JOB, subject_id=analysis.question_id)
    return jobs.exclude(finished_at__lt=analysis.created_at).order_by("pk").last()


def _has_just_failed(job: Job) -> bool:
    return bool(
        job.has_failed and job.finished_at and timezone.now() < job.finished_at + RETRY_AFTER
    )


@transaction.atomic
def _request_encoding(analysis: Analysis, new: Mapping[str, str]) -> None:
    # The question's lock keeps a new analysis from replacing this one meanwhile.
    questions = Question.objects.select_for_update(of=["self"], no_key=True)
    questions = questions.select_related("assessment__course")
    question = questions.filter(pk=analysis.question_id).first()
    if question is None or not Analysis.objects.filter(pk=analysis.pk).exists():
        return
    EncodedText.objects.bulk_create(
        [EncodedText(analysis=analysis, digest=key, text=_storable(new[key])) for key in new],
        ignore_conflicts=True,
    )
    enqueue(question.assessment.course, ENCODE_JOB, question.pk)


T = TypeVar("T", bound=Sized)


def load_current_analysis(
    question: Question, analysis: Analysis, load: Callable[[Analysis], T]
) -> tuple[Analysis, T]:
    """The analysis and what `load` gives for it, or for its successor if it was just replaced.

    A replaced analysis has no rows left, and would show as a class with nothing to grade.
    """
    while not len(loaded := load(analysis)):
        newer = current_analysis(question)
        if newer is None or newer == analysis:
            break
        analysis = newer
    return analysis, loaded
