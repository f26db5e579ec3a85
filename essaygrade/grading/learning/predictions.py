"""Predictions after the latest decisions, from stored numbers. No language model is loaded here."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property

import numpy as np

from essaygrade.analysis.cache import StageCache
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.second_stage.items import item_findings
from essaygrade.analysis.stored import StoredAnswers, short_answers_of
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.rubric import listed_items
from essaygrade.grading.decisions.scope import is_in_scope
from essaygrade.grading.learning.cache import RevisionCache
from essaygrade.grading.learning.earlier_answers import EarlierClass, EarlierClassCache
from essaygrade.grading.learning.given_marks import (
    GivenMark,
    given_marks,
    scoring_of,
    teaching_marks,
)
from essaygrade.grading.learning.two_years import Repeats, Rows
from essaygrade.grading.models import RubricItem
from ml.short_answers.findings import with_findings
from ml.short_answers.learner import CONFIDENT, Learner
from ml.short_answers.rubric.learner import RubricEstimate
from ml.short_answers.rubric.model import ItemPrediction, item_prediction
from ml.short_answers.rubric.scoring import Scoring
from ml.short_answers.rubric.wording import ItemFindings
from ml.short_answers.twins import BLANK

_LIKELY = 0.7


@dataclass(frozen=True)
class Prediction:
    """The predicted mark of a short answer, or of several."""

    points: Decimal
    """The likeliest mark."""
    most: Decimal
    chance: float
    """That it is the mark which the instructor would give."""
    credit: float
    """The expected share of the maximum."""
    is_confident: bool = False
    """Sure enough to accept unread."""
    is_mixed: bool = False
    """For several answers: they are likely to get different marks."""
    earlier_title: str = ""
    """The earlier assessment in which the same wording got this mark, if that is its source."""

    @property
    def is_from_earlier(self) -> bool:
        return bool(self.earlier_title)

    @property
    def verdict(self) -> str:
        if self.is_mixed or self.chance < _LIKELY:
            return "unsure"
        return "correct" if self.points == self.most else "partly" if self.points else "incorrect"


@dataclass(frozen=True)
class _Decisions:
    items: list[RubricItem]
    marks: dict[int, GivenMark]
    """By row, those that a person gave to an answer that they were shown."""


class Predictions(Mapping[int, Prediction]):
    """A question's predictions, by answer. `credit` goes by the rows of `short_answers_of`.

    It is empty while there is neither a first prediction nor a mark to learn from.
    """

    def __init__(
        self,
        analysis: Analysis,
        stored: StoredAnswers,
        most: Decimal,
        items: dict[RubricItem, ItemFindings | None],
        rubric: RubricEstimate,
        repeats: Repeats,
        earlier_title: str,
        *,
        is_provisional: bool,
    ) -> None:
        self._stored, self._most, self._items, self._rubric = stored, most, items, rubric
        self.rubric_items = list(items)
        self._repeats, self._earlier_title = repeats, earlier_title
        # The rubric's estimate has further rows for an earlier question's answers.
        self.estimate = repeats.applied_to(rubric.marks, len(stored))
        self.credit = self.estimate.credit
        has_examples = len(rubric.marks.marked) > len(self.estimate.marked)
        self._is_taught = has_examples or bool((stored.kinds[self.estimate.marked] != BLANK).any())
        has_priors = analysis.has_reference and not analysis.predictor_abstained
        has_wordings = rubric.by_rubric and any(items.values())
        self._row_of = stored.row_of
        if not (has_priors or has_wordings or self._is_taught):
            self._row_of = {int(stored.answer_ids[row]): row for row in repeats.marks}
        self._is_confident = (self.estimate.confidence >= CONFIDENT) & (not is_provisional)
        self._points = cache(lambda score: round(Decimal(score) * most, 2))

    def __getitem__(self, answer_id: int) -> Prediction:
        row, estimate = self._row_of[answer_id], self.estimate
        return Prediction(
            self._points(float(estimate.mark[row])),
            self._most,
            float(estimate.chance[row]),
            float(estimate.credit[row]),
            bool(self._is_confident[row]),
            earlier_title=self._earlier_title if row in self._repeats.marks else "",
        )

    def __iter__(self) -> Iterator[int]:
        return iter(self._row_of)

    def __len__(self) -> int:
        return len(self._row_of)

    @cached_property
    def confident_points(self) -> dict[int, Decimal]:
        """The points to give each written answer, marked or not, with a confident prediction."""
        rows = np.flatnonzero(self._is_confident & (self._stored.kinds != BLANK))
        points = map(self._points, self.estimate.mark[rows].tolist())
        return dict(zip(self._stored.answer_ids[rows].tolist(), points, strict=True))

    def items_to_give(self, answer_id: int) -> tuple[RubricItem, ...]:
        """The items that add up to an answer's predicted points, or else none."""
        row = self._stored.row_of[answer_id]
        if repeated := self._repeats.marks.get(row):
            return tuple(self.rubric_items[place] for place in sorted(repeated.items))
        flags = self._rubric.given[row]
        return tuple(item for item, is_given in zip(self._items, flags, strict=True) if is_given)

    def of_items(self, answer_id: int) -> list[tuple[RubricItem, ItemPrediction]]:
        """Each rubric item's prediction for an answer.

        Leaves out an item that neither its wording nor any mark says anything about yet.
        """
        row = self._stored.row_of.get(answer_id)
        if row is None or not self._items or self._stored.kinds[row] == BLANK:
            return []
        chances, text = self._rubric.items.chance[row].tolist(), self._stored.texts[row]
        if (repeated := self._repeats.marks.get(row)) and repeated.items:
            sure = self._repeats.chance
            for place in set(range(len(chances))) - repeated.unseen:
                chances[place] = sure if place in repeated.items else 1 - sure
        return [
            (item, item_prediction(chance, text, findings, row))
            for (item, findings), chance in zip(self._items.items(), chances, strict=True)
            if findings or self._is_taught
        ]


class _AnswerLearner:
    """The model of one analysis, which learns again only when something has changed."""

    def __init__(self, analysis: Analysis) -> None:
        self.stored = stored = short_answers_of(analysis)
        vectors = stored.vectors
        if stored.findings is not None:
            vectors = with_findings(vectors, stored.findings)
        rows = Rows(vectors, stored.priors, stored.twins, stored.kinds, stored.texts)
        self.learner = Learner(*rows)
        self._earlier = EarlierClassCache(analysis, stored, rows)
        self._analysis = analysis
        self._decisions: RevisionCache[_Decisions] = RevisionCache()
        self._findings: dict[str, ItemFindings] = {}
        self._last: tuple[object, Predictions] | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.stored)

    def predictions(self, question: Question) -> Predictions:
        decided = self._decisions.get(question, lambda: self._read(question))
        findings, scoring = self._findings_of(decided.items), scoring_of(question, decided.items)
        shown = [(one.pk, one.name, one.comment, one.name in findings) for one in decided.items]
        with self._lock:
            earlier = self._earlier.current(question)
            is_provisional = self._analysis.is_provisional(question)
            state = scoring, shown, decided.marks, is_provisional, earlier, question.text
            if self._last is None or self._last[0] != state:
                items = {item: findings.get(item.name) for item in decided.items}
                self._last = state, self._learn(question, scoring, items, decided.marks, earlier)
            return self._last[1]

    def _learn(
        self,
        question: Question,
        scoring: Scoring,
        items: dict[RubricItem, ItemFindings | None],
        given: dict[int, GivenMark],
        earlier: EarlierClass | None,
    ) -> Predictions:
        place, most = {item.pk: number for number, item in enumerate(items)}, question.max_points
        as_learnt = {one: one.as_learnt(most, place) for one in set(given.values())}
        marks = {row: as_learnt[one] for row, one in given.items()}
        learner, kinds, repeats = self.learner, self.stored.kinds, Repeats({}, 0)
        wordings = [found.chance if found else None for found in items.values()]
        if earlier:
            examples, repeats = earlier.lessons(question, list(items), marks)
            if examples:
                learner, kinds, marks = earlier.years.learner, earlier.years.kinds, marks | examples
                wordings = earlier.with_wordings(list(items), wordings)
        is_read = not self._analysis.has_second_stage or all(
            found for item, found in items.items() if item.points
        )
        return Predictions(
            self._analysis,
            self.stored,
            most,
            items,
            RubricEstimate(learner, kinds, scoring, wordings, marks, is_read=is_read),
            repeats,
            earlier.title if earlier else "",
            is_provisional=self._analysis.is_provisional(question),
        )

    def _findings_of(self, items: list[RubricItem]) -> dict[str, ItemFindings]:
        known = {one.name: found for one in items if (found := self._findings.get(one.name))}
        missing = {item.name for item in items} - known.keys()
        if missing and self._analysis.has_second_stage:
            known |= item_findings(self._analysis, self.stored, missing)
        self._findings = known
        return known

    def _read(self, question: Question) -> _Decisions:
        items = listed_items(question)
        marks, row_of = given_marks(question, items, teaching_marks()), self.stored.row_of
        return _Decisions(items, {row_of[pk]: mark for pk, mark in marks.items() if pk in row_of})


_learner_of = StageCache(_AnswerLearner)


def predictions(question: Question, analysis: Analysis) -> Predictions:
    return _learner_of(analysis).predictions(question)


def reading_order(analysis: Analysis, predicted: Predictions) -> Iterator[int]:
    """Answers that have taught nothing yet, the most useful first, one for each set of twins."""
    model = _learner_of(analysis)
    rows = model.learner.reading_order(predicted.estimate)
    return (int(model.stored.answer_ids[row]) for row in rows)


def nearest_marked(
    question: Question, analysis: Analysis, predicted: Predictions, answer_id: int, count: int = 3
) -> list[tuple[int, float]]:
    """The distinct marked answers in the scope that are most like it, with the likeness."""
    model = _learner_of(analysis)
    if (row := model.stored.row_of.get(answer_id)) is None:
        return []
    estimate = predicted.estimate
    marked = model.stored.answer_ids[estimate.marked].tolist()
    can_show = np.array([is_in_scope(question, pk) for pk in marked], bool)
    estimate = replace(estimate, marked=estimate.marked[can_show])
    nearest = model.learner.nearest_marked(estimate, row, count)
    return [(int(model.stored.answer_ids[other]), likeness) for other, likeness in nearest]
