"""Predictions after the latest decisions, from stored vectors. No encoder is loaded here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from essaygrade.analysis.api import encoded
from essaygrade.analysis.memory import kept_by_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import StoredAnswers, sentences_of, short_answers_of
from essaygrade.answers.models import Question
from essaygrade.grading.arguments import Passage
from essaygrade.grading.essay_marks import standing_evidence
from essaygrade.grading.marks import standing_marks
from essaygrade.grading.models import Argument, Example
from ml.arguments import matching
from ml.encoders.base import Scores
from ml.short_answers.learner import BLANK, Estimate, Learner

_LIKELY = 0.4
_CONFIDENT = 0.85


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
        return self.confidence >= _CONFIDENT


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


def predictions(question: Question, analysis: Analysis) -> Predictions:
    """Empty while there is neither a reference answer nor a mark to learn from."""
    stored, estimate = short_answers_of(analysis), _estimate(question, analysis)
    has_basis = analysis.has_reference or any(stored.kinds[row] != BLANK for row in estimate.scores)
    return Predictions(stored, estimate, has_basis)


def confident_points(question: Question, analysis: Analysis) -> dict[int, Decimal]:
    stored = short_answers_of(analysis)
    return {
        answer_id: question.max_points if one.verdict == "correct" else Decimal(0)
        for answer_id, one in predictions(question, analysis).items()
        if one.is_confident
        and (one.credit > 0.9 or one.credit < 0.1)
        and stored.kinds[stored.row_of[answer_id]] != BLANK
    }


def reading_order(question: Question, analysis: Analysis) -> Iterator[int]:
    """Answers, the most useful to read first, and one for each set of twins."""
    answer_ids = short_answers_of(analysis).answer_ids
    rows = _learner(analysis).reading_order(_estimate(question, analysis))
    return (int(answer_ids[row]) for row in rows)


def nearest_marked(
    question: Question, analysis: Analysis, answer_id: int, count: int = 3
) -> list[tuple[int, float]]:
    """The distinct answers that a person marked and that are most like it, with the likeness."""
    stored = short_answers_of(analysis)
    if answer_id not in stored.row_of:
        return []
    estimate = _estimate(question, analysis)
    nearest = _learner(analysis).nearest_marked(estimate, stored.row_of[answer_id], count)
    return [(int(stored.answer_ids[row]), likeness) for row, likeness in nearest]


@kept_by_analysis(lambda learner: 2000)
def _learner(analysis: Analysis) -> Learner:
    stored = short_answers_of(analysis)
    return Learner(stored.vectors, stored.priors, stored.twins, stored.kinds)


def _estimate(question: Question, analysis: Analysis) -> Estimate:
    row_of = short_answers_of(analysis).row_of
    marks = standing_marks().filter(answer__question=question, was_shown=True)
    return _learner(analysis).estimate(
        {
            row_of[answer_id]: min(1.0, max(0.0, float(points / question.max_points)))
            for answer_id, points in marks.values_list("answer", "points")
            if answer_id in row_of
        }
    )


def sentence_scores(analysis: Analysis, arguments: Iterable[Argument]) -> dict[int, Scores]:
    """By argument, how likely each row of `sentences_of` is to make it; 0 or 1 once decided."""
    arguments = list(arguments)
    if not arguments:
        return {}
    stored = sentences_of(analysis)
    known, texts = _knowledge(analysis, arguments)
    vectors = encoded(analysis, texts.values())
    for key, text in texts.items():
        known[key].description = vectors.get(text)
    scores = matching.Matcher(stored.vectors).scores(known, whole_essays=False)
    return {int(key): values for key, values in scores.items()}


def awaits_encoding(analysis: Analysis, arguments: Iterable[Argument]) -> bool:
    """Whether the worker has yet to read an argument's words, so its suggestions will change."""
    texts = set(_knowledge(analysis, list(arguments))[1].values())
    return len(encoded(analysis, texts)) < len(texts)


def argument_scores(
    analysis: Analysis, arguments: Iterable[Argument]
) -> dict[int, dict[Passage, float]]:
    """`sentence_scores` by passage."""
    stored = sentences_of(analysis)
    places = np.column_stack([stored.answer_ids, stored.starts, stored.ends]).tolist()
    passages = [Passage(*place) for place in places]
    return {
        pk: dict(zip(passages, scores.tolist(), strict=True))
        for pk, scores in sentence_scores(analysis, arguments).items()
    }


def _knowledge(
    analysis: Analysis, arguments: list[Argument]
) -> tuple[dict[str, matching.Argument], dict[str, str]]:
    stored = sentences_of(analysis)
    known = {str(argument.pk): matching.Argument() for argument in arguments}
    fields = ("argument", "answer", "start", "end")
    examples = Example.objects.filter(argument__in=arguments, is_current=True)
    for pk, *passage in examples.values_list(*fields):
        known[str(pk)].examples.update(stored.rows_under(*passage))
    evidence = standing_evidence().filter(argument__in=arguments, is_accepted=False)
    for pk, *passage, present in evidence.order_by("present").values_list(*fields, "present"):
        known[str(pk)].decisions.update(dict.fromkeys(stored.rows_under(*passage), present))
    texts = {
        str(one.pk): one.description.strip() or one.name
        for one in arguments
        if one.description.strip() or not known[str(one.pk)].members()
    }
    return known, texts
