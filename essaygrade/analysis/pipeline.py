"""The analysis job: split, embed, cluster and predict one question's answers."""

from dataclasses import dataclass, field

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.analysis.api import lock_question, request_second_stage, request_sentence_reading
from essaygrade.analysis.embedding import embed
from essaygrade.analysis.encoding import described, encoder_for
from essaygrade.analysis.late import add_late_essays
from essaygrade.analysis.models import (
    Analysis,
    Cluster,
    FittedSpace,
    OtherVectors,
    Sentence,
    ShortAnswerSuggestion,
    digest_of_references,
)
from essaygrade.analysis.passages import Passages, passages_of, sentences_in, texts_of
from essaygrade.analysis.predicting import SitePredictor, predictor_for
from essaygrade.analysis.vectors import (
    caching_encoder,
    other_vectors,
    pack,
    pack_space,
    save_packed,
)
from essaygrade.answers.models import Answer, Matching, Question
from essaygrade.jobs.tasks import JobFailed, Run
from ml import ArgumentModel, ShortAnswerModel
from ml.encoders import CachingEncoder, unit_rows
from ml.text.languages import detect_language
from ml.text.phrases import key_phrases

# At this size, the job needs over 1 GB beside the language model.
MAX_PASSAGES = 60_000


@dataclass
class _Result:
    space: FittedSpace
    suggestions: list[ShortAnswerSuggestion] = field(default_factory=list)
    clusters: list[Cluster] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)


def analyse(run: Run) -> None:
    question = Question.objects.filter(pk=run.job.subject_id).first()
    if question is None:
        return
    answers = [answer for answer in question.current_answers() if _can_analyse(question, answer)]
    if not answers:
        return
    run.report(_("Loading the language model (the first time, it is downloaded)"), 0)
    encoder = encoder_for(run)
    if predictor := predictor_for(question, encoder):
        run.record_model(f"{described(encoder)}; predictor {predictor.description}")

    def embedded(share: float) -> None:
        run.report(_("Embedding"), 5 + 85 * share)
        run.make_way()

    run.report(_("Reading the answers"), 3)
    if add_late_essays(run, question, answers, encoder, embedded, MAX_PASSAGES):
        if question.matching != Matching.TERMS:
            request_sentence_reading(question)
        return
    language = detect_language([question.text, *(answer.text for answer in answers)])
    if (passages := passages_of(question, answers, language, MAX_PASSAGES)) is None:
        raise JobFailed(
            _(
                "This question has more than %(limit)s sentences or short answers, which is the "
                "limit. Upload the class in parts, as separate assessments."
            )
            % {"limit": f"{MAX_PASSAGES:,}"}
        )

    used = CachingEncoder(
        embed(question, passages, caching_encoder(question, {}, encoder), embedded)
    )

    run.report(_("Clustering") if question.is_essay else _("Grouping and predicting"), 90)
    analysis = Analysis(
        question=question,
        job_number=run.job.pk,
        kind=question.kind,
        language=language,
        encoder_name=encoder.name,
        encoder_revision=encoder.revision,
        has_reference=bool(question.references),
        prompt=question.text,
        references_digest=digest_of_references(question.references),
        matching=question.matching,
        fineness=question.fineness,
    )
    if predictor:
        analysis.predictor = predictor.description
        analysis.predictor_abstained = predictor.abstains(question, language)
    if question.is_essay:
        result = _suggest_clusters(analysis, passages, used)
    else:
        result = _suggest_groups(analysis, passages, used, predictor)
    texts = {text for some in texts_of(passages) for text in some}
    _replace(analysis, result, other_vectors(analysis, used, texts))


def _can_analyse(question: Question, answer: Answer) -> bool:
    """An essay's readable part has sentences. A short answer would join a group by half of it."""
    return answer.is_readable or (question.is_essay and bool(answer.text))


def _suggest_groups(
    analysis: Analysis, passages: Passages, encoder: CachingEncoder, predictor: SitePredictor | None
) -> _Result:
    question = analysis.question
    model = ShortAnswerModel(
        question.text,
        question.references,
        [answer.text for answer in passages],
        encoder=encoder,
        head=predictor.model if predictor else None,
        language=analysis.language,
        matching=analysis.matching,
        fineness=analysis.fineness,
        second_stage=False,
    )
    analysis.vectors = pack(model.vectors())
    grouping, priors = model.grouping, model.priors()
    return _Result(
        pack_space(analysis, model.space_state()),
        suggestions=[
            ShortAnswerSuggestion(
                analysis=analysis,
                answer=answer,
                row=row,
                prior=priors[row],
                **ShortAnswerSuggestion.levels(grouping, row),
            )
            for row, answer in enumerate(passages)
        ],
    )


def _suggest_clusters(analysis: Analysis, passages: Passages, encoder: CachingEncoder) -> _Result:
    essays = texts_of(passages)
    model = ArgumentModel(
        analysis.question.text,
        essays,
        encoder=encoder,
        second_stage=False,
        language=analysis.language,
        matching=analysis.matching,
        fineness=analysis.fineness,
    )
    vectors, numbers = model.vectors(), model.clusters()
    analysis.vectors = pack(vectors)
    space = pack_space(analysis, model.space_state())
    result = _Result(space, sentences=sentences_in(analysis, passages))
    cluster_of = np.array(numbers)
    texts = [text for essay in essays for text in essay]
    for number, phrases in sorted(key_phrases(texts, numbers, analysis.language).items()):
        result.clusters.append(Cluster(analysis=analysis, phrases=phrases))
        rows = np.flatnonzero(cluster_of == number)
        typicality = vectors[rows] @ unit_rows(vectors[rows].mean(axis=0))
        for row, similarity in zip(rows, typicality.tolist(), strict=True):
            result.sentences[row].cluster = result.clusters[-1]
            result.sentences[row].typicality = similarity
    return result


@transaction.atomic
def _replace(analysis: Analysis, result: _Result, others: OtherVectors) -> None:
    if not lock_question(analysis.question_id):
        return
    earlier = Analysis.objects.filter(question=analysis.question)
    if earlier.filter(job_number__gt=analysis.job_number).exists():
        return
    earlier.defer("vectors").delete()
    save_packed(analysis, "vectors")
    save_packed(result.space, "arrays")
    others.save()
    ShortAnswerSuggestion.objects.bulk_create(result.suggestions)
    Cluster.objects.bulk_create(result.clusters)
    Sentence.objects.bulk_create(result.sentences)
    if analysis.has_second_stage:
        request_second_stage(analysis.question)
    elif analysis.has_sentence_reading:
        request_sentence_reading(analysis.question)
