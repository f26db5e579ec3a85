"""The short-answer paper's split of one file's answers."""

import random
from collections.abc import Container
from typing import NamedTuple

from ml.evaluation.datasets import DatasetError, Questions

_PARTS = 10


class Tenths(NamedTuple):
    train: Questions
    dev: Questions
    test: Questions
    all_but_dev: Questions


def split_by_answer(questions: Questions, seed: int = 0) -> Tenths:
    """80%, 10% and 10% of the answers at random. A part lacks a question with no answer in it."""
    answers = [(key, row) for key, one in questions.items() for row in range(len(one.answers))]
    tenth = len(answers) // _PARTS
    if not tenth:
        raise DatasetError(f"Setting a tenth aside needs {_PARTS} answers, not {len(answers)}.")
    random.Random(seed).shuffle(answers)
    dev, test, train = (
        set(part) for part in (answers[:tenth], answers[tenth : 2 * tenth], answers[2 * tenth :])
    )
    return Tenths(*(_only(questions, part) for part in (train, dev, test, train | test)))


def _only(questions: Questions, chosen: Container[tuple[str, int]]) -> Questions:
    parts = {
        key: one.subset(row for row in range(len(one.answers)) if (key, row) in chosen)
        for key, one in questions.items()
    }
    return {key: part for key, part in parts.items() if part.answers}
