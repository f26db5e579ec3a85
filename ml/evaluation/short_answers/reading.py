"""An instructor who reads part of each class and accepts the predictions for the rest."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ml.datasets.questions import GradedQuestion
from ml.encoders.base import Scores
from ml.short_answers.learner import CONFIDENT
from ml.short_answers.model import ShortAnswerModel

SHARES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_CALIBRATION_BINS = 10


class Model(Protocol):
    def record(self, index: int, score: float) -> None: ...
    def predict(self) -> list[float]: ...
    def next_to_read(self) -> int | None: ...
    def groups(self) -> list[int]: ...


ModelMaker = Callable[[GradedQuestion], Model]


@dataclass(frozen=True)
class Stage:
    """The results once a share is read, all classes pooled.

    To agree is to be on the teacher's side of half marks.
    """

    share: float
    """Of each class, rounded down to whole answers."""
    agreement: float
    """Over the whole class, where an answer that was read agrees."""
    unread_accuracy: float
    unread_mse: float
    calibration_error: float
    """The mean gap between the unread answers' credit and scores, by tenths of credit."""


@dataclass(frozen=True)
class Groups:
    size: float
    purity: float
    """The share of answers that have their group's commoner label."""


@dataclass(frozen=True)
class Finishing:
    """The results of reading each class in the model's order until the rest is fit to accept."""

    answers: int
    never_read: int
    right: int
    """How many of those have exactly the teacher's mark."""
    expected_right: float
    """The sum of the chances that the model gave them."""


def finish_classes(
    classes: Iterable[GradedQuestion], make_model: Callable[[GradedQuestion], ShortAnswerModel]
) -> Finishing:
    answers, unread = 0, []
    for question in classes:
        model, left = make_model(question), set(range(len(question.answers)))
        while (row := model.next_to_read()) is not None and model.confidence()[row] < CONFIDENT:
            model.record(row, question.scores[row])
            left.remove(row)
        marks, chances = model.marks(), model.chance()
        answers += len(question.answers)
        unread += [(marks[row] == question.scores[row], chances[row]) for row in left]
    right, expected = np.reshape(unread, (-1, 2)).sum(axis=0)
    return Finishing(answers, len(unread), int(right), float(expected))


def read_classes(
    classes: Iterable[GradedQuestion],
    make_model: ModelMaker,
    shares: Sequence[float] = SHARES,
    seed: int | None = None,
) -> list[Stage]:
    """A `Stage` per share read, in the model's order or, with a `seed`, in a random one.

    Shares ascend and are under 1.
    """
    chance = None if seed is None else np.random.default_rng(seed)
    unread: list[list[Scores]] = [[] for _ in shares]
    total = 0
    for question in classes:
        count, model = len(question.answers), make_model(question)
        order = (
            iter(model.next_to_read, None) if chance is None else iter(chance.permutation(count))
        )
        is_read = np.zeros(count, bool)
        total += count
        for left, share in zip(unread, shares, strict=True):
            while is_read.sum() < int(share * count + 1e-9):
                row = int(next(order))
                model.record(row, question.scores[row])
                is_read[row] = True
            left.append(np.column_stack([model.predict(), question.scores])[~is_read])
    return [
        _stage(share, np.vstack(left), total) for share, left in zip(shares, unread, strict=True)
    ]


def measure_groups(classes: Iterable[GradedQuestion], make_model: ModelMaker) -> Groups:
    answers = groups = with_majority = 0
    for question in classes:
        found = make_model(question).groups()
        tally = Counter(zip(found, question.correct, strict=True))
        answers, groups = answers + len(found), groups + len(set(found))
        with_majority += sum(max(tally[one, True], tally[one, False]) for one in set(found))
    return Groups(answers / groups, with_majority / answers)


def lopsided_classes(classes: Sequence[GradedQuestion]) -> dict[str, list[GradedQuestion]]:
    """Classes on which a model that grades on a curve fails. A kind that has none is left out."""

    def having(is_kept: Callable[[float], bool]) -> list[GradedQuestion]:
        rows = ([row for row, score in enumerate(q.scores) if is_kept(score)] for q in classes)
        return [q.subset(kept) for q, kept in zip(classes, rows, strict=True) if kept]

    kinds = {
        "all correct": having(lambda score: score > 0.5),
        "all wrong": having(lambda score: score <= 0.5),
        "one answer": [q.subset([row]) for q in classes for row in range(0, len(q.answers), 10)],
    }
    return {name: found for name, found in kinds.items() if found}


def _stage(share: float, unread: Scores, total: int) -> Stage:
    credit, scores = unread.T
    wrong = int(((credit > 0.5) != (scores > 0.5)).sum())
    bins = np.minimum(credit * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return Stage(
        share,
        agreement=1 - wrong / total,
        unread_accuracy=1 - wrong / len(unread),
        unread_mse=float(np.mean((credit - scores) ** 2)),
        calibration_error=float(np.abs(np.bincount(bins, credit - scores)).sum() / len(unread)),
    )
