"""What the second stage adds to an answer's vector: its reasons, and its verdict.

With these in the vectors, stored vectors and priors are all that learning and grouping need.
"""

import numpy as np

from ml.encoders.base import Numbers, Scores, Vectors, unit_rows
from ml.entailment import CREDIT, STATE
from ml.learning import sigmoid

OPPOSED, NO_VERDICT, INCOMPLETE = 1, 0, -1
"""Whether an answer contradicts its reference, or says no more than a part of it."""

_STATE_SHARE = 0.25
# The last column is exactly this times the verdict.
_VERDICT = np.float32(0.25)


def findings_of(readings: Vectors, verdicts: Numbers) -> Vectors:
    """From a tuned reading and a verdict per answer to (answers, state width + 1) findings."""
    return np.column_stack([unit_rows(readings[:, STATE]), verdicts]).astype(np.float32)


def with_findings(vectors: Vectors, findings: Vectors) -> Vectors:
    """Join the first stage's (answers, width) vectors and their findings into unit rows."""
    if not findings.shape[1]:
        return vectors
    parts = [vectors * (1 - _STATE_SHARE) ** 0.5, findings[:, :-1] * _STATE_SHARE**0.5]
    verdicts = _VERDICT * findings[:, -1:]
    return np.hstack([unit_rows(np.hstack(parts)) * np.sqrt(1 - verdicts**2), verdicts])


def verdicts_in(vectors: Vectors) -> Numbers:
    """The verdict in each row of `with_findings`. The first stage's own rows have none."""
    last = vectors[:, -1:]
    verdicts = np.where(np.abs(last) == _VERDICT, np.sign(last), NO_VERDICT)
    return np.asarray(verdicts.sum(axis=1), int)


def item_chance(readings: Vectors) -> Scores:
    """From tuned readings, how likely each answer is to make the claim."""
    return sigmoid(readings[:, CREDIT].astype(float))
