"""A stand-in for the cross-encoder, which goes by shared letters and by negations."""

import re

import numpy as np

from ml.entailment import CREDIT, DEFAULT_CROSS_ENCODER, STATE, load_cross_encoder
from ml.entailment.weights import WIDTH


class LetterReader:
    name, revision, device = "stand-in", "1", "cpu"

    def read(self, pairs, *, tuned=False):
        rows = np.zeros((len(pairs), STATE.start + WIDTH), np.float32)
        for row, (text, claim) in zip(rows, pairs, strict=True):
            wanted = _trigrams(claim)
            shared = len(wanted & _trigrams(text)) / max(1, len(wanted))
            is_opposed = shared > 0.6 and _is_denial(text) != _is_denial(claim)
            credit = -4 if is_opposed else min(4, 12 * (shared - 0.3))
            row[: CREDIT + 2] = credit, 0, 4 if is_opposed else -4, credit, credit / 4
        return rows if tuned else rows[:, :CREDIT]


READER = LetterReader()


def load(name):
    """Any other name than the default's still goes to the real loader."""
    return READER if name == DEFAULT_CROSS_ENCODER else load_cross_encoder(name)


def _trigrams(text):
    words = [f" {word} " for word in re.findall(r"\w{4,}", text.casefold())]
    return {word[start : start + 3] for word in words for start in range(len(word) - 2)}


def _is_denial(text):
    return bool(re.search(r"\b(not|never)\b", text.casefold()))
