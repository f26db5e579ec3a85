"""The step that turns a few decisions into predictions for a whole class. No encoder is used."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from ml.encoders.base import Numbers, Scores, Vectors

_MAX_STEPS = 50
_MAX_HALVINGS = 12
# In logits. Newton's method converges so fast that the error after such a step is far smaller.
_LAST_STEP = 0.02
_LEAST_CURVATURE = 1e-4
# Up to this many decisions, solving outright is quicker than iterating.
_SOLVED_OUTRIGHT = 150
_MAIN_AXES = 48
_AXES_SAMPLE = 2000

Solver = Callable[[Scores, Scores], Scores]


def sigmoid(logits: Scores) -> Scores:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def logit(probabilities: Scores) -> Scores:
    """The inverse of `sigmoid`, clipped so that 0 and 1 stay finite."""
    clipped = np.clip(probabilities, 0.005, 0.995)
    return np.log(clipped / (1 - clipped))


def learn(priors: Scores, kernel: Scores, decided: list[int], targets: Scores) -> Scores:
    """Move prior logits towards the decisions by kernel logistic regression.

    `kernel` has a row per item and a column per decision, `decided` gives each decision's row,
    and `targets` may lie anywhere in 0..1. Returns a probability per item.
    """
    weights = _fit(*_outright(kernel[decided]), priors[decided], targets, np.zeros(len(decided)))
    return sigmoid(priors + kernel @ weights)


class Kernel:
    """`learn` at a cost that grows with items plus decisions, not with their product.

    Two items' kernel is their features' dot product, plus their entry in `near` if it is given.
    """

    def __init__(self, features: Vectors, near: csr_array | None = None) -> None:
        self._features, self._near = features, near

    def learn(
        self,
        priors: Scores,
        decided: Numbers,
        targets: Scores,
        *,
        shared: float = 0,
        start: Scores | None = None,
        apart_from: Vectors | None = None,
    ) -> tuple[Scores, Scores]:
        """A probability and a weight per item. `shared` is added to the kernel of every pair.

        The optimum is unique, so earlier weights as a `start` change only how soon it is found.
        Nothing is learned along the unit vector `apart_from`.
        """
        weights = np.zeros(len(priors))
        if not len(decided):
            return sigmoid(priors), weights
        features = self._features[decided]
        if apart_from is not None:
            features = features - np.outer(features @ apart_from, apart_from)
        near = None if self._near is None else self._near[decided]
        among = None if near is None else near[:, decided]
        if len(decided) <= _SOLVED_OUTRIGHT:
            dense = (features @ features.T).astype(float) + shared
            system = _outright(dense if among is None else dense + among.toarray())
        else:
            system = _iterative(features, among, shared, self._axes)
        fitted = _fit(
            *system, priors[decided], targets, (weights if start is None else start)[decided]
        )
        weights[decided] = fitted
        single = fitted.astype(np.float32)
        shifts = self._features @ (single @ features) + (0 if near is None else single @ near)
        return sigmoid(priors + shifts + shared * fitted.sum()), weights

    @cached_property
    def _axes(self) -> Vectors:
        """Roughly, the directions in which the features are longest."""
        sample = self._features[:: -(-len(self._features) // _AXES_SAMPLE)]
        axes = sample[:: -(-len(sample) // _MAIN_AXES)].T
        for _ in range(3):
            axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
        return axes


def _fit(
    apply: Callable[[Scores], Scores],
    solve: Solver,
    offsets: Scores,
    targets: Scores,
    weights: Scores,
) -> Scores:
    """Newton's method. `apply` multiplies by the kernel; `solve` divides by it plus a diagonal."""

    def loss(weights: Scores, shifts: Scores) -> float:
        logits = offsets + shifts
        return float(weights @ shifts / 2 + np.logaddexp(0, logits).sum() - targets @ logits)

    shifts = apply(weights)
    for _ in range(_MAX_STEPS):
        fitted = sigmoid(offsets + shifts)
        slack = 1 / np.maximum(fitted * (1 - fitted), _LEAST_CURVATURE)
        step = solve(slack, slack * (targets - fitted - weights))
        moved = apply(step)
        if np.abs(moved).max(initial=0) < _LAST_STEP:
            return weights + step
        # A full step can overshoot from a confident wrong prior.
        before = loss(weights, shifts)
        for _ in range(_MAX_HALVINGS):
            if loss(weights + step, shifts + moved) <= before:
                break
            step, moved = step / 2, moved / 2
        weights, shifts = weights + step, shifts + moved
    return weights


def _outright(kernel: Scores) -> tuple[Callable[[Scores], Scores], Solver]:
    def solve(diagonal: Scores, values: Scores) -> Scores:
        return np.asarray(np.linalg.solve(kernel + np.diag(diagonal), values), float)

    return kernel.__matmul__, solve


def _iterative(
    features: Vectors, near: csr_array | None, shared: float, axes: Vectors
) -> tuple[Callable[[Scores], Scores], Solver]:
    """Conjugate gradients, sped up by solving outright along the main axes."""
    shape = (len(features), len(features))
    main = np.column_stack([features @ axes, np.full(len(features), shared**0.5)])

    def apply(weights: Scores) -> Scores:
        single = weights.astype(np.float32)
        product = features @ (single @ features) + (0 if near is None else near @ single)
        return np.asarray(product + shared * weights.sum(), float)

    def solve(diagonal: Scores, values: Scores) -> Scores:
        scaled = main / diagonal[:, None]
        inner = np.linalg.inv(np.eye(main.shape[1]) + main.T @ scaled)
        system = LinearOperator(shape, lambda x: diagonal * x + apply(x), dtype=float)
        rough = LinearOperator(
            shape, lambda x: x / diagonal - scaled @ (inner @ (x @ scaled)), dtype=float
        )
        return np.asarray(cg(system, values, M=rough, rtol=0.01, atol=1e-3, maxiter=100)[0])

    return apply, solve
