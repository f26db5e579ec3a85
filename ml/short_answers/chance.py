"""From the regression to each answer's likeliest mark, and the signs that it is the right one."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from ml.encoders.base import Scores
from ml.learning import logit
from ml.short_answers.calibration import Signs
from ml.short_answers.regression import Regression

# Marks typed to the hundredth would each be a level. Only the commonest can be predicted.
_MOST_LEVELS = 24
# More marks than this show in the other signs. Their number alone makes nothing surer.
_ENOUGH_MARKS = 30
# The mean square of a usual question's errors, and how many marks that guess is worth.
_USUAL_ERROR, _GUESS_WEIGHT = 0.12, 6


class Prediction(NamedTuple):
    """Predicted marks, a value per answer. A marked one has what the other marks say of it."""

    credit: Scores
    mark: Scores
    signs: Signs


def predict_marks(
    regression: Regression, near: csr_array, priors: Scores, scores: Scores
) -> Prediction:
    """Predict every answer's mark from `priors`, which has a value per answer.

    `near` and `scores` have a row for each of the regression's marked answers.
    """
    marked, size, levels = regression.marked, len(priors), _levels(scores)
    # Marks are ordered, so it learns for each level whether an answer reaches it.
    reaches = regression.fit(priors, (scores[:, None] >= levels[1:]).astype(float))
    credit = np.clip(reaches @ np.diff(levels), 0, 1)
    at_least = ndtr((reaches - 0.5) / _USUAL_ERROR**0.5)
    bounded = np.column_stack([np.ones(size), np.minimum.accumulate(at_least, 1), np.zeros(size)])
    each = -np.diff(bounded)
    mark, likelihood = levels[each.argmax(axis=1)], each.max(axis=1)

    def of_the_others(values: Scores) -> Scores:
        totals = np.full(size, float(values.sum()))
        totals[marked] -= values
        return totals

    others = of_the_others(np.ones(len(marked)))
    side = (mark == 1).astype(float) - (mark == 0)
    # Each mark tests what was predicted without it.
    errors = of_the_others((scores - credit[marked]) ** 2) + _GUESS_WEIGHT * _USUAL_ERROR
    error = errors / (others + _GUESS_WEIGHT) / _USUAL_ERROR
    sureness = np.maximum(2 * likelihood[marked] - 1, 0)
    surprises = of_the_others(sureness * (likelihood[marked] - (mark[marked] == scores)))
    missed = near.T @ (1.0 * (mark[marked] != scores))
    part_marks = of_the_others((scores % 1 > 0).astype(float))
    # Each is higher where the mark is likelier.
    signs: Signs = {
        "margin": logit(likelihood) / np.sqrt(error),
        "first_prediction": side * logit(priors),
        "marks": np.log1p(np.minimum(others, _ENOUGH_MARKS)),
        "few_part_marks": -(part_marks + 0.2) / (others + 2),
        "few_surprises": -surprises / (of_the_others(sureness) + 2),
        "few_errors_nearby": -missed / (near.sum(axis=0) + 0.1),
        "clear_question": np.full(size, ((2 * priors - 1) ** 2).sum() / max(1, size)),
    }
    return Prediction(credit, mark, signs)


def _levels(scores: Scores) -> Scores:
    found, uses = np.unique(scores, return_counts=True)
    return np.union1d([0.0, 1.0], found[np.argsort(-uses, kind="stable")[:_MOST_LEVELS]])
