"""A first draft of the rubric: clusters of sentences that several essays share."""

from collections import Counter

import numpy as np

from ml.arguments.neighbours import evenly, towards_neighbours
from ml.arguments.space import ARGUMENT_SPACE
from ml.encoders.base import Numbers, Vectors, similarity_to_the_rest, unit_rows
from ml.encoders.spaces import MEANING, TERMS
from ml.linkage import MAX_TREE, average_cuts

NO_CLUSTER = -1

_CENTRING = 0.4
_PULL = 3.0
# The mean cosine between two clusters, after the pull, above which they are one.
_SAME_CLUSTER = {ARGUMENT_SPACE: 0.45, MEANING: 0.38, TERMS: 0.15}
_CLUSTERS_PER_FINENESS = 1.4
_OTHER_CUTS = [hundredths / 100 for hundredths in range(-30, 100, 2)]
# In a very small class, few neighbours have drawn a point's wordings together.
_SMALL_CLASSES, _MIN_TO_THE_REST = (35, 60), (0.1, 0.2)
# In a large class, a few essays share a wording by chance.
_ESSAYS_PER_ROOT_OF_SENTENCES = 0.12
_REFINEMENTS = 2


def cluster_sentences(
    vectors: Vectors, essay_of: Numbers, matching: str = ARGUMENT_SPACE, fineness: int = 0
) -> Numbers:
    """A cluster number per sentence, or -1. Cluster 0 is the one that most essays share.

    `vectors` is (sentences, width), and `essay_of` gives each sentence's essay.
    """
    vectors, drawn = _centred_and_drawn(vectors)
    # In a large class a sample finds the centres, and the refinement places every sentence.
    sample = np.sort(np.random.RandomState(0).permutation(len(vectors))[:MAX_TREE])
    clusters = np.full(len(vectors), NO_CLUSTER)
    clusters[sample] = _cut(drawn[sample], essay_of[sample], _SAME_CLUSTER[matching], fineness)
    for _ in range(_REFINEMENTS):
        numbers = _shared(clusters, essay_of)
        if not numbers:
            break
        clusters = _without_strays(vectors, _nearest(drawn, clusters, numbers))
    return ranked(clusters, essay_of)


def ranked(clusters: Numbers, essay_of: Numbers) -> Numbers:
    """Renumber each sentence's cluster, from the one that most essays share.

    A cluster that only one essay has becomes -1.
    """
    ranks = {number: rank for rank, number in enumerate(_shared(clusters, essay_of))}
    return np.array([ranks.get(number, NO_CLUSTER) for number in clusters.tolist()], int)


def extend_clusters(vectors: Vectors, earlier: Numbers) -> Numbers:
    """A cluster number per row of `vectors`, which is (sentences, width).

    The first sentences stay in their `earlier` clusters. Each later one joins one or none.
    """
    clusters = np.concatenate([earlier, np.full(len(vectors) - len(earlier), NO_CLUSTER)])
    if numbers := sorted(set(earlier.tolist()) - {NO_CLUSTER}):
        vectors, drawn = _centred_and_drawn(vectors)
        late = slice(len(earlier), None)
        clusters[late] = _nearest(drawn, clusters, numbers)[late]
        clusters[late] = _without_strays(vectors, clusters)[late]
    return clusters


def _centred_and_drawn(vectors: Vectors) -> tuple[Vectors, Vectors]:
    vectors = unit_rows(vectors - _CENTRING * vectors.sum(axis=0) / (len(vectors) + 10))
    # Drawn together, a point's many wordings make one cluster and not several.
    return vectors, towards_neighbours(vectors, vectors[evenly(len(vectors))], _PULL)


def _nearest(vectors: Vectors, clusters: Numbers, numbers: list[int]) -> Numbers:
    """For each sentence, the one of these clusters whose centre is nearest."""
    centres = unit_rows(np.array([vectors[clusters == number].sum(axis=0) for number in numbers]))
    return np.asarray(np.array(numbers)[(vectors @ centres.T).argmax(axis=1)])


def _without_strays(vectors: Vectors, clusters: Numbers) -> Numbers:
    least = np.interp(len(vectors), _SMALL_CLASSES, _MIN_TO_THE_REST)
    kept = clusters.copy()
    for number in set(clusters.tolist()) - {NO_CLUSTER}:
        # In a small cluster, a sentence is near the centre just by being part of it.
        rows = np.flatnonzero(clusters == number)
        kept[rows[similarity_to_the_rest(vectors[rows]) < least]] = NO_CLUSTER
    return kept


def _cut(vectors: Vectors, essay_of: Numbers, same: float, fineness: int) -> Numbers:
    """The first clusters, without those that too few essays share."""
    # Fineness asks for a count, since a well-parted class has the same clusters at many cuts.
    others = [cosine for cosine in _OTHER_CUTS if (cosine - same) * fineness > 0]
    cuts = average_cuts(vectors, [same, *sorted(others, reverse=fineness < 0)])
    fewest = _ESSAYS_PER_ROOT_OF_SENTENCES * len(vectors) ** 0.5
    growth = _CLUSTERS_PER_FINENESS**fineness
    wanted = growth * len(_shared(cuts[0], essay_of, fewest))
    kept = [_shared(cut, essay_of, fewest / max(1, growth)) for cut in cuts]
    best = min(range(len(cuts)), key=lambda place: abs(len(kept[place]) - wanted))
    numbers = kept[best] or _shared(cuts[best], essay_of)
    return np.where(np.isin(cuts[best], numbers), cuts[best], NO_CLUSTER)


def _shared(clusters: Numbers, essay_of: Numbers, fewest: float = 2) -> list[int]:
    """The clusters that so many essays share, and two at least, the commonest first.

    Among equals, the one that the class makes first comes first.
    """
    pairs = dict.fromkeys(zip(clusters.tolist(), essay_of.tolist(), strict=True))
    essays = Counter(number for number, _ in pairs if number != NO_CLUSTER)
    return [number for number, count in essays.most_common() if count >= max(2, fewest)]
