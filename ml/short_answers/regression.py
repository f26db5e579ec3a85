"""Gaussian-process regression over a class's answers, at a cost in step with the class."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import dtrtri

from ml.encoders.base import Numbers, Scores, Vectors, unit_rows

# Graders start with one group. Uncentred, its marks would move all that is on the same topic.
_CENTRING = 0.7
_FALLOFF = 1.5
# What is left of two answers' likeness when they differ in a number, a sign or a negation.
_ACROSS_KINDS = 0.85
# Beside the 1 of likeness: how far all answers may move together, how far the first prediction
# may be stretched or flattened, and how much of a mark nothing explains.
_STRICTNESS, _TRUST, _NOISE = 0.1, 1.0, 0.2
# A larger class is seen through this many of its answers.
_LANDMARKS = 384


class Likeness:
    """Features whose dot product is two answers' kernel."""

    def __init__(self, vectors: Vectors, kinds: Numbers) -> None:
        centred = unit_rows(vectors - _CENTRING * vectors.sum(axis=0) / (len(vectors) + 3))
        chosen = np.sort(np.random.RandomState(0).permutation(len(vectors))[:_LANDMARKS])
        kernel = np.exp(_FALLOFF * (centred @ centred[chosen].T - 1))
        kernel[kinds[:, None] != kinds[chosen]] *= _ACROSS_KINDS
        root = cholesky(kernel[chosen].astype(float) + 1e-4 * np.eye(len(chosen)), lower=True)
        features = solve_triangular(root, kernel.T.astype(float), lower=True).T
        self.noise: Scores = _NOISE + np.maximum(1 - (features**2).sum(axis=1), 0)
        """It includes what the landmarks miss of an answer."""
        self.features = np.column_stack([features, np.full(len(vectors), _STRICTNESS**0.5)])
        self.features = self.features.astype(np.float32)


class Regression:
    """Kernel regression for one set of marked rows, whatever their marks are."""

    def __init__(self, likeness: Likeness, marked: Numbers) -> None:
        self.marked, self._noise = marked, likeness.noise
        self._all, width = likeness.features, likeness.features.shape[1]
        scaled = self._all[marked] / np.sqrt(self._noise[marked, None]).astype(np.float32)
        root = cholesky((scaled.T @ scaled).astype(float) + np.eye(width), lower=True)
        self._whitening = dtrtri(root, lower=True)[0].astype(np.float32)
        # This runs after every mark, and a triangular product takes half the time.
        self._whitened = strmm(1, self._whitening, self._all[marked].T, lower=True).T
        self._uncertain = np.einsum("ij,ij->i", self._whitened, self._whitened).astype(float)

    def fit(self, priors: Scores, targets: Scores) -> Scores:
        """From (marked, columns) `targets` to (answers, columns), each starting from `priors`.

        A marked answer gets what the other marks predict for it.
        """
        marked, noise, slope = self.marked, self._noise[self.marked], _TRUST**0.5 * (priors - 0.5)
        wanted = np.column_stack([targets - priors[marked, None], slope[marked]])
        along = self._whitened.T @ (wanted / noise[:, None]).astype(np.float32)
        fitted = (self._all @ (self._whitening.T @ along)).astype(float)
        weights = (wanted - fitted[marked]) / noise[:, None]
        # The slope is one more feature. It is added by hand, so that other priors share the rest.
        own, unexplained = weights[:, -1], slope - fitted[:, -1]
        precision = 1 + slope[marked] @ own
        stretch = slope[marked] @ weights[:, :-1] / precision
        means = priors[:, None] + fitted[:, :-1] + np.outer(unexplained, stretch)
        # Leaving one mark out has a closed form.
        certainty = (1 - self._uncertain / noise) / noise - own**2 / precision
        means[marked] = targets - (weights[:, :-1] - np.outer(own, stretch)) / certainty[:, None]
        return np.asarray(means)
