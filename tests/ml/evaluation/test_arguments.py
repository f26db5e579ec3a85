import json
from collections import Counter
from dataclasses import astuple
from functools import partial
from itertools import permutations
from math import log

import numpy as np
import pytest

from ml import ArgumentModel
from ml.datasets.cohorts import LabelledCohort, read_labelled_cohorts
from ml.datasets.errors import DatasetError
from ml.encoders import load_encoder
from ml.evaluation.arguments.baseline import BaselineArgumentModel
from ml.evaluation.arguments.model import (
    cluster_agreement,
    matching_f1,
    outlasting_a_rejection,
    retrieval_map,
)
from ml.evaluation.arguments.pairs import Pair, pair_scores, shuffled
from ml.evaluation.arguments.statistics import Statistics, dataset_statistics
from ml.evaluation.clustering import clustering_scores, true_cluster_count, ward_by_count
from ml.evaluation.retrieval import retrieval_scores
from tests.support.samples.classes import shared_file


def at_angles(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


class Angles:
    """An encoder of texts that are numbers of degrees."""

    name = revision = "angles"

    def encode(self, texts):
        return at_angles(*map(float, texts))


def sets(*names):
    return [set(letters) for letters in names]


def cohort_of(*labels, **fields):
    """An essay of one sentence for each label."""
    return LabelledCohort("", [[str(row)] for row in range(len(labels))], sets(*labels), **fields)


def test_mean_average_precision_on_a_case_worked_by_hand():
    vectors = at_angles(0, 10, 30, 70)
    # The first finds the third at rank 2, the third finds it at rank 2, and the second has no
    # match. The last shares "b" with the third: ranks 1 for it, and 3 for the third.
    labels = [{"a"}, set(), {"a", "b"}, {"b"}]
    expected = (1 / 2 + (1 / 2 + 2 / 3) / 2 + 1) / 3
    assert retrieval_scores(vectors, labels).map == pytest.approx(expected)
    assert retrieval_scores(vectors, [set()] * 4) is None


def test_the_six_retrieval_metrics_on_a_case_worked_by_hand():
    scores = retrieval_scores(at_angles(0, 10, 25, 45, 100), sets("a", "a", "a", "", "a"))
    # The four queries find theirs at ranks 124, 124, 134 and 234. Ranks 1 to 4 are 0, 1/3, 2/3, 1.
    assert scores.first == pytest.approx((0 + 0 + 0 + 1 / 3) / 4)
    assert scores.median == pytest.approx((1 / 3 + 1 / 3 + 2 / 3 + 2 / 3) / 4)
    assert scores.mean == pytest.approx((4 / 9 + 4 / 9 + 5 / 9 + 6 / 9) / 4)
    assert scores.last == 1
    assert scores.mrr == pytest.approx((1 + 1 + 1 + 1 / 2) / 4)
    precisions = 2 * (1 + 1 + 3 / 4) + (1 + 2 / 3 + 3 / 4) + (1 / 2 + 2 / 3 + 3 / 4)
    assert scores.map == pytest.approx(precisions / 12)
    assert astuple(retrieval_scores(at_angles(0, 90), sets("a", "a"))) == (0, 0, 0, 0, 1, 1)


def test_ties_gain_nothing_from_the_order_of_the_file():
    labels = sets(*"a" * 20, *[""] * 580)
    assert retrieval_scores(np.zeros((600, 2)), labels).map < 0.15


def test_the_three_clustering_metrics_against_their_definitions():
    clusters, labels, own = [0, 0, 0, 1, 1, 1], sets("a", "a", "b", "b", "", ""), "aabbxy"
    scores = clustering_scores(clusters, labels)
    # Of 15 pairs, 2 share a label, 6 a cluster and 1 both; by chance, 2 × 6 / 15 would.
    assert scores.ari == pytest.approx((1 - 0.8) / ((2 + 6) / 2 - 0.8))
    assert scores.accuracy == (2 + 1) / 6

    def entropy(items):
        return -sum(count / 6 * log(count / 6) for count in Counter(items).values())

    def mutual(names):
        return entropy(names) + entropy(clusters) - entropy(zip(names, clusters, strict=True))

    chance = np.mean([mutual(order) for order in permutations(own)])
    most = (entropy(own) + entropy(clusters)) / 2
    assert scores.ami == pytest.approx((mutual(own) - chance) / (most - chance))
    assert (scores.ari_sd, scores.ami_sd) == pytest.approx((0, 0))
    assert true_cluster_count(labels) == 4
    assert true_cluster_count(sets("abc", "a")) == 2


def test_one_of_several_labels_is_drawn_fifty_times():
    scores = clustering_scores([0, 0, 1, 1], sets("a", "ab", "b", "b"))
    # Both indices are 1 when the draw is "a", and 0 when it is "b".
    share = round(scores.ari * 50) / 50
    assert 0.3 < share < 0.7
    assert astuple(scores) == pytest.approx((share, (share * (1 - share)) ** 0.5) * 2 + (1,))


@pytest.mark.parametrize("width", [1, 20])
def test_the_linkage_is_wards(width):
    # 4 is nearer to the zeros than to 9, but joining them costs 16 × 4/5 against 25 × 1/2.
    points = np.outer([0, 0, 0, 0, 4, 9], np.ones(width))
    assert ward_by_count(points, 2) in ([0, 0, 0, 0, 1, 1], [1, 1, 1, 1, 0, 0])
    assert ward_by_count(points, 7) == [0, 1, 2, 3, 4, 5]


def test_dataset_statistics():
    essays = LabelledCohort("", [["1", "2"], ["3"]], sets("abc", "", "a"))
    assert dataset_statistics([essays, cohort_of("a")]) == Statistics(3, 4, 4, 1.25, [1, 2, 0, 1])


def test_both_readings_of_the_unclustered():
    class Model:
        def __init__(self, prompt, essays):
            pass

        def clusters(self):
            return [0, 0, -1, -1, 0, -1]

    scores = cluster_agreement([cohort_of("a", "a", "b", "b", "", ""), cohort_of("a")], Model)
    # Alone, in bits: information 1, by chance 1/3 × 1 + 2/3 × 1/2, and entropies 1 and 1.5.
    assert astuple(scores) == pytest.approx(((1 - 2 / 3) / (1.25 - 2 / 3), 1, 0.5))
    assert cluster_agreement([cohort_of("a", "a", "")], Model) is None


def test_f1_counts_each_unread_essay_and_argument_once():
    made = []

    class Model:
        def __init__(self, prompt, essays):
            self.described, self.read = {}, {}
            self.describe, self.record = self.described.__setitem__, self.read.__setitem__
            made.append(self)

        def predict(self):
            return [sets("", "") if row in self.read else sets("", "axy") for row in range(10)]

    cohort = LabelledCohort("", [["1", "2"]] * 10, sets("ab", "a") * 10, descriptions={"a": "A"})
    # Each unread essay has a and b, and is given a, x and y.
    assert astuple(matching_f1([cohort], Model)) == pytest.approx((2 / 5, 1 / 3, 1 / 2, 0, 1))
    assert all(model.described == {"a": "A"} for model in made)
    assert [list(model.read.values()) for model in made] == [[sets("ab", "a")] * 2] * 5
    assert len({frozenset(model.read) for model in made}) > 1
    assert matching_f1([cohort_of("a")], Model) is None


def test_cohorts_that_share_a_prompt_are_measured_as_two_sides_of_one_class():
    def side(prompt, name, *angles):
        essays = [[angle] for angle in angles]
        return LabelledCohort(prompt, essays, [{name}] * len(essays), "", {name: angles[0]})

    cohorts = [side("Why?", "a", "0", "10", "80"), side("How?", "c", "0"), side("Why?", "b", "90")]
    make = partial(BaselineArgumentModel, encoder=Angles())
    found = matching_f1(cohorts, make, share_read=0, sides_together=True)
    assert (found.f1, found.right_side) == (3 / 4, 3 / 4)
    assert matching_f1(cohorts[:2], make, sides_together=True) is None


def test_a_rejection_is_of_the_likeliest_wrong_suggestion():
    class Model:
        def __init__(self, prompt, essays):
            self.rejected = None

        def describe(self, name, description):
            pass

        def decide(self, essay, sentence, name, present):
            self.rejected = essay

        def forget(self, essay, sentence, name):
            self.rejected = None

        def scores(self, name):
            return {None: [0.9, 0.8, 0.1, 0.6, 0.7], 4: [0.9, 0.4, 0.9, 0.6, 0]}[self.rejected]

    cohort = LabelledCohort("", [["1"]] * 5, sets("a", "a", "a", "", ""), descriptions={"a": "A"})
    assert outlasting_a_rejection([cohort], Model) == 1 / 2


def test_the_plain_model():
    model = BaselineArgumentModel("", [["0", "50"], ["80"], ["200"]], encoder=Angles())
    model.describe("a", "10")
    assert model.predict() == [sets("a", "a"), sets(""), sets("")]
    model.record(1, sets("b"))
    assert model.predict() == [sets("a", "b"), sets("b"), sets("")]

    # Cohorts count equally, whatever their size: these have 1 and 1/2.
    cohorts = [cohort_of("a", "a", "a", "a"), cohort_of("a", "", "a")]
    assert retrieval_map(cohorts, partial(BaselineArgumentModel, encoder=Angles())) == 0.75


def test_pair_scores_on_a_case_worked_by_hand():
    pairs = [Pair("0", "80", 1), Pair("0", "40", 2), Pair("0", "60", 3), Pair("0", "10", 4)]
    # The cosines rank 1, 3, 2, 4; of four paraphrase-and-other couples, three are in order.
    expected = pytest.approx((1 - 6 * 2 / (4 * 15), 3 / 4))
    assert astuple(pair_scores(pairs, Angles().encode)) == expected
    assert astuple(pair_scores(shuffled(pairs * 150), Angles().encode)) == expected
    assert shuffled(range(99), 5) == shuffled(range(99), 5) != shuffled(range(99), 5, seed=1)
    with pytest.raises(DatasetError, match="both paraphrases"):
        pair_scores(pairs[:2], Angles().encode)


ROW = {"cohort": "c", "prompt": "Why?", "essay_id": 1, "position": 0, "text": "A", "labels": ["a"]}


def test_a_gold_file_is_put_in_order_and_given_its_descriptions(tmp_path):
    rows = [
        ROW | {"position": 10, "text": "B\u2028", "labels": []},
        ROW | {"cohort": "d", "labels": [7]},
        ROW | {"essay_id": "1", "position": 2},
    ]
    lines = "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    (tmp_path / "gold.v2.jsonl").write_text(lines, "utf-8-sig")
    (tmp_path / "gold.v2.labels.json").write_text('{"a": "First", "unused": "Other"}')
    assert read_labelled_cohorts(tmp_path / "gold.v2.jsonl") == [
        LabelledCohort("Why?", [["A", "B\u2028"]], sets("a", ""), "c", {"a": "First"}),
        LabelledCohort("Why?", [["A"]], sets("7"), "d"),
    ]
    for content in ("{", '["a"]', '{"a": 1}'):
        (tmp_path / "gold.v2.labels.json").write_text(content)
        with pytest.raises(DatasetError, match="labels.json"):
            read_labelled_cohorts(tmp_path / "gold.v2.jsonl")


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (b"{", "not JSON Lines"),
        (b"[]", "a JSON object"),
        (b'"\xe4"', "not UTF-8"),
        (b"{}", "needs “cohort”"),
        ({"labels": "ab"}, "a list of names"),
        ({"labels": [None]}, "a list of names"),
        ({"labels": [""]}, "a list of names"),
        ({"text": 5}, "“text” must be text"),
        ({"text": "\ud83d"}, "half of an escaped character"),
        ({"position": "1"}, "a whole number"),
        ({"position": 0}, "already has a sentence at position 0"),
        ({"prompt": "How?"}, "another prompt"),
    ],
)
def test_a_fault_in_a_gold_file_is_named_with_its_line(second, complaint, tmp_path):
    if isinstance(second, dict):
        second = json.dumps(ROW | {"position": 1} | second).encode()
    (tmp_path / "gold.jsonl").write_bytes(json.dumps(ROW).encode() + b"\n\n" + second)
    with pytest.raises(DatasetError, match=f"gold.jsonl, line 3: .*{complaint}"):
        read_labelled_cohorts(tmp_path / "gold.jsonl")


def test_a_models_map_is_that_of_its_vectors():
    cohort = LabelledCohort("0", [["10"], ["40"], ["60"], ["80"]], sets("a", "a", "b", "b"))
    model = retrieval_map([cohort], partial(ArgumentModel, encoder=Angles()))
    vectors = ArgumentModel(cohort.prompt, cohort.essays, encoder=Angles()).vectors()
    assert model == retrieval_scores(vectors, cohort.labels).map


@pytest.mark.quality
def test_argkp_floor():
    cohorts = read_labelled_cohorts(shared_file("data/arguments/argkp2021/dev.jsonl"))
    assert retrieval_map(cohorts, partial(ArgumentModel, encoder=load_encoder())) >= 0.6
