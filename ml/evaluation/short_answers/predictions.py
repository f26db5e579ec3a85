"""How often predicted correctness agrees with the teachers' own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ml.datasets.errors import DatasetError
from ml.datasets.questions import GradedQuestion, Questions, learnable
from ml.encoders import Encoder
from ml.entailment import (
    DEFAULT_CROSS_ENCODER,
    CachingCrossEncoder,
    CrossEncoder,
    held_out_cross_encoder,
    load_cross_encoder,
)
from ml.short_answers.head import Predictor
from ml.short_answers.model import ShortAnswerModel
from ml.text.words import fold
from ml.training.head import train_head

_FOLDS = 5

Outcomes = list[tuple[bool, bool]]
"""Per answer: predicted correct, and really correct."""


@dataclass(frozen=True)
class Accuracy:
    name: str
    answers: int
    accuracy: float
    majority_baseline: float

    @classmethod
    def of(cls, name: str, outcomes: Outcomes) -> "Accuracy":
        predicted, correct = np.array(outcomes).T
        share = float(correct.mean())
        return cls(name, len(outcomes), float((predicted == correct).mean()), max(share, 1 - share))


@dataclass(frozen=True)
class DefaultModels:
    """Makes the default model of a question, and encodes and reads no text twice."""

    encoder: Encoder
    cross_encoder_name: str = DEFAULT_CROSS_ENCODER
    head: Predictor | None = None
    is_held_out: bool = True
    """Whether a question that the cross-encoder was tuned on is read without that tuning."""
    _cross_encoders: dict[str, CrossEncoder] = field(default_factory=dict)

    def __call__(self, question: GradedQuestion) -> ShortAnswerModel:
        """It is shown the question's answers, and none of their marks."""
        return ShortAnswerModel(
            question.text,
            question.references,
            question.answers,
            encoder=self.encoder,
            cross_encoder=self._cross_encoder(question.text),
            head=self.head,
        )

    def predict(self, marked: GradedQuestion, answers: Sequence[str]) -> list[float]:
        """What an instructor would be shown for `answers`, having marked those of `marked`."""
        model = self(GradedQuestion(marked.text, marked.references, [*marked.answers, *answers]))
        for row, score in enumerate(marked.scores):
            model.record(row, score)
        return model.predict()[len(marked.answers) :]

    @property
    def description(self) -> str:
        models = self.encoder, load_cross_encoder(self.cross_encoder_name)
        return " and ".join(f"{model.name}@{model.revision}" for model in models)

    def _cross_encoder(self, question: str) -> CrossEncoder:
        name = self.cross_encoder_name
        model = (
            held_out_cross_encoder(question, name) if self.is_held_out else load_cross_encoder(name)
        )
        return self._cross_encoders.setdefault(model.revision, CachingCrossEncoder(model))


def cross_validate(questions: Questions, models: DefaultModels) -> list[Accuracy]:
    """Predict each question with a head and an adapter that never saw it, to choose settings."""
    ordered = list(questions.values())
    unmarked: Outcomes = []
    marked: Outcomes = []
    if len(ordered) < 2:
        raise DatasetError("Cross-validation holds out whole questions, so it needs two or more.")
    for first in range(min(_FOLDS, len(ordered))):
        rest_of_them = [one for n, one in enumerate(ordered) if n % _FOLDS != first]
        fold = replace(models, head=train_head(learnable(rest_of_them), models.encoder))
        for question in ordered[first::_FOLDS]:
            unmarked += _predict(question, question.subset([]), fold)
            for part in range(_FOLDS):
                held_out, rest = _hold_out(question, part)
                marked += _predict(held_out, rest, fold)
    return [Accuracy.of("no marks", unmarked), Accuracy.of("four fifths marked", marked)]


def marks_for(key: str, question: GradedQuestion, train: Questions) -> GradedQuestion:
    """The question with its train answers alone. Files may give one id to different questions."""
    known = train.get(key)
    if known is None or fold(known.text) != fold(question.text):
        return question.subset([])
    return replace(known, references=question.references)


def _hold_out(question: GradedQuestion, part: int) -> tuple[GradedQuestion, GradedQuestion]:
    rows = range(len(question.answers))
    rest = question.subset(row for row in rows if row % _FOLDS != part)
    return question.subset(rows[part::_FOLDS]), rest


def _predict(question: GradedQuestion, marked: GradedQuestion, models: DefaultModels) -> Outcomes:
    credit = models.predict(marked, question.answers)
    return [(one > 0.5, correct) for one, correct in zip(credit, question.correct, strict=True)]
