"""The job that puts new texts, such as a search, into an analysis's vector space."""

from dataclasses import dataclass

import numpy as np
from django.conf import settings
from django.utils.translation import gettext as _

from essaygrade.analysis.cache import AnalysisCache
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import sentences_of, short_answers_of
from essaygrade.analysis.vectors import pack, remembering
from essaygrade.answers.records import Kind
from essaygrade.jobs.tasks import JobFailed, Run
from ml import ArgumentModel, ShortAnswerModel
from ml.encoders import (
    DEFAULT_ENCODER,
    CachingEncoder,
    Encoder,
    EncoderUnavailable,
    Spec,
    load_encoder,
)
from ml.entailment import CrossEncoder

TEXTS_KEPT = 1000
# A space's vocabulary takes as much memory as this many rows.
_VOCABULARY_ROWS = 12_000
_ROWS_CHECKED = 4


@dataclass(frozen=True)
class Space:
    model: ArgumentModel | ShortAnswerModel
    encoder: CachingEncoder
    """The model's own."""
    rows: int

    def __len__(self) -> int:
        return self.rows + _VOCABULARY_ROWS


def site_encoder() -> Encoder:
    name = settings.ENCODER or DEFAULT_ENCODER
    if Spec.parse(name).needs_fitting:
        raise EncoderUnavailable(
            _(
                "ESSAYGRADE_ENCODER cannot be “%(name)s”: TF-IDF is fitted on one class, and the "
                "site already blends it with the language model. Name that model alone."
            )
            % {"name": name}
        )
    return load_encoder(name)


def described(encoder: Encoder | CrossEncoder) -> str:
    device = getattr(encoder, "device", "")
    return f"{encoder.name}@{encoder.revision}" + (f" on {device}" if device else "")


def encoder_for(run: Run) -> Encoder:
    try:
        encoder = site_encoder()
    except EncoderUnavailable as error:
        raise JobFailed(str(error)) from error
    run.record_model(described(encoder))
    return encoder


def encode_waiting(run: Run) -> None:
    run.forget_earlier_jobs()
    analysis = Analysis.objects.defer("vectors").filter(question=run.job.subject_id).first()
    waiting = list(analysis.encoded_texts.filter(vector=None).order_by("pk")) if analysis else []
    if analysis is None or not waiting:
        return
    # Before anything can fail, so that texts do not pile up while it does.
    newest = analysis.encoded_texts.order_by("-pk").values_list("pk", flat=True)
    for too_old in newest[TEXTS_KEPT : TEXTS_KEPT + 1]:
        analysis.encoded_texts.filter(pk__lte=too_old).delete()
    waiting = waiting[-TEXTS_KEPT:]

    if encoder_for(run).revision != analysis.encoder_revision:
        raise JobFailed(_("The language model has changed. Analyse the question again."))
    vectors = space_of(analysis).model.encode([one.text for one in waiting])
    for one, vector in zip(waiting, vectors, strict=True):
        one.vector = pack(vector)
    # Late essays may have given these rows to a newer analysis, and left this one empty.
    analysis.encoded_texts.all().bulk_update(waiting, ["vector"], batch_size=100)


@AnalysisCache
def space_of(analysis: Analysis) -> Space:
    """Fitted on the class again, unless this process made the analysis."""
    prompt = analysis.prompt or analysis.question.text
    language, matching = analysis.language, analysis.matching
    model: ArgumentModel | ShortAnswerModel
    if analysis.kind == Kind.ESSAY:
        sentences = sentences_of(analysis)
        texts, vectors = sentences.sentences, sentences.vectors
        essays = sentences.essays()
        encoder = remembering(analysis.question, sentences.texts, site_encoder())
        model = ArgumentModel(
            prompt,
            essays[: len(essays) - analysis.late_essays],
            encoder=encoder,
            language=language,
            matching=matching,
            second_stage=False,
        )
    else:
        answers = short_answers_of(analysis)
        texts, vectors = answers.texts, answers.vectors
        encoder = remembering(analysis.question, {}, site_encoder())
        model = ShortAnswerModel(
            prompt,
            [],
            texts,
            encoder=encoder,
            language=language,
            matching=matching,
            second_stage=False,
        )
        # Twins have the vector of the first of them.
        firsts = np.unique(answers.twins, return_index=True)[1]
        texts, vectors = [texts[row] for row in firsts], vectors[firsts]

    # A deleted answer or a new version of a library would give another space, and wrong matches.
    step = max(1, len(texts) // _ROWS_CHECKED)
    again, stored = model.encode(texts[::step]), vectors[::step]
    if texts and not (again.shape == stored.shape and np.allclose(again, stored, atol=0.02)):
        raise JobFailed(_("The analysis is out of date. Analyse the question again."))
    return Space(model, encoder, len(texts))
