"""How well annotators agree, when each gives a sentence any number of labels."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Labels = frozenset[str]
Unit = Mapping[Any, Labels]
"""One sentence's labels by annotator. One who did not judge it is absent, which is not empty."""

_SETS_AT_ONCE = 512


@dataclass(frozen=True)
class Agreement:
    """How far annotators agree. A figure is None where it is undefined."""

    sentences: int
    """Those that two or more annotators judged. The others do not count."""
    identical: float | None
    """The share of them that all gave the same set."""
    alpha: float | None
    kappas: dict[str, float | None]


def measure_agreement(units: Iterable[Unit]) -> Agreement:
    shared = [unit for unit in units if len(unit) > 1]
    identical = sum(len(set(unit.values())) == 1 for unit in shared)
    return Agreement(
        len(shared),
        identical / len(shared) if shared else None,
        krippendorff_alpha(shared),
        label_kappas(shared),
    )


def krippendorff_alpha(units: Iterable[Unit]) -> float | None:
    """Krippendorff's alpha, with Passonneau's MASI distance between sets. Two empty sets agree."""
    shared = [list(unit.values()) for unit in units if len(unit) > 1]
    counts = Counter(labels for values in shared for labels in values)
    if len(counts) < 2:
        return None
    place = {labels: row for row, labels in enumerate(counts)}
    members = _membership(list(counts))
    sizes, totals = members.sum(axis=1), np.array(list(counts.values()), float)

    pairs = np.array(
        [
            (place[one], place[other], len(one & other), len(values) - 1)
            for values in shared
            for one, other in combinations(values, 2)
        ]
    )
    ones, others, common, partners = pairs.T
    observed = 2 * (_masi(common, sizes[ones], sizes[others]) / partners).sum()

    expected = 0.0
    for start in range(0, len(counts), _SETS_AT_ONCE):
        block = slice(start, start + _SETS_AT_ONCE)
        distances = _masi((members[block] @ members.T).toarray(), sizes[block, None], sizes)
        expected += totals[block] @ distances @ totals
    return float(1 - observed * (totals.sum() - 1) / expected)


def label_kappas(units: Iterable[Unit]) -> dict[str, float | None]:
    """Cohen's kappa on each label's presence.

    With more than two annotators, the mean over their pairs, weighted by the sentences that a
    pair shares. A pair that never, or always, gave the label has no kappa for it.
    """
    by_pair: dict[tuple[Hashable, Hashable], list[tuple[Labels, Labels]]] = defaultdict(list)
    for unit in units:
        for one, other in combinations(sorted(unit), 2):
            by_pair[one, other].append((unit[one], unit[other]))
    weighted: dict[str, list[tuple[float, int]]] = {}
    for judged in by_pair.values():
        first = Counter(label for one, _ in judged for label in one)
        second = Counter(label for _, other in judged for label in other)
        differing = Counter(label for one, other in judged for label in one ^ other)
        count = len(judged)
        for label in first.keys() | second.keys():
            by_chance = first[label] + second[label] - 2 * first[label] * second[label] / count
            kappas = weighted.setdefault(label, [])
            if by_chance:
                kappas.append((1 - differing[label] / by_chance, count))
    return {label: _weighted_mean(weighted[label]) for label in sorted(weighted)}


def _weighted_mean(figures: Sequence[tuple[float, int]]) -> float | None:
    total = sum(weight for _, weight in figures)
    return sum(figure * weight for figure, weight in figures) / total if total else None


def _membership(sets: Sequence[Labels]) -> csr_array:
    column = {label: place for place, label in enumerate(frozenset().union(*sets))}
    cells = [(row, column[label]) for row, labels in enumerate(sets) for label in labels]
    return csr_array((np.ones(len(cells)), np.array(cells).T), shape=(len(sets), len(column)))


def _masi(common: NDArray[Any], one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.float64]:
    """From the sizes of two sets and of their intersection."""
    union = one + other - common
    jaccard = np.where(union == 0, 1, common / np.maximum(union, 1))
    monotonicity = np.where(common == union, 3, np.where(common == np.minimum(one, other), 2, 1))
    return np.asarray(1 - jaccard * monotonicity / 3, np.float64)
