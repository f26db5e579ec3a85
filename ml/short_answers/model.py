"""One question's short answers: groups, predicted credit, and learning from marks."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ml.encoders import CachingEncoder, Encoder, Vectors, load_encoder
from ml.encoders.base import Scores, SpaceState
from ml.encoders.spaces import BOTH, TERMS, Space, check_choices, class_space, fit_class_space
from ml.entailment import CrossEncoder, load_cross_encoder
from ml.short_answers.calibration import Signs, shipped_calibration, weighed
from ml.short_answers.findings import OPPOSED, findings_of, verdicts_in, with_findings
from ml.short_answers.groups import Grouping, group_answers
from ml.short_answers.guards import DOUBTFUL, guarded
from ml.short_answers.head import Head, Predictor, credit_by_terms, shipped_head
from ml.short_answers.learner import Estimate, Learner
from ml.short_answers.meanings import WithCommonWords
from ml.short_answers.outlines import clash_with
from ml.short_answers.second_stage import (
    AnswerReadings,
    blend_signs,
    is_notes,
    read_beside_references,
    typical_answer,
)
from ml.short_answers.twins import kinds_of, twins_of
from ml.text.languages import detect_language
from ml.text.words import fold

_WORDING_SHARE = 0.5
_WORDING_DIMENSIONS = 256


class ShortAnswerModel:
    """Predicts the credit of each answer, and improves with every mark that it is given.

    Given the `vectors()` and `priors()` of an earlier model of the same answers, it loads no
    language model. Answers that differ only in case, spacing or a closing full stop count as one.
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
        space_state: SpaceState | None = None,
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
        self._chosen_encoder = encoder
        self._head = head
        self.blend = shipped_calibration().blend
        """The weights of `blend_signs`. Only fitting them changes this."""
        self._vectors, self._space_state = vectors, space_state
        self._priors = None if priors is None else np.asarray(priors, np.float64)
        self._scores: dict[int, float] = {}
        self._estimate: Estimate | None = None

        # Everything is worked out once per distinct answer, then spread back over its twins.
        self._twin_of = twins_of(self.answers, self.language)
        self._distinct = np.unique(self._twin_of, return_index=True)[1]
        self._texts = [self.answers[row] for row in self._distinct]
        self._blank = np.array([not fold(text) for text in self._texts], bool)
        self._written = [self._texts[row] for row in np.flatnonzero(~self._blank)]
        self._reads = second_stage and matching != TERMS and bool(self._written)

    def vectors(self) -> Vectors:
        """A unit row per answer; cosine is their similarity."""
        if self._vectors is None:
            first_stage = self._space.encode(self._texts)[self._twin_of]
            self._vectors = with_findings(first_stage, self.findings())
        return self._vectors

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Other texts as unit rows of shape (texts, width) that compare with `vectors()`."""
        if not self._reads:
            return self._space.encode(texts)
        return with_findings(self._space.encode(texts), self._findings_in(self._read(texts)))

    def space_state(self) -> SpaceState:
        """What was fitted on the class. A model that is given it encodes as this one does."""
        if self._space_state is None:
            texts, language = self._texts, self.language
            state = fit_class_space(
                self.matching,
                texts,
                language,
                wording_share=_WORDING_SHARE,
                dimensions=_WORDING_DIMENSIONS,
            )
            if self.matching == BOTH:
                state |= WithCommonWords.fit(self._encoder, texts, language)
            self._space_state = state
        return self._space_state

    def findings(self) -> Vectors:
        """The columns that the second stage adds to each answer's vector."""
        if not self._reads:
            return np.zeros((len(self.answers), 0), np.float32)
        written = self._findings_in(self._readings)
        findings = np.zeros((len(self._texts), written.shape[1]), np.float32)
        findings[~self._blank] = written
        return findings[self._twin_of]

    def priors(self) -> Scores:
        """Each answer's expected credit before any mark: 0.5 without a reference, 0 if blank."""
        if self._priors is None:
            priors = np.where(self._blank, 0, 0.5)
            if self.references and self._written:
                credit = self._second_credit() if self._reads else self._first_credit
                priors[~self._blank] = self._guarded(credit).max(axis=1)
            self._priors = priors[self._twin_of]
        return self._priors

    def blend_signs(self) -> Signs:
        """What `priors` weighs for each written answer's best reference, to fit the weights on."""
        signs = self._signs()
        places = (np.cumsum(~self._blank) - 1)[self._twin_of[~self._blank[self._twin_of]]]
        return {name: one[places, self._readings.best[places]] for name, one in signs.items()}

    def groups(self) -> list[int]:
        """A group number per answer. Marks do not change it."""
        return [int(group) for group in self.grouping.groups]

    @cached_property
    def grouping(self) -> Grouping:
        """The groups, and the finer divisions inside them."""
        vectors = self.vectors()
        return group_answers(
            self.answers, vectors, self.priors(), self.language, self.fineness, verdicts_in(vectors)
        )

    @cached_property
    def learner(self) -> Learner:
        kinds = kinds_of(self._texts, self.language)[self._twin_of]
        return Learner(self.vectors(), self.priors(), self._twin_of, kinds, self.answers)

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

    def marks(self) -> list[float]:
        """The likeliest score of each answer: 0, 1 or one that was recorded."""
        return [float(mark) for mark in self._current_estimate().mark]

    def chance(self) -> list[float]:
        """Per answer, that its likeliest score is exactly the instructor's."""
        return [float(chance) for chance in self._current_estimate().chance]

    def confidence(self) -> list[float]:
        """From 0 for a toss-up to 1. From 0.8, an answer's likeliest score is fit to accept."""
        return [float(confidence) for confidence in self._current_estimate().confidence]

    def next_to_read(self) -> int | None:
        """The most doubtful ungraded answer, or None when all are graded."""
        return next(self.learner.reading_order(self._current_estimate()), None)

    @cached_property
    def _encoder(self) -> Encoder:
        return CachingEncoder(self._chosen_encoder or load_encoder())

    @cached_property
    def _space(self) -> Space:
        state = self.space_state()
        space = class_space(self.matching, lambda: self._encoder, self.language, state)
        if self.matching != BOTH:
            return space
        return WithCommonWords(space, self._encoder, self.language, state)

    @cached_property
    def _first_credit(self) -> Scores:
        """A row per written answer and a column per reference."""
        question, answers, language = self.question, self._written, self.language
        if self.matching == TERMS:
            credit = [credit_by_terms(question, one, answers, language) for one in self.references]
        else:
            head, encoder = self._head or shipped_head(), self._encoder
            credit = [
                head.credit(question, one, answers, encoder, language) for one in self.references
            ]
        return np.column_stack(credit)

    def _second_credit(self) -> Scores:
        """As `_first_credit`, with none for a reference that the answer was not read beside."""
        first, readings = self._first_credit, self._readings
        if self._head is None or isinstance(self._head, Head):
            read = weighed(self._signs(), self.blend)
        else:
            # Whoever chose a paper's model wants its predictions, and the blend does not fit them.
            read = np.take_along_axis(first, readings.references, axis=1)
        # The model errs too, so a contradiction sends an answer to a person and not to zero.
        # An answer may deny one point of long notes, and still earn most of the marks.
        is_whole = ~np.array([is_notes(one) for one in self.references])[readings.references]
        is_opposed = readings.verdicts == OPPOSED
        read = np.where(is_opposed & is_whole, np.minimum(read, DOUBTFUL), read)
        credit = np.zeros_like(first)
        np.put_along_axis(credit, readings.references, read, axis=1)
        return credit

    def _signs(self) -> Signs:
        clashes = [clash_with(one, self._written, self.language) for one in self.references]
        first = self._first_credit
        return blend_signs(first, np.column_stack(clashes), self._readings, self.references)

    def _guarded(self, credit: Scores) -> Scores:
        each = zip(credit.T, self.references, strict=True)
        return np.column_stack(
            [guarded(some, self.question, one, self._written, self.language) for some, one in each]
        )

    @cached_property
    def _readings(self) -> AnswerReadings:
        return self._read(self._written)

    def _read(self, texts: Sequence[str]) -> AnswerReadings:
        claims = self.references or [typical_answer(self._written, self._encoder)]
        cross_encoder = self._chosen_cross_encoder or load_cross_encoder()
        return read_beside_references(
            self.question, texts, claims, self.language, self._encoder, cross_encoder
        )

    @staticmethod
    def _findings_in(readings: AnswerReadings) -> Vectors:
        best = np.arange(len(readings.references)), readings.best
        return findings_of(readings.forward[best], readings.verdicts[best])

    def _current_estimate(self) -> Estimate:
        if self._estimate is None:
            self._estimate = self.learner.estimate(self._scores)
        return self._estimate
