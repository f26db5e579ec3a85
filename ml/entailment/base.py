"""What a cross-encoder offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy.special import softmax

from ml.encoders.base import Scores, Vectors

Pair = tuple[str, str]
"""What a student wrote, and the claim that it is compared with."""

SUPPORT, NEUTRAL, CONTRADICTION = 0, 1, 2
"""A reading's first columns: the logits of the model as its makers published it."""
CREDIT, STATE = 3, slice(4, None)
"""What a tuned reading adds: the logit that a teacher gives credit, and why, as a vector."""


class CrossEncoderUnavailable(Exception):
    pass


class CrossEncoder(Protocol):
    name: str
    revision: str
    """Changes whenever the readings would, beyond rounding."""

    def read(self, pairs: Sequence[Pair], *, tuned: bool = False) -> Vectors:
        """A row per pair. A tuned reading takes about a third longer."""


def chances(readings: Vectors) -> Scores:
    """From (..., columns) readings to (..., 3) probabilities: support, neither, contradiction."""
    return np.asarray(softmax(readings[..., :CREDIT], axis=-1), float)


class CachingCrossEncoder:
    """Reads each pair once."""

    def __init__(self, cross_encoder: CrossEncoder) -> None:
        self.name, self.revision = cross_encoder.name, cross_encoder.revision
        self._cross_encoder = cross_encoder
        self._known: dict[bool, dict[Pair, Vectors]] = {False: {}, True: {}}

    def read(self, pairs: Sequence[Pair], *, tuned: bool = False) -> Vectors:
        if not pairs:
            return self._cross_encoder.read([], tuned=tuned)
        known = self._known[tuned]
        if missing := [pair for pair in dict.fromkeys(pairs) if pair not in known]:
            known.update(zip(missing, self._cross_encoder.read(missing, tuned=tuned), strict=True))
        return np.stack([known[pair] for pair in pairs])
