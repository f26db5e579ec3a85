"""One question's short answers, marked by a rubric: which items each has, and what they sum to."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ml.encoders import CachingEncoder, Encoder, load_encoder
from ml.entailment import CrossEncoder, load_cross_encoder
from ml.short_answers.learner import Learner
from ml.short_answers.model import ShortAnswerModel
from ml.short_answers.rubric.learner import RubricEstimate
from ml.short_answers.rubric.scoring import ItemMark, Scoring
from ml.short_answers.rubric.wording import (
    CONTRADICTS,
    EARNS,
    ItemFindings,
    ItemReader,
    split_reference,
)

__all__ = ["ItemPrediction", "RubricModel", "item_prediction", "split_reference"]


class ItemPrediction(NamedTuple):
    chance: float
    """That the answer has the item."""
    sentence: str
    """The one that earns a likely item or contradicts an unlikely one. It is "" if none does."""

    @property
    def is_likely(self) -> bool:
        return self.chance > 0.5


def item_prediction(
    chance: float, text: str, findings: ItemFindings | None, row: int
) -> ItemPrediction:
    """An answer's chance of having an item, with the sentence that explains it.

    Where marks have overruled the wording, the sentence that it found explains nothing.
    """
    if findings is None or findings.stance[row] != (EARNS if chance > 0.5 else CONTRADICTS):
        return ItemPrediction(chance, "")
    return ItemPrediction(chance, text[findings.start[row] : findings.end[row]])


class RubricModel:
    """Predicts each answer's rubric items, and improves with every mark that it is given.

    `items` are points by wording: negative for a deduction, and 0 for pure feedback.
    """

    def __init__(
        self,
        question: str,
        references: Sequence[str],
        answers: Sequence[str],
        items: Mapping[str, float],
        max_points: float,
        *,
        starts_from_full: bool = False,
        encoder: Encoder | None = None,
        cross_encoder: CrossEncoder | None = None,
        language: str | None = None,
    ) -> None:
        if max_points <= 0:
            raise ValueError("max_points must be above zero")
        self._encoder = CachingEncoder(encoder or load_encoder())
        self._cross_encoder = cross_encoder or load_cross_encoder()
        self._model = ShortAnswerModel(
            question,
            references,
            answers,
            encoder=self._encoder,
            cross_encoder=self._cross_encoder,
            language=language,
        )
        self.items = list(items)
        start = max_points if starts_from_full else 0
        self._scoring = Scoring(tuple(map(float, items.values())), max_points, start)
        self._marks: dict[int, ItemMark] = {}
        self._estimate: RubricEstimate | None = None

    def record(self, index: int, items: Iterable[str] = (), *, points: float | None = None) -> None:
        """Learn one answer's mark: the sum of its items, or else these points."""
        places = frozenset(map(self.items.index, items))
        score = self._scoring.score_of(places) if points is None else points / self._scoring.most
        if not 0 <= score <= 1:
            raise ValueError(f"points lie between 0 and the maximum, not {points}")
        self._marks[self._row(index)], self._estimate = ItemMark(score, places), None

    def forget(self, index: int) -> None:
        self._marks.pop(self._row(index), None)
        self._estimate = None

    def predict_items(self, index: int) -> dict[str, ItemPrediction]:
        row = self._row(index)
        each = zip(self.items, self._current().items.chance[row], self._findings, strict=True)
        text = self._model.answers[row]
        return {name: item_prediction(float(one), text, found, row) for name, one, found in each}

    def predict(self) -> list[float]:
        """The likeliest points of each answer."""
        return [round(float(mark) * self._scoring.most, 6) for mark in self._current().marks.mark]

    def chance(self) -> list[float]:
        """Per answer, that those points are the instructor's, and for the predicted items."""
        return [float(chance) for chance in self._current().marks.chance]

    def confidence(self) -> list[float]:
        """From 0.8, a prediction is fit to accept."""
        return [float(confidence) for confidence in self._current().marks.confidence]

    def next_to_read(self) -> int | None:
        return next(self._learner.reading_order(self._current().marks), None)

    @cached_property
    def _learner(self) -> Learner:
        return self._model.learner

    @cached_property
    def _findings(self) -> list[ItemFindings]:
        model = self._model
        reader = ItemReader(
            model.question, model.answers, model.language, self._encoder, self._cross_encoder
        )
        return [reader.read(wording) for wording in self.items]

    def _row(self, index: int) -> int:
        return range(len(self._model.answers))[index]

    def _current(self) -> RubricEstimate:
        if self._estimate is None:
            kinds, wordings = self._model.grouping.kinds, [one.chance for one in self._findings]
            self._estimate = RubricEstimate(
                self._learner, kinds, self._scoring, wordings, dict(self._marks)
            )
        return self._estimate
