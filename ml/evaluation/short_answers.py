"""How often predicted correctness agrees with the teachers' own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ml.datasets.errors import DatasetError
from ml.datasets.questions import GradedQuestion, Questions, learnable
from ml.encoders import CachingEncoder, Encoder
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


def evaluate_test_splits(
    train: Questions, tests: Mapping[str, Questions], encoder: Encoder
) -> list[Accuracy]:
    """The shipped head on each split, given whatever marks `train` has for a question."""
    results = []
    for name, questions in tests.items():
        outcomes: Outcomes = []
        for key, question in questions.items():
            outcomes += _predict(question, marks_for(key, question, train), encoder)
        results.append(Accuracy.of(name, outcomes))
    return results


def cross_validate(questions: Questions, encoder: Encoder) -> list[Accuracy]:
    """For choosing settings: each question is predicted by a head that never saw it."""
    encoder = CachingEncoder(encoder)
    ordered = list(questions.values())
    unmarked: Outcomes = []
    marked: Outcomes = []
    if len(ordered) < 2:
        raise DatasetError("Cross-validation holds out whole questions, so it needs two or more.")
    for first in range(min(_FOLDS, len(ordered))):
        rest_of_them = [one for n, one in enumerate(ordered) if n % _FOLDS != first]
        head = train_head(learnable(rest_of_them), encoder)
        for question in ordered[first::_FOLDS]:
            unmarked += _predict(question, question.subset([]), encoder, head)
            for part in range(_FOLDS):
                held_out, rest = _hold_out(question, part)
                marked += _predict(held_out, rest, encoder, head)
    return [Accuracy.of("no marks", unmarked), Accuracy.of("four fifths marked", marked)]


def default_model(question: GradedQuestion, encoder: Encoder) -> ShortAnswerModel:
    """It is shown the question's answers, and none of their marks."""
    return ShortAnswerModel(question.text, question.references, question.answers, encoder=encoder)


def predict_by_default(
    marked: GradedQuestion, answers: Sequence[str], encoder: Encoder, head: Predictor | None = None
) -> list[float]:
    """What an instructor would be shown for `answers`, having marked those of `marked`."""
    model = ShortAnswerModel(
        marked.text, marked.references, [*marked.answers, *answers], encoder=encoder, head=head
    )
    for row, score in enumerate(marked.scores):
        model.record(row, score)
    return model.predict()[len(marked.answers) :]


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


def _predict(
    question: GradedQuestion,
    marked: GradedQuestion,
    encoder: Encoder,
    head: Predictor | None = None,
) -> Outcomes:
    credit = predict_by_default(marked, question.answers, encoder, head)
    return [(one > 0.5, correct) for one, correct in zip(credit, question.correct, strict=True)]
