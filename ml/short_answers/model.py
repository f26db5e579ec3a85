"""One question's short answers: groups, predicted credit, and learning from marks."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ml.encoders import CachingEncoder, Encoder, Vectors, load_encoder
from ml.encoders.base import Scores
from ml.encoders.blend import BlendedSpace
from ml.learning import learn, logit
from ml.short_answers.groups import group_answers
from ml.short_answers.head import Head, shipped_head
from ml.text.languages import detect_language
from ml.text.words import figures, fold, is_negated

_WORDING_SHARE = 0.5
_WORDING_DIMENSIONS = 256

# How far, in squared logits, marks may move: all answers in proportion to their similarity,
# near twins on top of that, and the trust in the head.
_BROAD = 15.0
_NEAR = 3.0
_NEAR_FALLOFF = 6.0
_HEAD_TRUST = 0.3
# Graders start with one group. Uncentred, its marks would move all that is on the same topic.
_CENTRING = 0.5


class ShortAnswerModel:
    """Predicts the credit of each answer, and improves with every mark that it is given.

    Given the `vectors()` and `priors()` of an earlier model of the same answers, it loads no
    encoder. Answers that differ only in case, spacing or a closing full stop count as one.
    """

    def __init__(
        self,
        question: str,
        references: Sequence[str],
        answers: Sequence[str],
        *,
        encoder: Encoder | None = None,
        language: str | None = None,
        vectors: Vectors | None = None,
        priors: Scores | Sequence[float] | None = None,
        head: Head | None = None,
    ) -> None:
        if isinstance(references, str) or isinstance(answers, str):
            raise TypeError("references and answers are lists of strings")
        if any(stored is not None and len(stored) != len(answers) for stored in (vectors, priors)):
            raise ValueError("vectors and priors need one row per answer")
        self.question = question
        self.references = [reference for reference in references if reference.strip()]
        self.answers = list(answers)
        self.language = language or detect_language([question, *references, *answers])
        self._chosen_encoder = encoder
        self._head = head
        self._vectors = vectors
        self._priors = None if priors is None else np.asarray(priors, np.float64)
        self._scores: dict[int, float] = {}
        self._estimate: tuple[Scores, Scores] | None = None

        first_with: dict[str, int] = {}
        firsts = [first_with.setdefault(fold(text), row) for row, text in enumerate(self.answers)]
        # Everything is worked out once per distinct answer, then spread back over its twins.
        self._distinct, self._twin_of = np.unique(np.array(firsts, int), return_inverse=True)
        self._texts = [self.answers[row] for row in self._distinct]
        self._blank = np.array([not fold(text) for text in self._texts], bool)

    def vectors(self) -> Vectors:
        """A unit row per answer; cosine is their similarity."""
        if self._vectors is None:
            space = BlendedSpace(
                self._encoder,
                self._texts,
                wording_share=_WORDING_SHARE,
                dimensions=_WORDING_DIMENSIONS,
            )
            self._vectors = space.encode(self._texts)[self._twin_of]
        return self._vectors

    def priors(self) -> Scores:
        """Each answer's expected credit before any mark: 0.5 without a reference, 0 if blank."""
        if self._priors is None:
            priors = np.where(self._blank, 0, 0.5)
            written = [self._texts[row] for row in np.flatnonzero(~self._blank)]
            if self.references and written:
                head = self._head or shipped_head()
                by_reference = [
                    head.credit(self.question, reference, written, self._encoder, self.language)
                    for reference in self.references
                ]
                priors[~self._blank] = np.max(by_reference, axis=0)
            self._priors = priors[self._twin_of]
        return self._priors

    def groups(self) -> list[int]:
        """A group number per answer. Marks do not change it."""
        rows = self._distinct
        groups = group_answers(self.vectors()[rows], self.priors()[rows], self._kinds)
        return [int(group) for group in groups[self._twin_of]]

    def record(self, index: int, score: float) -> None:
        """Learn the instructor's decision on one answer, from 0 to 1."""
        if not 0 <= score <= 1:
            raise ValueError(f"a score lies between 0 and 1, not {score}")
        self._scores[range(len(self.answers))[index]] = float(score)
        self._estimate = None

    def forget(self, index: int) -> None:
        self._scores.pop(range(len(self.answers))[index], None)
        self._estimate = None

    def predict(self) -> list[float]:
        """Expected credit per answer; over 0.5 means correct. A recorded answer has its score."""
        return [float(credit) for credit in self._current_estimate()[0]]

    def confidence(self) -> list[float]:
        """Per answer, 1 when its credit is sure and 0 when it is a toss-up of all or nothing."""
        return [float(confidence) for confidence in self._current_estimate()[1]]

    def next_to_read(self) -> int | None:
        """The most doubtful ungraded answer, or None when all are graded."""
        ungraded = [row for row in range(len(self.answers)) if row not in self._scores]
        if not ungraded:
            return None
        confidence = self._current_estimate()[1]
        # Among equally doubtful answers, the most typical teaches most about the others.
        typicality = self.vectors() @ self.vectors().mean(axis=0)
        return min(ungraded, key=lambda row: (confidence[row], -typicality[row]))

    @cached_property
    def _encoder(self) -> Encoder:
        return CachingEncoder(self._chosen_encoder or load_encoder())

    @cached_property
    def _kinds(self) -> NDArray[np.int_]:
        """Per distinct answer, a number for what vectors overlook: negation and figures."""
        numbers: dict[object, int] = {}
        kinds = [
            None if blank else (is_negated(text, self.language), figures(text))
            for text, blank in zip(self._texts, self._blank, strict=True)
        ]
        return np.array([numbers.setdefault(kind, len(numbers)) for kind in kinds], int)

    def _current_estimate(self) -> tuple[Scores, Scores]:
        if self._estimate is None:
            credit, confidence = (values[self._twin_of] for values in self._estimate_distinct())
            credit[list(self._scores)] = list(self._scores.values())
            confidence[list(self._scores)] = 1
            self._estimate = credit, confidence
        return self._estimate

    def _estimate_distinct(self) -> tuple[Scores, Scores]:
        credit = self.priors()[self._distinct]
        twins, scores = self._twin_of[list(self._scores)], np.array(list(self._scores.values()))
        counts = np.bincount(twins, minlength=len(credit))
        means = np.bincount(twins, scores, len(credit)) / np.maximum(counts, 1)
        # s(1 - s) is the part of a credit's variance that part marks explain, and is no doubt.
        partial = np.bincount(twins, scores * (1 - scores), len(credit)) / np.maximum(counts, 1)

        # A blank's mark says nothing about the answers that were written.
        taught = np.flatnonzero((counts > 0) & ~self._blank).tolist()
        if taught:
            prior_logits = logit(credit)
            vectors = self.vectors()[self._distinct]
            similarity = (vectors @ vectors[taught].T).astype(np.float64)
            near = np.exp(_NEAR_FALLOFF * (similarity - 1))
            near *= self._kinds[:, None] == self._kinds[taught]
            trust = np.outer(prior_logits, prior_logits[taught])
            centred = vectors - _CENTRING * vectors.sum(axis=0) / (len(vectors) + 3)
            kernel = _BROAD * (centred @ centred[taught].T) + _NEAR * near + _HEAD_TRUST * trust
            learned = learn(prior_logits, kernel, taught, means[taught])
            credit = np.where(self._blank, 0, learned)
            partial_nearby = near @ partial[taught] / (near.sum(axis=1) + 0.05)
            partial = np.where(counts > 0, partial, partial_nearby)

        credit = np.where(counts > 0, means, credit)
        variance = credit * (1 - credit) - partial
        return credit, np.sqrt(np.clip(1 - 4 * variance, 0, 1))
