"""What a large class does differently must give the same results."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from ml import linkage
from ml.arguments import clusters
from ml.encoders import unit_rows
from ml.learning import Kernel, learn, sigmoid


def blobs(count, centres=6):
    random = np.random.default_rng(0)
    labels = random.integers(centres, size=count)
    return unit_rows(np.eye(64)[labels] + 0.05 * random.standard_normal((count, 64))), labels


def same_parts(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


@pytest.mark.parametrize("count", [40, 400])
def test_learning_finds_the_optimum_from_any_start(count):
    random = np.random.default_rng(1)
    vectors, labels = blobs(600)
    features, priors = 4 * vectors, 3 * random.standard_normal(600)
    near = (labels[:, None] == labels).astype(np.float32)
    decided = np.sort(random.permutation(600)[:count])
    targets = np.where(random.random(count) < 0.2, 0.5, labels[decided] % 2)
    dense = (features @ features[decided].T + near[:, decided] + 2).astype(float)

    expected = learn(priors, dense, decided.tolist(), targets)
    # At the optimum, each decision's weight is what is left of its error.
    assert sigmoid(priors + dense @ (targets - expected[decided])) == pytest.approx(
        expected, abs=0.02
    )
    kernel = Kernel(features, csr_array(near))
    for start in (None, random.uniform(-1, 1, 600)):
        learned = kernel.learn(priors, decided, targets, shared=2, start=start)[0]
        assert learned == pytest.approx(expected, abs=1e-3)


def test_no_tree_is_built_over_the_whole_class(monkeypatch):
    sizes, tree = [], linkage._tree
    monkeypatch.setattr(
        linkage, "_tree", lambda points, apart: sizes.append(len(points)) or tree(points, apart)
    )
    monkeypatch.setattr(linkage, "MAX_TREE", 150)
    monkeypatch.setattr(clusters, "MAX_TREE", 150)
    vectors, labels = blobs(600)
    groups = linkage.ward_clusters(vectors, 1.2)
    assert len(set(zip(groups, labels, strict=True))) == len(set(groups)) < 24
    assert same_parts(clusters.cluster_sentences(vectors, np.arange(600)), labels)
    assert max(sizes) <= 150


def test_identical_rows_can_be_split_into_blocks():
    blocks = linkage.blocks(np.ones((100, 3)), 8)
    assert max(map(len, blocks)) <= 8
    assert sorted(np.concatenate(blocks)) == list(range(100))
