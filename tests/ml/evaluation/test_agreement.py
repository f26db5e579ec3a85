import random

import pytest
from nltk.metrics import masi_distance
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from ml.evaluation.agreement import krippendorff_alpha, label_kappas, measure_agreement

LABELS = "abcdef"


def random_units(seed, annotators, present=1.0):
    chance, units = random.Random(seed), []
    for _ in range(300):
        truth = {label for label in LABELS if chance.random() < 0.2}
        units.append(
            {
                who: frozenset(truth ^ {label for label in LABELS if chance.random() < 0.08})
                for who in range(annotators)
                if chance.random() < present
            }
        )
    return units


@pytest.mark.parametrize(("annotators", "present"), [(2, 1.0), (3, 1.0), (4, 0.6)])
def test_alpha_is_nltks(annotators, present):
    units = random_units(annotators, annotators, present)
    data = [(who, item, labels) for item, unit in enumerate(units) for who, labels in unit.items()]
    # NLTK divides by zero on two empty sets.
    task = AnnotationTask(data, lambda one, other: masi_distance(one, other) if one | other else 0)
    assert 0.3 < task.alpha() < 0.8
    assert krippendorff_alpha(units) == pytest.approx(task.alpha(), abs=1e-9)


def sklearn_kappa(units, label, pair):
    both = [unit for unit in units if set(pair) <= unit.keys()]
    return cohen_kappa_score(*([label in unit[who] for unit in both] for who in pair)), len(both)


def test_two_annotators_kappa_is_scikit_learns():
    units = random_units(0, 2, 0.9)
    expected = {label: sklearn_kappa(units, label, (0, 1))[0] for label in LABELS}
    assert label_kappas(units) == pytest.approx(expected)


def test_more_annotators_pairs_are_weighted_by_what_they_share():
    units = random_units(0, 3, 0.6)
    pairs = [sklearn_kappa(units, "a", pair) for pair in ((0, 1), (0, 2), (1, 2))]
    expected = sum(kappa * count for kappa, count in pairs) / sum(count for _, count in pairs)
    assert label_kappas(units)["a"] == pytest.approx(expected)


def test_what_is_undefined_is_none():
    none, cost = frozenset(), frozenset({"cost"})
    alone = measure_agreement([{"ann": cost}, {"bo": none}])
    assert (alone.sentences, alone.identical, alone.alpha, alone.kappas) == (0, None, None, {})
    same = measure_agreement([{"ann": cost, "bo": cost}] * 2)
    assert (same.identical, same.alpha, same.kappas) == (1, None, {"cost": None})
    perfect = measure_agreement([{"ann": cost, "bo": cost}, {"ann": none, "bo": none}])
    assert (perfect.alpha, perfect.kappas) == (1, {"cost": 1})
