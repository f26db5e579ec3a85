"""The job in which the cross-encoder reads a question's essays, and how it stands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from django.utils.translation import gettext as _

from essaygrade.analysis.api import current_analysis, keep_reading_sentences
from essaygrade.analysis.earlier import encode_earlier_passages
from essaygrade.analysis.encoding import encode_waiting
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.second_stage.cross_encoding import StoringCrossEncoder
from essaygrade.analysis.second_stage.sides import part_clusters
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.rubric import outline
from essaygrade.grading.learning.earlier_passages import unencoded_passages
from essaygrade.grading.learning.suggestions import Matches, SentenceLearner
from essaygrade.jobs.models import Job
from essaygrade.jobs.tasks import Run


@dataclass(frozen=True)
class UnreadSentences:
    """What the second stage has yet to do."""

    has_clusters: bool
    arguments: frozenset[int]
    job: Job


def unread_in(analysis: Analysis, matches: Matches) -> UnreadSentences | None:
    """What the second model has yet to read, or None.

    Asking queues its job, unless that has failed.
    """
    if matches.awaits_examples:
        has_clusters = analysis.has_sentence_reading and not analysis.cross_encoder
        return UnreadSentences(
            has_clusters, frozenset(matches.of), keep_reading_sentences(analysis)
        )
    if not analysis.has_sentence_reading:
        return None
    arguments = matches.unencoded | {pk for pk, one in matches.of.items() if len(one.to_read)}
    if analysis.cross_encoder and not arguments:
        return None
    return UnreadSentences(not analysis.cross_encoder, arguments, keep_reading_sentences(analysis))


def read_sentences(run: Run) -> None:
    """The job: read the arguments' candidate sentences, and split the clusters."""
    run.forget_earlier_jobs()
    question = Question.objects.filter(pk=run.job.subject_id).first()
    analysis = current_analysis(question) if question else None
    if analysis is None:
        return
    if unencoded := unencoded_passages(analysis):
        encode_earlier_passages(run, analysis, *unencoded)
    if not analysis.has_sentence_reading:
        return
    reader = cache(lambda: StoringCrossEncoder(run, analysis.question_id))
    # Not the one that is cached for pages: it must lack whatever the database lacks.
    learner = SentenceLearner(analysis)

    def read_arguments() -> bool:
        return _read_arguments(run, analysis, learner, reader)

    # Someone is waiting for an argument, so those come before the clusters and between them.
    if read_arguments() and not analysis.cross_encoder:
        part_clusters(analysis, reader(), read_arguments)
        read_arguments()


def _read_arguments(
    run: Run,
    analysis: Analysis,
    learner: SentenceLearner,
    reader: Callable[[], StoringCrossEncoder],
) -> bool:
    """Until none has a candidate left. False if a new analysis, with its own job, came first."""
    while Analysis.objects.filter(pk=analysis.pk).exists():
        matches = learner.matches(analysis.question, outline(analysis.question))
        if matches.unencoded:
            if not encode_waiting(run):
                return False
            continue
        pairs = [
            (learner.stored.sentences[row], match.claim)
            for match in matches.of.values()
            for row in match.to_read
        ]
        if not pairs:
            return True
        reader().begin(_("Reading the suggested sentences"), len(pairs))
        reader().read(pairs)
    return False
