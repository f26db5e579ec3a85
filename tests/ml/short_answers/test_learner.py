"""Learning from marks, on made-up vectors whose marks are known."""

import numpy as np
import pytest

from ml import ShortAnswerModel
from ml.encoders import unit_rows
from ml.short_answers.learner import CONFIDENT
from ml.short_answers.regression import Likeness, Regression


def blobs(count, worths, seed=0):
    """A model of answers in tight clusters, and each one's score."""
    random = np.random.default_rng(seed)
    cluster = np.arange(count) % len(worths)
    vectors = unit_rows(np.eye(32)[cluster] + 0.04 * random.standard_normal((count, 32)))
    scores = np.array(worths, float)[cluster]
    texts = ["".join(random.choice(list("bcdfg"), 12)) for _ in range(count)]
    priors = 0.15 + 0.7 * scores
    return ShortAnswerModel("", ["So."], texts, vectors=vectors, priors=priors), scores


def fit_to_accept(model, marked):
    return np.array(model.confidence())[marked:] >= CONFIDENT


def test_nothing_is_fit_to_accept_before_any_mark():
    vectors, priors = np.eye(2, dtype=np.float32), [0.98, 0.001]
    model = ShortAnswerModel("", ["So."], ["right", "wrong"], vectors=vectors, priors=priors)
    assert model.marks() == [1, 0] and not fit_to_accept(model, 0).any()


@pytest.mark.parametrize("count", [120, 900])
def test_part_marks_are_learnt_as_levels_and_never_between_them(count):
    model, scores = blobs(count, [0, 0.25, 0.5, 1])
    for row in range(80):
        model.record(row, scores[row])
    assert model.marks() == scores.tolist()
    assert fit_to_accept(model, 80).mean() > 0.9


def test_a_question_on_which_it_has_been_wrong_needs_more_reading():
    (steady, scores), (erratic, _) = blobs(90, [0, 1, 1]), blobs(90, [0, 1, 1])
    for row in range(30):
        steady.record(row, scores[row])
        # Only the third cluster's marks go against the prediction.
        erratic.record(row, row % 2 if row % 3 == 2 else scores[row])
    assert fit_to_accept(steady, 30).all() and not fit_to_accept(erratic, 30)[2::3].any()
    assert (np.array(erratic.chance()) < steady.chance())[30:].all()


def test_the_order_of_the_marks_makes_no_difference():
    (first, scores), (second, _) = blobs(40, [0, 0.5, 1]), blobs(40, [0, 0.5, 1])
    for model, rows in ((first, range(12)), (second, reversed(range(13)))):
        for row in rows:
            model.record(row, scores[row])
    second.forget(12)
    assert first.chance() == second.chance()


def test_a_marked_answer_is_tested_on_the_prediction_made_without_it():
    random = np.random.default_rng(0)
    likeness = Likeness(unit_rows(random.standard_normal((30, 8))), random.integers(3, size=30))
    priors, marked, targets = random.random(30), np.arange(10), random.random((10, 2))
    together = Regression(likeness, marked).fit(priors, targets)
    for row in marked:
        others = Regression(likeness, marked[marked != row]).fit(priors, targets[marked != row])
        assert together[row] == pytest.approx(others[row], abs=1e-4)


@pytest.mark.parametrize("odd", ["It boils at 10 degrees", "It never boils", "It boils. " * 200])
def test_no_number_of_marks_vouches_for_another_number_a_denial_or_an_unread_end(odd):
    texts = [*(f"It boils{'!' * count}" for count in range(41)), odd]
    vectors, priors = np.ones((len(texts), 1), np.float32), [0.9] * len(texts)
    model = ShortAnswerModel("", ["So."], texts, vectors=vectors, priors=priors)
    for row in range(40):
        model.record(row, 1)
    assert fit_to_accept(model, 40).tolist() == [True, False]
