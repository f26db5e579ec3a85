"""Predictions after the latest decisions, from stored numbers. No language model is loaded here."""

import json
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import BooleanField, ExpressionWrapper, Min, Q, TextField
from django.db.models.functions import Cast

from essaygrade.analysis.cache import StageCache
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.second_stage.items import item_findings
from essaygrade.analysis.stored import StoredAnswers, short_answers_of
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.scope import is_in_scope
from essaygrade.grading.decisions.totals import item_points
from essaygrade.grading.learning.cache import RevisionCache
from essaygrade.grading.models import Edit, How, RubricItem
from ml.short_answers.findings import with_findings
from ml.short_answers.learner import CONFIDENT, Learner
from ml.short_answers.rubric.learner import RubricEstimate
from ml.short_answers.rubric.model import ItemPrediction, item_prediction
from ml.short_answers.rubric.scoring import ItemMark, Scoring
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

    @property
    def verdict(self) -> str:
        if self.is_mixed or self.chance < _LIKELY:
            return "unsure"
        return "correct" if self.points == self.most else "partly" if self.points else "incorrect"


class _ShownMark(NamedTuple):
    points: Decimal
    items: tuple[int, ...]
    unseen: tuple[int, ...]
    """Items that were made after it."""


@dataclass(frozen=True)
class _Decisions:
    items: list[RubricItem]
    marks: dict[int, _ShownMark]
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
        *,
        is_provisional: bool,
    ) -> None:
        self._stored, self._most, self._items, self._rubric = stored, most, items, rubric
        self.rubric_items = list(items)
        self.estimate, self.credit = rubric.marks, rubric.marks.credit
        self._is_taught = bool((stored.kinds[self.estimate.marked] != BLANK).any())
        has_priors = analysis.has_reference and not analysis.predictor_abstained
        has_wordings = rubric.by_rubric and any(items.values())
        self._row_of = stored.row_of if has_priors or has_wordings or self._is_taught else {}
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
        flags = self._rubric.given[self._stored.row_of[answer_id]]
        return tuple(item for item, is_given in zip(self._items, flags, strict=True) if is_given)

    def of_items(self, answer_id: int) -> list[tuple[RubricItem, ItemPrediction]]:
        """Each rubric item's prediction for an answer.

        Leaves out an item that neither its wording nor any mark says anything about yet.
        """
        row = self._stored.row_of.get(answer_id)
        if row is None or not self._items or self._stored.kinds[row] == BLANK:
            return []
        chances, text = self._rubric.items.chance[row].tolist(), self._stored.texts[row]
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
        self.learner = Learner(vectors, stored.priors, stored.twins, stored.kinds, stored.texts)
        self._analysis = analysis
        self._decisions: RevisionCache[_Decisions] = RevisionCache()
        self._findings: dict[str, ItemFindings] = {}
        self._last: tuple[object, Predictions] | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.stored)

    def predictions(self, question: Question) -> Predictions:
        decided = self._decisions.get(question.pk, lambda: self._read(question))
        findings, scoring = self._findings_of(decided.items), _scoring(question, decided.items)
        shown = [(one.pk, one.name, one.comment, one.name in findings) for one in decided.items]
        state = scoring, shown, decided.marks, self._analysis.is_provisional(question)
        with self._lock:
            if self._last is None or self._last[0] != state:
                items = {item: findings.get(item.name) for item in decided.items}
                self._last = state, self._learn(question, scoring, items, decided.marks)
            return self._last[1]

    def _learn(
        self,
        question: Question,
        scoring: Scoring,
        items: dict[RubricItem, ItemFindings | None],
        marks: dict[int, _ShownMark],
    ) -> Predictions:
        place, most = {item.pk: number for number, item in enumerate(items)}, question.max_points
        as_learnt = {
            given: ItemMark(
                min(1.0, max(0.0, float(given.points / most))),
                frozenset(place[pk] for pk in given.items if pk in place),
                frozenset(place[pk] for pk in given.unseen),
            )
            for given in set(marks.values())
        }
        rubric = RubricEstimate(
            self.learner,
            self.stored.kinds,
            scoring,
            [found.chance if found else None for found in items.values()],
            {row: as_learnt[given] for row, given in marks.items()},
            is_read=not self._analysis.has_second_stage
            or all(found for item, found in items.items() if item.points),
        )
        is_provisional = self._analysis.is_provisional(question)
        return Predictions(
            self._analysis, self.stored, most, items, rubric, is_provisional=is_provisional
        )

    def _findings_of(self, items: list[RubricItem]) -> dict[str, ItemFindings]:
        known = {one.name: found for one in items if (found := self._findings.get(one.name))}
        missing = {item.name for item in items} - known.keys()
        if missing and self._analysis.has_second_stage:
            known |= item_findings(self._analysis, self.stored, missing)
        self._findings = known
        return known

    def _read(self, question: Question) -> _Decisions:
        items = list(live_items(question))
        edits = Edit.objects.filter(
            action__question=question,
            model=RubricItem._meta.label,
            row_id__in=[i.pk for i in items],
        )
        made_in = dict(edits.order_by().values_list("row_id").annotate(Min("action")))
        newest = max(made_in.values(), default=0)

        # A class has few different marks, so they are read as text and each is parsed once.
        @cache
        def parsed(points: str, used: str, is_outright: bool, action: int) -> _ShownMark:
            unseen = tuple(pk for pk, made in made_in.items() if made > action)
            ticked = [item for item in items if item.pk in json.loads(used)]
            # A comment on full marks does not say that the answer lacks the items that earn them.
            if is_outright and item_points(question, ticked) != Decimal(points):
                ticked = []
            return _ShownMark(Decimal(points), tuple(item.pk for item in ticked), unseen)

        marks = standing_marks().filter(answer__question=question, was_shown=True).order_by()
        # A prediction that was let stand would only confirm itself.
        marks = marks.exclude(how=How.PREDICTED)
        as_text = (Cast(name, TextField()) for name in ("points", "items"))
        outright = ExpressionWrapper(Q(is_full=True) | ~Q(base=None), BooleanField())
        rows = marks.values_list("answer", "decided_in", outright, *as_text)
        row_of = self.stored.row_of
        return _Decisions(
            items,
            {
                row_of[pk]: parsed(points, used, is_outright, min(action or newest, newest))
                for pk, action, is_outright, points, used in rows
                if pk in row_of
            },
        )


_learner_of = StageCache(_AnswerLearner)


def predictions(question: Question, analysis: Analysis) -> Predictions:
    return _learner_of(analysis).predictions(question)


def reading_order(question: Question, analysis: Analysis) -> Iterator[int]:
    """Answers that have taught nothing yet, the most useful first, one for each set of twins."""
    model = _learner_of(analysis)
    rows = model.learner.reading_order(model.predictions(question).estimate)
    return (int(model.stored.answer_ids[row]) for row in rows)


def nearest_marked(
    question: Question, analysis: Analysis, answer_id: int, count: int = 3
) -> list[tuple[int, float]]:
    """The distinct marked answers in the scope that are most like it, with the likeness."""
    model = _learner_of(analysis)
    if (row := model.stored.row_of.get(answer_id)) is None:
        return []
    estimate = model.predictions(question).estimate
    marked = model.stored.answer_ids[estimate.marked].tolist()
    can_show = np.array([is_in_scope(question, pk) for pk in marked], bool)
    estimate = replace(estimate, marked=estimate.marked[can_show])
    nearest = model.learner.nearest_marked(estimate, row, count)
    return [(int(model.stored.answer_ids[other]), likeness) for other, likeness in nearest]


def _scoring(question: Question, items: list[RubricItem]) -> Scoring:
    """As `totals.item_points` sums."""
    most = float(question.max_points)
    return Scoring(
        tuple(float(item.points) for item in items),
        most,
        start=most if question.starts_from_full else 0,
        floor=float(question.floor),
        cap=None if question.cap is None else float(question.cap),
    )
