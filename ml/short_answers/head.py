"""The Siamese head: a logistic layer over an answer's comparison with a reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression

from ml.encoders.base import Encoder, Scores
from ml.learning import sigmoid
from ml.short_answers.features import FEATURES, Wording, coverage, key_words, pair_features

SHIPPED_WEIGHTS = Path(__file__).with_name("head.safetensors")

_REGULARISATION = 0.1
CERTAIN = 0.99
"""The credit of the reference itself, and of nothing else."""
_LIKELIEST = 0.98
_DOUBTFUL = 0.45
_COPIED = 0.05
# A logistic fit on the data that the head was trained on.
_TERMS_WEIGHT, _TERMS_BIAS = 3.2, -1.1


@dataclass(frozen=True)
class Head:
    weights: Scores
    bias: float
    encoder_name: str

    @classmethod
    def fit(cls, features: Scores, correct: Sequence[bool], encoder_name: str) -> "Head":
        centre, spread = features.mean(axis=0), features.std(axis=0)
        spread[spread < 1e-9] = 1
        fitted = LogisticRegression(C=_REGULARISATION).fit((features - centre) / spread, correct)
        weights = fitted.coef_[0] / spread
        return cls(weights, float(fitted.intercept_[0] - weights @ centre), encoder_name)

    @classmethod
    def load(cls, path: Path) -> "Head":
        with safe_open(path, framework="numpy") as stored:
            weights = np.array([stored.get_tensor(name).item() for name in FEATURES])
            return cls(weights, stored.get_tensor("bias").item(), stored.metadata()["encoder"])

    def save(self, path: Path) -> None:
        values = {**dict(zip(FEATURES, self.weights, strict=True)), "bias": self.bias}
        tensors = {name: np.array([value]) for name, value in values.items()}
        save_file(tensors, path, metadata={"encoder": self.encoder_name})

    def credit(
        self, question: str, reference: str, answers: Sequence[str], encoder: Encoder, language: str
    ) -> Scores:
        """The probability that each answer is correct."""
        features = pair_features(question, reference, answers, encoder, language)
        return _bounded(features @ self.weights + self.bias, question, reference, answers, language)


@cache
def shipped_head() -> Head:
    return Head.load(SHIPPED_WEIGHTS)


def credit_by_terms(question: str, reference: str, answers: Sequence[str], language: str) -> Scores:
    """`Head.credit` from nothing but the share of the reference's key words that each has."""
    wanted = key_words(Wording.of(question, language), Wording.of(reference, language))
    covered = np.array([coverage(wanted, Wording.of(one, language).lemmas) for one in answers])
    return _bounded(_TERMS_WEIGHT * covered + _TERMS_BIAS, question, reference, answers, language)


def _bounded(
    logits: Scores, question: str, reference: str, answers: Sequence[str], language: str
) -> Scores:
    asked, expected = Wording.of(question, language), Wording.of(reference, language)
    bounds = [_bounds(asked, expected, Wording.of(answer, language)) for answer in answers]
    least, most = np.transpose(bounds)
    return np.asarray(np.clip(sigmoid(logits), least, most))


def _bounds(asked: Wording, expected: Wording, given: Wording) -> tuple[float, float]:
    """The least and most credit for answers that similarity misjudges.

    They are too rare in the training data for the head to learn.
    """
    if given.spelling == expected.spelling:
        return CERTAIN, CERTAIN
    adds_nothing = given.lemmas <= asked.lemmas and not expected.lemmas <= asked.lemmas
    if adds_nothing and coverage(asked.lemmas, given.lemmas) > 0.8:
        return 0, _COPIED
    ours, theirs = given.figures - asked.figures, expected.figures - asked.figures
    other_figures = ours and theirs and ours.isdisjoint(theirs)
    same_words = coverage(given.lemmas - asked.lemmas, expected.lemmas) > 0.8
    opposite = same_words and given.negated != expected.negated
    differs = (
        other_figures
        or opposite
        or _other_terms(expected, given)
        or _other_measure(expected, given)
    )
    return 0, _DOUBTFUL if differs else _LIKELIEST


def _other_terms(expected: Wording, given: Wording) -> bool:
    """Whether it is the reference's words with other identifiers, or in another order."""
    if len(given.terms) != len(expected.terms) or given.terms == expected.terms:
        return False
    rest = given.lemmas.difference(*(term.split() for term in given.terms))
    return not rest or coverage(rest, expected.lemmas) > 0.8


def _other_measure(expected: Wording, given: Wording) -> bool:
    """Whether it has the reference's number or its unit, but never the two together."""
    ours, theirs = given.measures, expected.measures
    shares_a_part = any(a[0] == b[0] or a[1] == b[1] for a in ours for b in theirs)
    return ours.isdisjoint(theirs) and shares_a_part
