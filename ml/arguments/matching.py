"""Scoring a class's sentences against named arguments. NumPy only."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ml.arguments.space import POINTS, likeness_in
from ml.encoders.base import Scores, Vectors, similarity_to_the_rest, unit_rows
from ml.encoders.spaces import BOTH, MEANING, TERMS
from ml.learning import Kernel, sigmoid

_DESCRIPTION_WEIGHT = 3.0
_CENTRING = 0.5

# A sentence makes a described argument if it is like it in a way that its rivals do not explain.
_RIDGE = 0.15
_DESCRIPTION_WEIGHT_AMONG_RIVALS = 5.0
_LOGIT_PER_SHARE = 14.0
_LOGIT_WITHOUT_SHARE = -2.7
# Cosines are spread less widely in some spaces.
_GAIN = {POINTS: 1.0, BOTH: 1.35, MEANING: 1.1, TERMS: 2.2}

# It makes an argument given by examples if it is as like them as most of them are.
_EXAMPLE_LOGIT = 1.0
_EXAMPLE_STEEPNESS = 12.0
_EXAMPLE_QUANTILE = 0.3
_LOWEST_LINE = 0.42
_LINE_FOR_FEW = 0.6
# Without rivals, nothing says that a sentence makes any argument, so it must be a closer match.
_LINE_FOR_WORDS = 0.42
_LINE_FOR_CONFIRMED = 0.44
_EXAMPLES_AT_ONCE = 1024

# How far, in squared logits, decisions may move like sentences, and all sentences.
_REACH = 12.0
_REACH_IN_WHOLE_ESSAYS = 6.0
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


class Match(NamedTuple):
    scores: Scores
    """Each sentence's probability of making the argument."""
    weights: Scores


class Matcher:
    """It keeps no decisions, so threads can share it."""

    def __init__(self, vectors: Vectors, matching: str = BOTH) -> None:
        self._usual, self._gain = likeness_in(matching, len(vectors)), _GAIN[matching]
        # Discounted in a small class, where what sentences share is mostly chance.
        self._common = vectors.sum(axis=0) / (len(vectors) + 10)
        self._vectors = unit_rows(vectors - _CENTRING * self._common)
        self._given = vectors
        self._kernel = self._kernel_with(_REACH)

    def match(self, argument: Argument, earlier: Match | None = None) -> Match:
        """One argument, whatever others there are. `earlier` makes it quicker, and no different."""
        likeness = (self._vectors @ unit_rows(self._total(argument))).astype(np.float64)
        priors = self._priors_alone(argument, likeness)
        start = earlier.weights if earlier else None
        return self._learn(argument, priors, stays_narrow=True, start=start)

    def scores(self, arguments: Mapping[str, Argument], *, whole_essays: bool) -> dict[str, Scores]:
        """Per argument, each sentence's probability of making it, taking the others as its rivals.

        Only essays that were read whole show how common an argument is: single decisions are
        made on the likeliest candidates.
        """
        if len(arguments) <= (0 if whole_essays else 1):
            return {name: self.match(argument).scores for name, argument in arguments.items()}
        totals = np.array(
            [self._total(one, _DESCRIPTION_WEIGHT_AMONG_RIVALS) for one in arguments.values()]
        )
        centres = unit_rows(totals)
        likeness = (centres @ self._vectors.T).astype(np.float64)
        fair = likeness.copy()
        for place, argument in enumerate(arguments.values()):
            # Compared with itself, a decided sentence would make the others look too likely.
            own = self._vectors[rows := argument.members()]
            if len(rows) > 1 or argument.description is not None:
                fair[place, rows] = (own * unit_rows(totals[place] - own)).sum(axis=1)
        # Each sentence as a mixture of the arguments, so that it can make several.
        shares = np.linalg.solve(centres @ centres.T + _RIDGE * np.eye(len(centres)), fair)
        scores = {}
        for place, (name, argument) in enumerate(arguments.items()):
            if argument.examples:
                priors = self._priors_alone(argument, likeness[place])
            else:
                priors = _LOGIT_PER_SHARE * self._gain * shares[place] + _LOGIT_WITHOUT_SHARE
            scores[name] = self._learn(
                argument,
                priors,
                stays_narrow=bool(argument.examples) and not whole_essays,
                whole_essays=whole_essays,
            ).scores
        return scores

    def _learn(
        self,
        argument: Argument,
        priors: Scores,
        *,
        stays_narrow: bool,
        whole_essays: bool = False,
        start: Scores | None = None,
    ) -> Match:
        decided = np.array(sorted(argument.decisions), int)
        present = np.array([argument.decisions[row] for row in decided.tolist()], float)
        targets = present
        if stays_narrow:
            # Confirming what was suggested is no news. Taken as news, it would widen the
            # argument with every confirmation, and the review would never end.
            expected = sigmoid(priors[decided])
            targets = np.where((present == 1) & (expected > 0.5), expected, present)
        kernel = self._whole_essay_kernel if whole_essays else self._kernel
        shared = _BASE_RATE_REACH * whole_essays
        learned, weights = kernel.learn(priors, decided, targets, shared=shared, start=start)
        scores = np.clip(learned, 0.001, 0.999)
        scores[decided] = present
        scores.flags.writeable = False
        return Match(scores, weights)

    @cached_property
    def _whole_essay_kernel(self) -> Kernel:
        return self._kernel_with(_REACH_IN_WHOLE_ESSAYS)

    def _kernel_with(self, reach: float) -> Kernel:
        # Uncentred, confirming one sentence would raise every sentence on the topic.
        return Kernel(unit_rows(self._given - self._common) * np.float32(reach**0.5))

    def _total(self, argument: Argument, weight: float = _DESCRIPTION_WEIGHT) -> Vectors:
        """The sum of its sentences, and of its description at `weight`."""
        total: Vectors = self._vectors[argument.members()].sum(axis=0)
        if argument.description is not None:
            described = unit_rows(argument.description - _CENTRING * self._common)
            total += weight * described
        return total

    def _priors_alone(self, argument: Argument, likeness: Scores) -> Scores:
        members = argument.members()
        if not argument.examples:
            # Confirmed sentences were the likeliest candidates, so a line through them is too high.
            is_worded = argument.description is not None and not members
            line = _LINE_FOR_WORDS if is_worded else _LINE_FOR_CONFIRMED
            return _EXAMPLE_STEEPNESS * (likeness - line - self._usual)

        # The examples show how alike the argument's sentences are, and so where the line is.
        line = _LINE_FOR_FEW + self._usual
        if len(members) > 2:
            to_the_others = similarity_to_the_rest(self._vectors[members])
            line = max(
                _LOWEST_LINE + self._usual, float(np.quantile(to_the_others, _EXAMPLE_QUANTILE))
            )
        priors = _EXAMPLE_STEEPNESS * (likeness - line)

        # An example is suggested for being one, unless it is more like a rejected sentence.
        examples = np.array(sorted(argument.examples), int)
        examples = examples[priors[examples] < _EXAMPLE_LOGIT]
        rejected = self._vectors[[row for row, is_in in argument.decisions.items() if not is_in]]
        for start in range(0, len(examples), _EXAMPLES_AT_ONCE):
            rows = examples[start : start + _EXAMPLES_AT_ONCE]
            to_rejected = (self._vectors[rows] @ rejected.T).max(axis=1, initial=-1)
            priors[rows[to_rejected < likeness[rows]]] = _EXAMPLE_LOGIT
        return priors
