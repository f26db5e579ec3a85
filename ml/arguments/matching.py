"""Scoring a class's sentences against named arguments. NumPy only."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ml.encoders.base import Scores, Vectors, similarity_to_the_rest, unit_rows
from ml.learning import learn, sigmoid

_DESCRIPTION_WEIGHT = 3.0
_CENTRING = 0.5

# A sentence makes a described argument if it is like it, and more so than like its rivals.
_MATCH = 0.3
_STEEPNESS = 6.0
_RIVALRY = 8.0
_MAX_LEAD = 0.15

# It makes an argument given by examples if it is as like them as most of them are.
_EXAMPLE_LOGIT = 1.0
_EXAMPLE_STEEPNESS = 12.0
_EXAMPLE_QUANTILE = 0.3
_LOWEST_LINE = 0.42
_LINE_FOR_FEW = 0.6

# How far, in squared logits, decisions may move like sentences, and all sentences.
_REACH = 12.0
_BASE_RATE_REACH = 2.0


@dataclass
class Argument:
    """What is known of one argument. Sentences are given by their row in the class."""

    description: Vectors | None = None
    examples: set[int] = field(default_factory=set)
    decisions: dict[int, bool] = field(default_factory=dict)

    def members(self) -> list[int]:
        known = self.examples | self.decisions.keys()
        return sorted(row for row in known if self.decisions.get(row, True))


class Matcher:
    def __init__(self, vectors: Vectors) -> None:
        # Discounted in a small class, where what sentences share is mostly chance.
        self._common = vectors.sum(axis=0) / (len(vectors) + 10)
        self._vectors = unit_rows(vectors - _CENTRING * self._common)
        # Without this, confirming one sentence would raise every sentence on the topic.
        self._distinctive = unit_rows(vectors - self._common)

    def scores(self, arguments: Mapping[str, Argument], *, whole_essays: bool) -> dict[str, Scores]:
        """Per argument, each sentence's probability of making it.

        Only essays that were read whole show how common an argument is: single decisions are
        made on the likeliest candidates.
        """
        likeness = np.array([self._likeness(argument) for argument in arguments.values()])
        scores = {}
        for place, (name, argument) in enumerate(arguments.items()):
            if argument.examples:
                priors = self._priors_by_example(argument, likeness[place])
            else:
                rival = np.delete(likeness, place, axis=0).max(axis=0, initial=_MATCH / 2)
                lead = np.minimum(likeness[place] - rival, _MAX_LEAD)
                priors = _STEEPNESS * (likeness[place] - _MATCH) + _RIVALRY * lead
            decided = sorted(argument.decisions)
            present = np.array([argument.decisions[row] for row in decided], float)
            similarity = (self._distinctive @ self._distinctive[decided].T).astype(np.float64)
            kernel = _REACH * similarity + _BASE_RATE_REACH * whole_essays
            targets = present
            if argument.examples and not whole_essays:
                # Confirming what was suggested is no news. Taken as news, it would widen the
                # argument with every confirmation, and the review would never end.
                expected = sigmoid(priors[decided])
                targets = np.where((present == 1) & (expected > 0.5), expected, present)
            scores[name] = np.clip(learn(priors, kernel, decided, targets), 0.001, 0.999)
            scores[name][decided] = present
        return scores

    def _likeness(self, argument: Argument) -> Scores:
        centre = self._vectors[argument.members()].sum(axis=0)
        if argument.description is not None:
            described = unit_rows(argument.description - _CENTRING * self._common)
            centre += _DESCRIPTION_WEIGHT * described
        return (self._vectors @ unit_rows(centre)).astype(np.float64)

    def _priors_by_example(self, argument: Argument, likeness: Scores) -> Scores:
        """The examples show how alike the argument's sentences are, and so where the line is."""
        members = argument.members()
        line = _LINE_FOR_FEW
        if len(members) > 2:
            to_the_others = similarity_to_the_rest(self._vectors[members])
            line = max(_LOWEST_LINE, float(np.quantile(to_the_others, _EXAMPLE_QUANTILE)))
        priors = _EXAMPLE_STEEPNESS * (likeness - line)
        # An example is suggested for being one, unless it is more like a rejected sentence.
        examples = np.array(sorted(argument.examples))
        rejected = [row for row, present in argument.decisions.items() if not present]
        to_rejected = (self._vectors[examples] @ self._vectors[rejected].T).max(axis=1, initial=-1)
        trusted = examples[to_rejected < likeness[examples]]
        priors[trusted] = np.maximum(priors[trusted], _EXAMPLE_LOGIT)
        return priors
