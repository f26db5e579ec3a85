"""Adding a few essays to an analysis, so that the clusters which graders know stay as they are."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from essaygrade.analysis.api import current_analysis, lock_question
from essaygrade.analysis.embedding import embed
from essaygrade.analysis.encoding import space_of
from essaygrade.analysis.models import (
    Analysis,
    Cluster,
    EarlierPassage,
    EncodedText,
    FittedSpace,
    OtherVectors,
    Sentence,
)
from essaygrade.analysis.passages import passages_of, sentences_in, texts_of
from essaygrade.analysis.stored import StoredSentences, sentences_of
from essaygrade.analysis.vectors import pack, update_packed
from essaygrade.answers.models import Answer, Question
from essaygrade.jobs.tasks import Run
from ml import ArgumentModel
from ml.arguments.clusters import NO_CLUSTER
from ml.encoders import Encoder, Vectors, unit_rows

# Of the sentences that were clustered. More would bring points that deserve clusters of their own.
MOST_LATE_SHARE = 0.2


def add_late_essays(
    run: Run,
    question: Question,
    answers: Sequence[Answer],
    encoder: Encoder,
    report: Callable[[float], None],
    most_rows: int,
) -> bool:
    """Add the new essays to the clusters. False if the whole class has to be analysed instead."""
    analysis = current_analysis(question)
    if analysis is None or not _still_holds(analysis, question, encoder):
        return False
    stored = sentences_of(analysis)
    # A deleted answer has left its vectors, and perhaps its words in a cluster's phrases.
    if not len(stored) or analysis.sentences.filter(row__gte=len(stored)).exists():
        return False
    room = MOST_LATE_SHARE * (len(stored) - analysis.late_rows) - analysis.late_rows
    new = [answer for answer in answers if answer.pk not in stored.texts]
    spans = passages_of(question, new, analysis.language, min(room, most_rows - len(stored)))
    if spans is None:
        return False
    late = [essay for essay in texts_of(spans) if essay]
    texts = [text for essay in late for text in essay]
    changes: dict[str, Any] = {"has_reference": bool(question.references)}
    if not late:
        return bool(Analysis.objects.filter(pk=analysis.pk).update(**changes))

    try:
        space = space_of(analysis)
    except FittedSpace.DoesNotExist:
        return False
    space.encoder.remember(texts, embed(question, spans, encoder, report).encode(texts))
    vectors = np.vstack([stored.vectors, space.model.encode(texts)])
    sentences = sentences_in(analysis, spans, len(stored))
    _place(analysis, stored, late, vectors, sentences)
    changes |= {
        "job_number": max(run.job.pk, analysis.job_number),
        "late_essays": analysis.late_essays + len(late),
        "late_rows": analysis.late_rows + len(texts),
        "cross_encoder": "",
        "created_at": timezone.now(),
    }
    return _extend(analysis, changes, pack(vectors), sentences)


def _still_holds(analysis: Analysis, question: Question, encoder: Encoder) -> bool:
    return (
        question.is_essay
        and not analysis.is_to_be_redone
        and analysis.encoder_revision == encoder.revision
        and (analysis.prompt, analysis.matching, analysis.fineness)
        == (question.text, question.matching, question.fineness)
    )


def _place(
    analysis: Analysis,
    stored: StoredSentences,
    late: list[list[str]],
    vectors: Vectors,
    sentences: list[Sentence],
) -> None:
    model = ArgumentModel(
        analysis.prompt,
        [*stored.essays(), *late],
        vectors=vectors,
        second_stage=False,
        language=analysis.language,
        matching=analysis.matching,
    )
    cluster_ids = model.clusters(earlier=stored.cluster_ids.tolist())
    for sentence in sentences:
        if (pk := cluster_ids[sentence.row]) != NO_CLUSTER:
            centre = unit_rows(stored.vectors[stored.cluster_ids == pk].mean(axis=0))
            sentence.cluster_id, sentence.typicality = pk, float(vectors[sentence.row] @ centre)


@transaction.atomic
def _extend(
    analysis: Analysis, changes: dict[str, Any], vectors: bytes, sentences: list[Sentence]
) -> bool:
    """False if the analysis has been replaced meanwhile. It gets a new id, as that keys caches."""
    earlier, later = analysis.pk, uuid.uuid4()
    lock_question(analysis.question_id)
    if not Analysis.objects.filter(pk=earlier).update(id=later, vectors=b"", **changes):
        return False
    for part in (Cluster, Sentence, EarlierPassage, EncodedText, FittedSpace, OtherVectors):
        part.objects.filter(analysis=earlier).update(analysis=later)
    analysis.pk = later
    update_packed(analysis, "vectors", vectors)
    for sentence in sentences:
        sentence.analysis = analysis
    Sentence.objects.bulk_create(sentences)
    return True
