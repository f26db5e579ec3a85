"""Predictions after the latest decisions, from stored vectors. No encoder is loaded here."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from essaygrade.analysis.memory import KeptByStage
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import StoredAnswers, short_answers_of
from essaygrade.answers.models import Question
from essaygrade.grading.marks import standing_marks
from essaygrade.grading.remembering import LastRead
from ml.short_answers.findings import with_findings
from ml.short_answers.learner import CONFIDENT, Estimate, Learner
from ml.short_answers.twins import BLANK

_LIKELY = 0.4


@dataclass(frozen=True)
class Prediction:
    credit: float
    confidence: float

    @property
    def verdict(self) -> str:
        if self.confidence < _LIKELY:
            return "unsure"
        if 0.3 < self.credit < 0.7:
            return "partly"
        return "correct" if self.credit > 0.5 else "incorrect"

    @property
    def is_confident(self) -> bool:
        """Sure enough to accept unread."""
        return self.confidence >= CONFIDENT


class Predictions(Mapping[int, Prediction]):
    """By answer. `credit` and `confidence` go by the rows of `short_answers_of`."""

    def __init__(self, stored: StoredAnswers, estimate: Estimate, has_basis: bool) -> None:
        self.credit, self.confidence = estimate.credit, estimate.confidence
        self._row_of = stored.row_of if has_basis else {}

    def __getitem__(self, answer_id: int) -> Prediction:
        row = self._row_of[answer_id]
        return Prediction(float(self.credit[row]), float(self.confidence[row]))

    def __iter__(self) -> Iterator[int]:
        return iter(self._row_of)

    def __len__(self) -> int:
        return len(self._row_of)


@dataclass(frozen=True)
class _Lesson:
    points: dict[int, Decimal]
    """By row, the marks that a person gave to an answer that they were shown."""
    max_points: Decimal
    estimate: Estimate


class _Class:
    """The model of one analysis, which learns again only when the marks have changed."""

    def __init__(self, analysis: Analysis) -> None:
        self.stored = stored = short_answers_of(analysis)
        vectors = stored.vectors
        if stored.findings is not None:
            vectors = with_findings(vectors, stored.findings)
        self.learner = Learner(vectors, stored.priors, stored.twins, stored.kinds)
        self._question_id = analysis.question_id
        self._points: LastRead[dict[int, Decimal]] = LastRead()
        self._lesson: _Lesson | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.stored)

    def lesson(self, question: Question) -> _Lesson:
        points, most = self._points.get(self._question_id, self._read), question.max_points
        with self._lock:
            last = self._lesson
            if last is None or (last.points, last.max_points) != (points, most):
                scores = {given: _score(given, most) for given in set(points.values())}
                marks = {row: scores[given] for row, given in points.items()}
                estimate = self.learner.estimate(marks)
                last = self._lesson = _Lesson(points, most, estimate)
        return last

    def _read(self) -> dict[int, Decimal]:
        marks = standing_marks().filter(answer__question=self._question_id, was_shown=True)
        row_of = self.stored.row_of
        return {
            row_of[answer_id]: points
            for answer_id, points in marks.order_by().values_list("answer", "points")
            if answer_id in row_of and points is not None
        }


_class_of = KeptByStage(_Class)


def predictions(question: Question, analysis: Analysis) -> Predictions:
    """Empty while there is neither a first prediction nor a mark to learn from."""
    model = _class_of(analysis)
    estimate = model.lesson(question).estimate
    is_taught = bool((model.stored.kinds[estimate.marked] != BLANK).any())
    has_priors = analysis.has_reference and not analysis.predictor_abstained
    return Predictions(model.stored, estimate, has_priors or is_taught)


def confident_points(question: Question, analysis: Analysis) -> dict[int, Decimal]:
    """For each written answer with a confident prediction, marked or not, the points to give.

    They are nothing, the maximum, or the points that a person gave to like answers.
    """
    model = _class_of(analysis)
    lesson, stored, most = model.lesson(question), model.stored, question.max_points
    points = {_score(given, most): given for given in set(lesson.points.values())}
    points |= {0.0: Decimal(0), 1.0: most}
    rows = np.flatnonzero((lesson.estimate.confidence >= CONFIDENT) & (stored.kinds != BLANK))
    awards = zip(stored.answer_ids[rows].tolist(), lesson.estimate.mark[rows].tolist(), strict=True)
    return {answer_id: points[score] for answer_id, score in awards}


def reading_order(question: Question, analysis: Analysis) -> Iterator[int]:
    """Answers that have taught nothing yet, the most useful first, one for each set of twins."""
    model = _class_of(analysis)
    rows = model.learner.reading_order(model.lesson(question).estimate)
    return (int(model.stored.answer_ids[row]) for row in rows)


def nearest_marked(
    question: Question, analysis: Analysis, answer_id: int, count: int = 3
) -> list[tuple[int, float]]:
    """The distinct answers that a person marked and that are most like it, with the likeness."""
    model = _class_of(analysis)
    if (row := model.stored.row_of.get(answer_id)) is None:
        return []
    nearest = model.learner.nearest_marked(model.lesson(question).estimate, row, count)
    return [(int(model.stored.answer_ids[other]), likeness) for other, likeness in nearest]


def _score(points: Decimal, most: Decimal) -> float:
    return min(1.0, max(0.0, float(points / most)))
