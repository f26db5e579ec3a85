import numpy as np

from essaygrade.grading.learning.two_years import Rows, TwoYears
from ml.encoders import unit_rows
from ml.short_answers.learner import SURE_ENOUGH
from ml.short_answers.rubric.scoring import ItemMark

SIZE = 10


def test_earlier_marks_are_trusted_less_as_they_are_overruled():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(SIZE, 8)).astype(np.float32))
    rows = Rows(vectors, np.full(SIZE, 0.5), np.arange(SIZE), np.zeros(SIZE, int), ["A."] * SIZE)
    # The last was a prediction that someone looked over.
    years = TwoYears(rows, rows, [True] * (SIZE - 1) + [False])

    def after(overruled):
        own = dict.fromkeys(range(overruled), ItemMark(0))
        examples, repeats = years.lessons(own, [ItemMark(1)] * SIZE)
        return len(examples), len(repeats.marks), repeats.chance >= SURE_ENOUGH

    assert list(map(after, range(4))) == [(9, 10, True), (8, 9, True), (7, 8, False), (0, 7, False)]
