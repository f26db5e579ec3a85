"""Ward's hierarchical clustering, from one matrix product."""

import fastcluster
import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform


def ward_clusters(points: NDArray[np.floating], height: float) -> NDArray[np.int_]:
    """A cluster number per row, from 0, with no merge costlier than `height`."""
    if len(points) < 2:
        return np.zeros(len(points), int)
    squared = points @ points.T
    lengths = squared.diagonal().copy()
    squared *= -2
    squared += lengths
    squared += lengths[:, None]
    distances = np.sqrt(np.maximum(squareform(squared, checks=False), 0))
    tree = fastcluster.linkage(distances, method="ward")
    return np.asarray(fcluster(tree, height, criterion="distance") - 1, int)
