"""What the second stage adds to an answer's vector: its verdict, and any contradiction.

With these in the vectors, stored vectors and priors are all that learning and grouping need.
"""

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Scores, Vectors, unit_rows
from ml.entailment import CREDIT, STATE
from ml.learning import sigmoid

_STATE_SHARE = 0.25
# The last column has exactly this for a contradiction, and 0 otherwise.
_OPPOSED = np.float32(0.25)


def findings_of(readings: Vectors, opposed: NDArray[np.bool_]) -> Vectors:
    """From one tuned reading per answer."""
    return np.column_stack([unit_rows(readings[:, STATE]), opposed]).astype(np.float32)


def with_findings(vectors: Vectors, findings: Vectors) -> Vectors:
    """Unit rows, from the first stage's vectors."""
    if not findings.shape[1]:
        return vectors
    parts = [vectors * (1 - _STATE_SHARE) ** 0.5, findings[:, :-1] * _STATE_SHARE**0.5]
    opposed = _OPPOSED * findings[:, -1:]
    return np.hstack([unit_rows(np.hstack(parts)) * np.sqrt(1 - opposed**2), opposed])


def opposed_in(vectors: Vectors) -> NDArray[np.bool_]:
    """Which rows of `with_findings` are contradictions. None of the first stage's own is."""
    return np.asarray((vectors[:, -1:] == _OPPOSED).any(axis=1))


def item_chance(readings: Vectors) -> Scores:
    """From tuned readings, how likely each answer is to make the claim."""
    return sigmoid(readings[:, CREDIT].astype(float))
