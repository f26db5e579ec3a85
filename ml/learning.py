"""The step that turns a few decisions into predictions for a whole class. NumPy only."""

import numpy as np

from ml.encoders.base import Scores

_MAX_STEPS = 30


def sigmoid(logits: Scores) -> Scores:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logit(probabilities: Scores) -> Scores:
    clipped = np.clip(probabilities, 0.005, 0.995)
    return np.log(clipped / (1 - clipped))


def learn(priors: Scores, kernel: Scores, decided: list[int], targets: Scores) -> Scores:
    """Move prior logits towards the decisions by kernel logistic regression.

    `kernel` has a row per item and a column per decision, `decided` gives each decision's row,
    and `targets` may lie anywhere in 0..1. Returns a probability per item.
    """
    among_decided = kernel[decided]
    offsets = priors[decided]
    # Newton's method can overshoot from a confident wrong prior, so it starts from even odds.
    shifts = -offsets
    for _ in range(_MAX_STEPS):
        fitted = sigmoid(offsets + shifts)
        curvature = fitted * (1 - fitted)
        system = np.eye(len(decided)) + curvature[:, None] * among_decided
        weights = np.linalg.solve(system, curvature * shifts + targets - fitted)
        step = among_decided @ weights - shifts
        shifts = shifts + step
        if np.abs(step).max(initial=0) < 1e-3:
            break
    return sigmoid(priors + kernel @ weights)
