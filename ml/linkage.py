"""Hierarchical clustering, in memory that does not grow with the square of a class."""

from collections.abc import Callable

import fastcluster
import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform

from ml.encoders.base import Numbers

# One tree of this many rows takes about 400 MB.
MAX_TREE = 6000
_SPLIT_ROUNDS = 6
# Ward's cost of a merge averages over its pairs, and this outweighs all the others of a tree.
_NEVER = 1e12


def ward_clusters(points: NDArray[np.floating], height: float) -> Numbers:
    """A cluster number per row, from 0, with no merge costlier than `height`."""
    return ward_cuts(points, [height]).ravel()


def ward_cuts(
    points: NDArray[np.floating],
    heights: list[float],
    apart: Callable[[Numbers], NDArray[np.bool_]] | None = None,
) -> Numbers:
    """`ward_clusters` at each height. Above `MAX_TREE` rows, each block has a tree of its own.

    Given some rows, `apart` marks in a square the pairs of them that no cluster may hold.
    """
    cuts = np.full((len(heights), len(points)), -1)
    for rows in blocks(points, MAX_TREE):
        tree = _tree(points[rows], apart(rows) if apart else None) if len(rows) > 1 else None
        for cut, height in zip(cuts, heights, strict=True):
            numbers = 1 if tree is None else fcluster(tree, height, criterion="distance")
            cut[rows] = cut.max(initial=-1) + numbers
    return cuts


def average_cuts(vectors: NDArray[np.floating], cosines: list[float]) -> Numbers:
    """At each cosine, a cluster number per unit row: clusters join while their mean is higher.

    Unlike Ward's, these cuts do not depend on the clusters' sizes. Give it `MAX_TREE` rows at most.
    """
    if len(vectors) < 2:
        return np.zeros((len(cosines), len(vectors)), int)
    distances = np.maximum(1 - squareform(vectors @ vectors.T, checks=False), 0)
    tree = fastcluster.linkage(distances, method="average", preserve_input=False)
    return np.array([fcluster(tree, 1 - one, criterion="distance") - 1 for one in cosines], int)


def blocks(points: NDArray[np.floating], size: int) -> list[Numbers]:
    """The rows in blocks of at most `size`, split so that like rows stay together."""
    done, waiting = [], [np.arange(len(points))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= size:
            done.append(rows)
        else:
            side = _one_side(points[rows])
            waiting += [rows[side], rows[~side]]
    return done


def _one_side(points: NDArray[np.floating]) -> NDArray[np.bool_]:
    centred = points - points.mean(axis=0)
    along = centred @ centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    for _ in range(_SPLIT_ROUNDS):
        along = centred @ (along / max(np.abs(along).max(), 1e-9) @ centred)
    order = np.argsort(along, kind="stable")
    # The best cut along the main axis, short of a sliver, which would make the halving endless.
    count = len(points)
    sizes = np.arange(max(1, count // 10), count - count // 10)
    between = np.cumsum(along[order], dtype=float)[sizes - 1] ** 2 / (sizes * (count - sizes))
    side = np.zeros(count, bool)
    side[order[: sizes[between.argmax()]]] = True
    return side


def _tree(points: NDArray[np.floating], apart: NDArray[np.bool_] | None) -> NDArray[np.float64]:
    squared = points @ points.T
    lengths = squared.diagonal().copy()
    squared *= -2
    squared += lengths
    squared += lengths[:, None]
    if apart is not None:
        squared[apart] = _NEVER
    distances = squareform(squared, checks=False)
    del squared
    np.sqrt(np.maximum(distances, 0, out=distances), out=distances)
    return np.asarray(fastcluster.linkage(distances, method="ward", preserve_input=False))
