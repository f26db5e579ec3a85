"""The Siamese head: a logistic layer over an answer's comparison with a reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from ml.encoders.base import Encoder, Scores
from ml.learning import sigmoid
from ml.short_answers.features import CLASS_FEATURE, FEATURES, pair_features
from ml.short_answers.guards import DOUBTFUL
from ml.short_answers.wording import Wording, coverage, key_words

SHIPPED_WEIGHTS = Path(__file__).with_name("head.safetensors")

_REGULARISATION = 0.1
# Left free, the class's feature grades on a curve, and misjudges a class all right or all wrong.
_CLASS_RESTRAINT = 6
# A logistic fit on SciEntsBank's train split.
_TERMS_WEIGHT, _TERMS_BIAS = 3.2, -1.1


class Predictor(Protocol):
    def credit(
        self, question: str, reference: str, answers: Sequence[str], encoder: Encoder, language: str
    ) -> Scores:
        """The probability that each answer is correct."""


@dataclass(frozen=True)
class Head:
    weights: Scores
    bias: float
    encoder_name: str

    @classmethod
    def fit(
        cls,
        features: Scores,
        correct: Sequence[float],
        encoder_name: str,
        importance: Sequence[float] | None = None,
    ) -> "Head":
        """Fit the logistic layer on (answers, features).

        A part mark in `correct` counts as that much of a right answer, and the rest wrong.
        """
        centre, spread = features.mean(axis=0), features.std(axis=0)
        spread[spread < 1e-6] = 1
        spread[FEATURES.index(CLASS_FEATURE)] *= _CLASS_RESTRAINT
        scores = np.array(correct, float)
        fitted = LogisticRegression(C=_REGULARISATION).fit(
            np.tile((features - centre) / spread, (2, 1)),
            np.repeat([True, False], len(scores)),
            (np.array([scores, 1 - scores]) * np.array(importance or 1)).ravel(),
        )
        weights = fitted.coef_[0] / spread
        return cls(weights, float(fitted.intercept_[0] - weights @ centre), encoder_name)

    @classmethod
    def load(cls, path: Path) -> "Head":
        with safe_open(path, framework="numpy") as stored:
            if not set(FEATURES) <= set(stored.keys()):
                raise ValueError("it weighs other comparisons than this version's; train it again")
            weights = np.array([stored.get_tensor(name).item() for name in FEATURES])
            return cls(weights, stored.get_tensor("bias").item(), stored.metadata()["encoder"])

    def save(self, path: Path) -> None:
        values = {**dict(zip(FEATURES, self.weights, strict=True)), "bias": self.bias}
        tensors = {name: np.array([value]) for name, value in values.items()}
        save_file(tensors, path, metadata={"encoder": self.encoder_name})

    def credit(
        self, question: str, reference: str, answers: Sequence[str], encoder: Encoder, language: str
    ) -> Scores:
        """Each answer's expected credit. `answers` are taken to be one class."""
        features = pair_features(question, reference, answers, encoder, language)
        return sigmoid(features @ self.weights + self.bias)


@cache
def shipped_head() -> Head:
    return Head.load(SHIPPED_WEIGHTS)


def credit_by_terms(question: str, reference: str, answers: Sequence[str], language: str) -> Scores:
    """`Head.credit` from nothing but the share of the reference's key words that each has."""
    asked, expected, *given = (Wording.of(one, language) for one in (question, reference, *answers))
    covered = np.array([coverage(key_words(asked, expected), one.lemmas) for one in given])
    credit = sigmoid(_TERMS_WEIGHT * covered + _TERMS_BIAS)
    # No model reads these answers, and a denial has all the words of what it denies.
    negations = np.array([one.negations for one in given])
    return np.where(negations == expected.negations, credit, np.minimum(credit, DOUBTFUL))
