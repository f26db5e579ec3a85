"""How often predicted correctness agrees with the teachers' own."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ml.encoders import CachingEncoder, Encoder
from ml.evaluation.datasets import GradedQuestion
from ml.short_answers.head import Head
from ml.short_answers.model import ShortAnswerModel
from ml.short_answers.training import train_head

_FOLDS = 5

Questions = Mapping[str, GradedQuestion]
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
            outcomes += _predict(question, train.get(key), encoder)
        results.append(Accuracy.of(name, outcomes))
    return results


def cross_validate(questions: Questions, encoder: Encoder) -> list[Accuracy]:
    """For choosing settings: each question is predicted by a head that never saw it."""
    encoder = CachingEncoder(encoder)
    ordered = list(questions.values())
    unmarked: Outcomes = []
    marked: Outcomes = []
    for fold in range(_FOLDS):
        head = train_head((q for n, q in enumerate(ordered) if n % _FOLDS != fold), encoder)
        for question in ordered[fold::_FOLDS]:
            unmarked += _predict(question, None, encoder, head)
            for part in range(_FOLDS):
                held_out, rest = _hold_out(question, part)
                marked += _predict(held_out, rest, encoder, head)
    return [Accuracy.of("no marks", unmarked), Accuracy.of("four fifths marked", marked)]


def _hold_out(question: GradedQuestion, part: int) -> tuple[GradedQuestion, GradedQuestion]:
    held_out, rest = (GradedQuestion(question.text, question.references) for _ in range(2))
    for row, answer in enumerate(question.answers):
        side = held_out if row % _FOLDS == part else rest
        side.answers.append(answer)
        side.correct.append(question.correct[row])
    return held_out, rest


def _predict(
    question: GradedQuestion,
    marked: GradedQuestion | None,
    encoder: Encoder,
    head: Head | None = None,
) -> Outcomes:
    known = marked or GradedQuestion(question.text, question.references)
    answers = known.answers + question.answers
    model = ShortAnswerModel(
        question.text, question.references, answers, encoder=encoder, head=head
    )
    for row, correct in enumerate(known.correct):
        model.record(row, float(correct))
    predicted = [credit > 0.5 for credit in model.predict()[len(known.answers) :]]
    return list(zip(predicted, question.correct, strict=True))
