"""The job that puts new texts, such as a search, into an analysis's vector space."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.analysis.api import analysis_jobs, lock_question, request_analysis
from essaygrade.analysis.cache import AnalysisCache
from essaygrade.analysis.models import Analysis, FittedSpace
from essaygrade.analysis.vectors import caching_encoder, pack, unpack_space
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

MOST_CACHED_TEXTS = 1000
# A space takes about as much memory as this many rows.
_ROWS_PER_SPACE = 15_000


@dataclass(frozen=True)
class Space:
    """A model that has an analysis's space and none of its class, so it can only encode."""

    model: ArgumentModel | ShortAnswerModel
    encoder: CachingEncoder
    """The model's own."""

    def __len__(self) -> int:
        return _ROWS_PER_SPACE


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


def encode_waiting(run: Run) -> bool:
    """Encode the question's waiting texts. False if they must wait for a new analysis."""
    run.forget_earlier_jobs()
    analysis = Analysis.objects.defer("vectors").filter(question=run.job.subject_id).first()
    waiting = list(analysis.encoded_texts.filter(vector=None).order_by("pk")) if analysis else []
    if analysis is None or not waiting:
        return True
    # Before anything can fail, so that texts do not pile up while it does.
    newest = analysis.encoded_texts.order_by("-pk").values_list("pk", flat=True)
    for too_old in newest[MOST_CACHED_TEXTS : MOST_CACHED_TEXTS + 1]:
        analysis.encoded_texts.filter(pk__lte=too_old).delete()
    waiting = waiting[-MOST_CACHED_TEXTS:]

    if encoder_for(run).revision != analysis.encoder_revision:
        raise JobFailed(_("The language model has changed. Analyse the question again."))
    try:
        space = space_of(analysis)
    except FittedSpace.DoesNotExist:
        _analyse_again(analysis)
        return False
    vectors = space.model.encode([one.text for one in waiting])
    for one, vector in zip(waiting, vectors, strict=True):
        one.vector = pack(vector)
    # Late essays may have given these rows to a newer analysis, and left this one empty.
    analysis.encoded_texts.all().bulk_update(waiting, ["vector"], batch_size=100)
    return True


@AnalysisCache
def space_of(analysis: Analysis) -> Space:
    """Load the stored space, or raise `FittedSpace.DoesNotExist`."""
    state = unpack_space(FittedSpace.objects.get(analysis=analysis))
    encoder = caching_encoder(analysis.question, {}, site_encoder())
    options: dict[str, Any] = {
        "encoder": encoder,
        "space_state": state,
        "language": analysis.language,
        "matching": analysis.matching,
        "second_stage": False,
    }
    if analysis.kind == Kind.ESSAY:
        return Space(ArgumentModel(analysis.prompt, [], **options), encoder)
    return Space(ShortAnswerModel(analysis.prompt, [], [], **options), encoder)


def _analyse_again(analysis: Analysis) -> None:
    """Ask for an analysis that has a space. The pages then ask that one for their texts."""
    with transaction.atomic():
        lock_question(analysis.question_id)
        job = analysis_jobs([analysis.question_id]).get(analysis.question_id)
        # An analysis that has just been replaced has no space either.
        if (job and job.is_active) or not Analysis.objects.filter(pk=analysis.pk).exists():
            return
        request_analysis(analysis.question, afresh=True)
    # Or the pages would wait for ever on an analysis that keeps failing.
    if job and job.has_failed:
        raise JobFailed(job.error)
