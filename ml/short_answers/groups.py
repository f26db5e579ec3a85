"""Groups of short answers that are alike enough to share a mark."""

import numpy as np
from numpy.typing import NDArray

from ml.encoders.base import Scores, Vectors
from ml.linkage import ward_clusters

_HEIGHT = 1.2
# Of two answers in like words, often only one has the word that makes it right.
_PRIOR_WEIGHT = 1.5


def group_answers(vectors: Vectors, priors: Scores, kinds: NDArray[np.int_]) -> NDArray[np.int_]:
    """A group number per row. Rows of different kinds never share a group."""
    points = np.column_stack([vectors, _PRIOR_WEIGHT * priors])
    groups = np.full(len(kinds), -1)
    for kind in np.unique(kinds):
        rows = kinds == kind
        groups[rows] = groups.max() + 1 + ward_clusters(points[rows], _HEIGHT)
    return groups
