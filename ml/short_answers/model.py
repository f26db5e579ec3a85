"""One question's short answers: groups, predicted credit, and learning from marks."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ml.encoders import CachingEncoder, Encoder, Vectors, load_encoder
from ml.encoders.base import Scores
from ml.encoders.spaces import BOTH, TERMS, Space, check_choices, class_space
from ml.entailment import CrossEncoder, load_cross_encoder
from ml.short_answers.findings import findings_of
from ml.short_answers.groups import Grouping, group_answers
from ml.short_answers.guards import guarded
from ml.short_answers.head import Head, Predictor, credit_by_terms, shipped_head
from ml.short_answers.learner import Estimate, Learner
from ml.short_answers.meanings import WithCommonWords
from ml.short_answers.pairs import answer_pair
from ml.short_answers.twins import kinds_of, twins_of
from ml.text.languages import detect_language
from ml.text.words import fold

_WORDING_SHARE = 0.5
_WORDING_DIMENSIONS = 256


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
        head: Predictor | None = None,
        matching: str = BOTH,
        fineness: int = 0,
        cross_encoder: CrossEncoder | None = None,
        second_stage: bool = True,
    ) -> None:
        check_choices(matching, fineness)
        if isinstance(references, str) or isinstance(answers, str):
            raise TypeError("references and answers are lists of strings")
        if any(stored is not None and len(stored) != len(answers) for stored in (vectors, priors)):
            raise ValueError("vectors and priors need one row per answer")
        self.question = question
        self.references = [reference for reference in references if reference.strip()]
        self.answers = list(answers)
        self.language = language or detect_language([question, *references, *answers])
        self.matching, self.fineness = matching, fineness
        self._chosen_cross_encoder = cross_encoder
        self._reads = second_stage and matching != TERMS
        self._chosen_encoder = encoder
        self._head = head
        self._vectors = vectors
        self._priors = None if priors is None else np.asarray(priors, np.float64)
        self._scores: dict[int, float] = {}
        self._estimate: Estimate | None = None

        # Everything is worked out once per distinct answer, then spread back over its twins.
        self._twin_of = twins_of(self.answers, self.language)
        self._distinct = np.unique(self._twin_of, return_index=True)[1]
        self._texts = [self.answers[row] for row in self._distinct]
        self._blank = np.array([not fold(text) for text in self._texts], bool)

    def vectors(self) -> Vectors:
        """A unit row per answer; cosine is their similarity."""
        if self._vectors is None:
            self._vectors = self.encode(self._texts)[self._twin_of]
        return self._vectors

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Other texts as rows that compare with `vectors()`."""
        return self._space.encode(texts)

    def priors(self) -> Scores:
        """Each answer's expected credit before any mark: 0.5 without a reference, 0 if blank."""
        if self._priors is None:
            priors = np.where(self._blank, 0, 0.5)
            written = [self._texts[row] for row in np.flatnonzero(~self._blank)]
            if self.references and written:
                by_reference = [self._credit(reference, written) for reference in self.references]
                priors[~self._blank] = np.max(by_reference, axis=0)
            self._priors = priors[self._twin_of]
        return self._priors

    def findings(self) -> Vectors:
        """The columns that the second stage adds to each answer's vector."""
        if not self._reads or not self.references:
            return np.zeros((len(self.answers), 0), np.float32)
        pairs = [answer_pair(self.question, text, self.references[0]) for text in self._texts]
        readings = (self._chosen_cross_encoder or load_cross_encoder()).read(pairs, tuned=True)
        return findings_of(readings)[self._twin_of]

    def groups(self) -> list[int]:
        """A group number per answer. Marks do not change it."""
        return [int(group) for group in self.grouping.groups]

    @cached_property
    def grouping(self) -> Grouping:
        """The groups, and the finer divisions inside them."""
        return group_answers(
            self.answers, self.vectors(), self.priors(), self.language, self.fineness
        )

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
        return [float(credit) for credit in self._current_estimate().credit]

    def confidence(self) -> list[float]:
        """Per answer, 1 when its credit is sure and 0 when it is a toss-up of all or nothing."""
        return [float(confidence) for confidence in self._current_estimate().confidence]

    def next_to_read(self) -> int | None:
        """The most doubtful ungraded answer, or None when all are graded."""
        return next(self._learner.reading_order(self._current_estimate()), None)

    @cached_property
    def _encoder(self) -> Encoder:
        return CachingEncoder(self._chosen_encoder or load_encoder())

    @cached_property
    def _space(self) -> Space:
        space = class_space(
            self.matching,
            lambda: self._encoder,
            self._texts,
            self.language,
            wording_share=_WORDING_SHARE,
            dimensions=_WORDING_DIMENSIONS,
        )
        if self.matching != BOTH:
            return space
        return WithCommonWords(space, self._encoder, self._texts, self.language)

    @cached_property
    def _learner(self) -> Learner:
        kinds = kinds_of(self._texts, self.language)[self._twin_of]
        return Learner(self.vectors(), self.priors(), self._twin_of, kinds)

    def _credit(self, reference: str, answers: Sequence[str]) -> Scores:
        if self.matching == TERMS:
            return credit_by_terms(self.question, reference, answers, self.language)
        head = self._head or shipped_head()
        credit = head.credit(self.question, reference, answers, self._encoder, self.language)
        if isinstance(head, Head):
            return credit
        return guarded(credit, self.question, reference, answers, self.language)

    def _current_estimate(self) -> Estimate:
        if self._estimate is None:
            self._estimate = self._learner.estimate(self._scores)
        return self._estimate
