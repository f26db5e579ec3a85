"""What the second stage adds to an answer's vector."""

import numpy as np

from ml.encoders.base import Scores, Vectors, unit_rows
from ml.entailment import CREDIT, STATE
from ml.learning import sigmoid


def findings_of(readings: Vectors) -> Vectors:
    return unit_rows(readings[:, STATE])


def with_findings(vectors: Vectors, findings: Vectors) -> Vectors:
    """From the first stage's vectors."""
    return unit_rows(np.hstack([vectors, findings / 2]))


def item_chance(readings: Vectors) -> Scores:
    """From tuned readings, how likely each answer is to make the claim."""
    return sigmoid(readings[:, CREDIT].astype(float))
