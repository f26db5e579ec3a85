"""The site's predictor: what gives short answers their credit before any mark."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from essaygrade.answers.models import Matching, Question
from essaygrade.courses.personal_data import cleared_on_erasure
from essaygrade.jobs.tasks import JobFailed
from ml.encoders import Encoder
from ml.predictors import PredictorUnavailable, load_predictor
from ml.short_answers.head import SHIPPED_WEIGHTS, Predictor, shipped_head
from ml.siamese.grader import Grader


@dataclass(frozen=True)
class SitePredictor:
    model: Predictor
    description: str
    """Its kind and a digest of its file, since a file can be replaced."""

    def for_question(self, question: Question) -> "SitePredictor":
        if not isinstance(self.model, Grader):
            return self
        return replace(self, model=self.model.for_question(question.text, question.references))

    def abstains(self, question: Question, language: str) -> bool:
        return isinstance(self.model, Grader) and not any(
            self.model.applies(question.text, reference, language)
            for reference in question.references
        )


def predictor_for(question: Question, encoder: Encoder) -> SitePredictor | None:
    """The site's predictor, or None for a question that would not use it.

    A faulty predictor therefore cannot hold such a question up.
    """
    if question.is_essay or question.matching == Matching.TERMS or not question.references:
        return None
    try:
        return site_predictor(encoder).for_question(question)
    except PredictorUnavailable as error:
        raise JobFailed(str(error)) from error


def site_predictor(encoder: Encoder) -> SitePredictor:
    if not settings.PREDICTOR:
        return SitePredictor(shipped_head(), f"default@{_digest(SHIPPED_WEIGHTS)}")
    path = Path(settings.PREDICTOR).expanduser()
    try:
        digest = _digest(path)
    except OSError as error:
        raise PredictorUnavailable(
            f"The predictor “{path}” could not be loaded: {error.strerror}."
        ) from error
    return _loaded(path, digest, encoder.name)


@cleared_on_erasure
@lru_cache(maxsize=1)
def _loaded(path: Path, digest: str, encoder_name: str) -> SitePredictor:
    model = load_predictor(path, encoder_name)
    return SitePredictor(model, f"{model.name if isinstance(model, Grader) else 'head'}@{digest}")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
