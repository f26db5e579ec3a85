"""Accuracy, mean squared error and macro-F1 of predicted credit, with bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.datasets.questions import GradedQuestion
from ml.encoders.base import Scores

_DRAWS = 2000


@dataclass(frozen=True)
class Figure:
    value: float
    interval: tuple[float, float] | None
    """95%, or None if there is only one thing to resample."""


@dataclass(frozen=True)
class CreditMetrics:
    accuracy: Figure
    """Credit over 0.5 against `correct`."""
    mse: Figure
    """Credit against `scores`."""
    macro_f1: Figure
    over_half: Figure
    """Credit over 0.5 against a score over 0.5. It is the accuracy, unless there are part marks."""


def measure_credit(
    questions: Sequence[GradedQuestion], credit: Sequence[Scores], by_question: bool, seed: int = 0
) -> CreditMetrics:
    """Score predicted credit against the marks.

    `by_question` resamples whole questions, whose answers tend to fail or succeed together.
    """
    tallies = [_tallies(*pair) for pair in zip(questions, credit, strict=True)]
    units = np.vstack([one.sum(axis=0) for one in tallies] if by_question else tallies)
    chance = np.random.default_rng(seed)
    draws = [units[chance.integers(len(units), size=len(units))].sum(axis=0) for _ in range(_DRAWS)]
    lows, highs = np.percentile([_metrics(one) for one in draws], [2.5, 97.5], axis=0).tolist()
    return CreditMetrics(
        *(
            Figure(value, (low, high) if len(units) > 1 else None)
            for value, low, high in zip(_metrics(units.sum(axis=0)), lows, highs, strict=True)
        )
    )


def _tallies(question: GradedQuestion, credit: Scores) -> Scores:
    """A row per answer. Every metric follows from the rows' sum."""
    said, correct, scores = credit > 0.5, np.array(question.correct), np.array(question.scores)
    outcomes = [said & correct, ~said & ~correct, said != correct]
    return np.column_stack([*outcomes, (credit - scores) ** 2, said == (scores > 0.5)])


def _metrics(totals: Scores) -> tuple[float, float, float, float]:
    accepted, rejected, wrong, squared_error, same_half = totals.tolist()
    answers = accepted + rejected + wrong
    # A label that neither the teachers nor the model gave has no F1.
    f1 = [2 * hits / (2 * hits + wrong) for hits in (accepted, rejected) if hits + wrong]
    return 1 - wrong / answers, squared_error / answers, sum(f1) / len(f1), same_half / answers
