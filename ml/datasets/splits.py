"""The short-answer paper's split of one file's answers."""

import random
from typing import NamedTuple

from ml.datasets.errors import DatasetError
from ml.datasets.questions import Questions

_PARTS = 10

_Answers = set[tuple[str, int]]


class Tenths(NamedTuple):
    train: Questions
    dev: Questions
    test: Questions


def split_by_answer(questions: Questions, seed: int = 0) -> Tenths:
    """80%, 10% and 10% of the answers at random. A part lacks a question with no answer in it."""
    dev, test, rest = _two_tenths(questions, seed)
    return Tenths(_only(questions, rest), _only(questions, dev), _only(questions, test))


def set_dev_aside(questions: Questions, seed: int = 0) -> tuple[Questions, Questions]:
    """90% and 10%, for training a model that will not be tested on these answers."""
    dev, test, rest = _two_tenths(questions, seed)
    return _only(questions, rest | test), _only(questions, dev)


def _two_tenths(questions: Questions, seed: int) -> tuple[_Answers, _Answers, _Answers]:
    answers = [(key, row) for key, one in questions.items() for row in range(len(one.answers))]
    tenth = len(answers) // _PARTS
    if not tenth:
        raise DatasetError(f"Setting a tenth aside needs {_PARTS} answers, not {len(answers)}.")
    random.Random(seed).shuffle(answers)
    return set(answers[:tenth]), set(answers[tenth : 2 * tenth]), set(answers[2 * tenth :])


def _only(questions: Questions, chosen: _Answers) -> Questions:
    parts = {
        key: one.subset(row for row in range(len(one.answers)) if (key, row) in chosen)
        for key, one in questions.items()
    }
    return {key: part for key, part in parts.items() if part.answers}
