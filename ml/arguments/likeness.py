"""The first stage: how like each argument a class's sentences are. NumPy only."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ml.arguments.known import Argument
from ml.arguments.space import ARGUMENT_SPACE, likeness_in
from ml.encoders.base import Numbers, Scores, Vectors, similarity_to_the_rest, unit_rows
from ml.encoders.spaces import MEANING, TERMS
from ml.learning import Kernel
from ml.linkage import blocks

_DESCRIPTION_WEIGHT = 8.0
_CENTRING = 0.5
_STEEPNESS = 9.0
# The likeness at which a sentence is suggested, where nothing else accounts for it.
_THRESHOLD = 0.33
# Cosines are spread less widely in some spaces.
_GAIN = {ARGUMENT_SPACE: 1.0, MEANING: 1.0, TERMS: 1.7}

_RIDGE = 0.15
# Two arguments this alike are one point twice, or opposites, which only a reading tells apart.
_SAME_POINT = 0.9

# A sentence makes an argument given by examples if it is as like them as most of them are.
_EXAMPLE_LOGIT = 1.0
_EXAMPLE_QUANTILE = 0.2
_LOWEST_THRESHOLD = 0.3
_THRESHOLD_FOR_FEW = 0.45
_ROWS_AT_ONCE = 1024

_SAYS_THE_SAME, _NEARER = 0.8, 0.1

# How far, in squared logits, a decision may move like sentences, and those that say the same.
_REACH = 3.0
_NEAR_REACH = 12.0
_NEAR_SHARPNESS = 6.0
# Sentences are near only within a block, so nothing has the size of sentences × sentences.
_NEAR_PAIRS, _BLOCK_SIZES = 1_000_000, (32, 256)


class Likeness:
    def __init__(self, vectors: Vectors, space: str) -> None:
        self._usual, self._gain = likeness_in(space, len(vectors)), _GAIN[space]
        # Discounted in a small class, where what sentences share is mostly chance.
        self._common = vectors.sum(axis=0) / (len(vectors) + 10)
        self._vectors = unit_rows(vectors - _CENTRING * self._common)
        self._given = vectors

    def centre(self, argument: Argument) -> Vectors:
        """The argument's direction, as a unit vector of shape (width,)."""
        return unit_rows(self._total(argument, argument.members()))

    def rivalries(self, arguments: Sequence[Argument]) -> Scores:
        """What likeness gains or loses beside the other arguments, as (arguments, sentences).

        Each sentence is written as a mixture of them all, so that it can make several.
        """
        centres = unit_rows(np.array([self._total(one, anchor_rows(one)) for one in arguments]))
        centres[[one.holds_others for one in arguments]] = 0
        alike, beyond = centres @ centres.T, np.zeros_like(centres)
        for place, centre in enumerate(centres):
            rows = np.r_[place, np.flatnonzero(alike[place] < _SAME_POINT)] if centre.any() else []
            if len(rows) > 1:
                among = alike[np.ix_(rows, rows)] + _RIDGE * np.eye(len(rows))
                beyond[place] = (1 + _RIDGE) * np.linalg.inv(among)[0] @ centres[rows] - centre
        return (beyond @ self._vectors.T).astype(float)

    def logits(self, argument: Argument, rivalry: Scores) -> Scores:
        """A logit per sentence, above zero if it is like enough to suggest."""
        members = argument.members()
        total, own = self._total(argument, members), self._vectors[members]
        likeness: Scores = (self._vectors @ unit_rows(total)).astype(float)
        if not argument.examples:
            # Compared with itself, a confirmed sentence would seem to have been expected.
            if len(members) > 1 or argument.vector is not None:
                likeness[members] = (own * unit_rows(total - own)).sum(axis=1)
            return _STEEPNESS * (self._gain * (likeness + rivalry) - _THRESHOLD)

        threshold = _THRESHOLD_FOR_FEW + self._usual
        if len(members) > 2:
            usual = np.quantile(similarity_to_the_rest(own), _EXAMPLE_QUANTILE)
            threshold = max(_LOWEST_THRESHOLD + self._usual, float(usual))
        # The examples set the threshold, so rivals count only for more than they do there.
        rivalry = rivalry - np.median(rivalry[list(argument.examples)])
        logits: Scores = _STEEPNESS * (likeness + rivalry - threshold)

        # An example is suggested for being one, unless it is more like a rejected sentence.
        examples = np.array(argument.examples)
        examples = examples[logits[examples] < _EXAMPLE_LOGIT]
        rejected = self._vectors[list(argument.rejected)]
        for start in range(0, len(examples), _ROWS_AT_ONCE):
            rows = examples[start : start + _ROWS_AT_ONCE]
            to_rejected = (self._vectors[rows] @ rejected.T).max(axis=1, initial=-1)
            logits[rows[to_rejected < likeness[rows]]] = _EXAMPLE_LOGIT
        return logits

    def like_rejected(self, argument: Argument, rejected: Numbers, rows: Numbers) -> Numbers:
        """Those rows that say what a rejected one does, more than what the argument does."""
        found, centre = [rows[:0]], self.centre(argument)
        wrong, right = self._vectors[rejected], self._vectors[list(argument.confirmed)]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            nearest = (self._vectors[some] @ wrong.T).max(axis=1, initial=-1)
            is_near = nearest > np.maximum(_SAYS_THE_SAME, self._vectors[some] @ centre + _NEARER)
            some, nearest = some[is_near], nearest[is_near]
            found.append(some[nearest > (self._vectors[some] @ right.T).max(axis=1, initial=-1)])
        return np.concatenate(found)

    @cached_property
    def kernel(self) -> Kernel:
        # Uncentred, confirming one sentence would raise every sentence on the topic.
        features = unit_rows(self._given - self._common)
        parts = blocks(features, int(np.clip(_NEAR_PAIRS / len(features), *_BLOCK_SIZES)))
        cosines = np.concatenate([(features[rows] @ features[rows].T).ravel() for rows in parts])
        places = (
            np.concatenate([np.repeat(rows, len(rows)) for rows in parts]),
            np.concatenate([np.tile(rows, len(rows)) for rows in parts]),
        )
        near = csr_array((_NEAR_REACH * np.exp(_NEAR_SHARPNESS * (cosines - 1)), places))
        return Kernel(features * np.float32(_REACH**0.5), near)

    def _total(self, argument: Argument, rows: Sequence[int]) -> Vectors:
        total: Vectors = self._vectors[list(rows)].sum(axis=0)
        if argument.vector is not None:
            total += _DESCRIPTION_WEIGHT * unit_rows(argument.vector - _CENTRING * self._common)
        return total


def anchor_rows(argument: Argument) -> tuple[int, ...]:
    """The sentences that stand for an argument as a rival, which a decision seldom changes."""
    return argument.examples or (() if argument.description else argument.confirmed)
