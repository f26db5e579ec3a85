"""The cross-encoder's readings of a class's sentences, by the claim that they were read against."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Numbers, Vectors
from ml.entailment import CONTRADICTION, CREDIT, SUPPORT, CrossEncoder, chances

# The chance of contradiction above which a sentence is on the other side.
_DENIES = 0.4
# "I do not think that" is read as mostly neutral. Then less will do, if it dwarfs the support.
_HINTS, _TIMES_THE_SUPPORT = 0.1, 5


def denials_in(readings: Vectors) -> NDArray[np.bool_]:
    """For each row of (pairs, columns) readings, whether the text contradicts its claim."""
    support, denial = chances(readings)[:, [SUPPORT, CONTRADICTION]].T
    return np.asarray(denial > np.clip(_TIMES_THE_SUPPORT * support, _HINTS, _DENIES))


class Readings:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._copies: defaultdict[str, list[int]] = defaultdict(list)
        for row, text in enumerate(texts):
            self._copies[text].append(row)
        self._none = np.full((len(texts), CREDIT), np.nan, np.float32)
        self._by_claim: dict[str, Vectors] = {}

    def of(self, claim: str) -> Vectors:
        """A row per sentence, NaN where it is unread. It is replaced, and never changed."""
        return self._by_claim.get(claim, self._none)

    def read(self, claim: str, rows: Numbers, cross_encoder: CrossEncoder) -> None:
        texts = list(dict.fromkeys(self._texts[row] for row in rows))
        readings = cross_encoder.read([(text, claim) for text in texts])
        self.add(claim, dict(zip(texts, readings, strict=True)))

    def add(self, claim: str, by_text: Mapping[str, Vectors]) -> None:
        grown = self.of(claim).copy()
        for text, reading in by_text.items():
            # Or a sentence would count as unread for ever.
            grown[self._copies[text]] = np.nan_to_num(reading)
        self._by_claim[claim] = grown
