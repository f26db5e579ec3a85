from types import SimpleNamespace

import pytest

from ml.datasets.questions import GradedQuestion
from ml.evaluation.short_answers.reading import (
    Finishing,
    finish_classes,
    lopsided_classes,
    measure_groups,
    read_classes,
)

CLASS = GradedQuestion("Why?", ["So."], list("abcd"), [True, True, False, False])


class Stubborn:
    """Learns nothing, and is wrong about the second and the third answer."""

    def __init__(self, question):
        self.marks = {}

    def record(self, index, score):
        self.marks[index] = score

    def predict(self):
        return [0.95, 0.25, 0.75, 0.25]

    def next_to_read(self):
        return next(row for row in (2, 0, 1, 3) if row not in self.marks)

    def groups(self):
        return [7, 7, 7, 3]


def test_reading_counts_a_read_answer_as_agreed_and_rounds_the_share_down():
    none, one, two = read_classes([CLASS], Stubborn, [0.2, 0.49, 0.5])
    assert [(stage.agreement, stage.unread_accuracy) for stage in (none, one, two)] == [
        (0.5, 0.5),
        (0.75, pytest.approx(2 / 3)),
        (0.75, 0.5),
    ]
    assert none.unread_mse == pytest.approx((0.05**2 + 2 * 0.75**2 + 0.25**2) / 4)
    # The two answers at 0.25 share a tenth, where their errors partly cancel.
    assert none.calibration_error == pytest.approx((0.05 + 0.75 + 0.5) / 4)


def test_a_random_order_is_repeatable_and_depends_on_the_seed():
    def agreement(seed):
        return read_classes([CLASS] * 20, Stubborn, [0.25], seed)[0].agreement

    assert agreement(0) == agreement(0) < 0.75
    assert len({agreement(seed) for seed in range(5)}) > 1


def test_purity_is_the_share_that_has_its_groups_commoner_label():
    groups = measure_groups([CLASS, CLASS], Stubborn)
    assert (groups.size, groups.purity) == (2, 0.75)


def test_lopsided_classes_keep_one_label_or_one_answer():
    found = {kind: one.answers for kind, (one,) in lopsided_classes([CLASS]).items()}
    assert found == {"all correct": ["a", "b"], "all wrong": ["c", "d"], "one answer": ["a"]}
    assert "all wrong" not in lopsided_classes([CLASS.subset([0, 1])])


def test_finishing_reads_until_the_rest_is_fit_and_counts_only_the_rest():
    def sure_of_two(question):
        read = {}
        return SimpleNamespace(
            record=read.__setitem__,
            next_to_read=lambda: next(row for row in (2, 0, 3, 1) if row not in read),
            confidence=lambda: [0.5, 0.9, 0.2, 0.8 if len(read) > 1 else 0.79],
            marks=lambda: [1, 0, 0, 0],
            chance=lambda: [0.7, 0.75, 0.6, 1],
        )

    assert finish_classes([CLASS], sure_of_two) == Finishing(4, 2, 1, 1.75)
