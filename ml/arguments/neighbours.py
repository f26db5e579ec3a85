"""Moving each sentence towards the others like it, which evens out accidents of wording."""

import numpy as np

from ml.encoders.base import Scores, Vectors, unit_rows

# Neighbours are sought in a sample of this size, so the cost grows only in step with the class.
MOST_LANDMARKS = 2000

_NEIGHBOURS = 30
_LEAST_LIKENESS = 0.15
_SAME_TEXT = 0.999
# The neighbours' total weight at which the pull is halved: one chance neighbour moves little.
_HALF_PULL = 1.5
ROWS_AT_ONCE = 2000


def evenly(count: int) -> slice:
    """A slice of at most `MOST_LANDMARKS` of so many rows, from all through the class."""
    return slice(None, None, max(1, -(-count // MOST_LANDMARKS)))


def towards_neighbours(rows: Vectors, landmarks: Vectors, pull: float | Scores) -> Vectors:
    """Add to each row up to `pull` times the weighted mean of its nearest landmarks.

    `rows` and the result are unit rows of shape (texts, width); `landmarks` is (sample, width).
    """
    moved, pulls = rows.copy(), np.broadcast_to(pull, len(rows))[:, None]
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = moved[start : start + ROWS_AT_ONCE]
        weights = some @ landmarks.T
        # A row is not its own neighbour. Its copies are, or a point that many students word alike
        # would be drawn to other points only.
        nearest = np.arange(len(some)), weights.argmax(axis=1)
        weights[nearest] *= weights[nearest] < _SAME_TEXT
        threshold = np.full((len(some), 1), _LEAST_LIKENESS, np.float32)
        if len(landmarks) > _NEIGHBOURS:
            threshold = np.maximum(
                threshold, -np.partition(-weights, _NEIGHBOURS)[:, [_NEIGHBOURS]]
            )
        # Weights fall to zero at the threshold, so rounding cannot swap one neighbour for another.
        weights = np.maximum(weights - threshold, 0)
        means = weights @ landmarks / (weights.sum(axis=1, keepdims=True) + _HALF_PULL)
        some += pulls[start : start + ROWS_AT_ONCE] * means
    return unit_rows(moved)
