import csv

import numpy as np
import pytest

from ml import ArgumentModel, split_sentences
from ml.text.phrases import key_phrases
from tests.support.samples.classes import CARS, CARS_ESSAYS, SAMPLE

AIR, SHOPS = [0, 3, 5], [1, 4, 6]


def sentences_of(text):
    return [text[start:end] for start, end in split_sentences(text)]


def cars(**options):
    return ArgumentModel(CARS, [sentences_of(text) for text in CARS_ESSAYS.values()], **options)


def likely(model, name):
    return [row for row, score in enumerate(model.scores(name)) if score > 0.5]


def test_recurring_points_cluster_and_the_rest_do_not():
    clusters = np.array(cars().clusters())
    found = [np.flatnonzero(clusters == number).tolist() for number in range(clusters.max() + 1)]
    assert sorted(found) == [AIR, SHOPS]


def test_key_phrases_are_what_sets_a_cluster_apart():
    model = cars()
    clusters = model.clusters()
    phrases = key_phrases([text for essay in model.essays for text in essay], clusters, "en")
    assert {"exhaust", "air"} <= set(" ".join(phrases[clusters[0]]).split())
    assert {"shops", "lose", "customers"} <= set(" ".join(phrases[clusters[1]]).split())


def test_finnish_essays_cluster_by_point():
    with (SAMPLE / "finnish-essay.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    essays = [sentences_of(row["answer"]) for row in rows]
    model = ArgumentModel(rows[0]["question"], essays, second_stage=False)
    sentences = [text for essay in model.essays for text in essay]
    cluster_of = dict(zip(sentences, model.clusters(), strict=True))

    def commonest(stem):
        numbers = [number for text, number in cluster_of.items() if stem in text.lower()]
        return max(numbers, key=numbers.count)

    assert model.language == "fi"
    assert len({commonest("hiil"), commonest("tulv"), commonest("karpalo"), -1}) == 4


def test_a_description_finds_its_sentences():
    model = cars()
    model.describe("air", "Cars pollute the air, which is bad for health")
    model.describe("shops", "Businesses lose trade")
    assert (likely(model, "air"), likely(model, "shops")) == (AIR, SHOPS)
    assert model.predict()[0] == [{"air"}, {"shops"}]
    assert model.predict()[-1] == []


@pytest.mark.parametrize("matching", ["both", "meaning", "terms"])
def test_an_argument_without_rivals_suggests_only_close_matches(matching):
    model = cars(matching=matching)
    model.describe("only", "Shops lose customers")
    assert likely(model, "only") == SHOPS
    model.describe("only", "Buses are too expensive for families")
    assert likely(model, "only") == []


def test_a_sentence_goes_to_the_nearer_of_two_rivals():
    model = cars()
    model.describe("shops", "Shops lose customers")
    model.describe("small shops", "Small shops lose customers")
    assert (likely(model, "shops"), likely(model, "small shops")) == ([1, 6], [4])


def test_fineness_changes_how_many_clusters_there_are():
    with (SAMPLE / "finnish-essay.csv").open(encoding="utf-8") as file:
        essays = [sentences_of(row["answer"]) for row in csv.DictReader(file)]
    vectors = ArgumentModel("", essays).vectors()
    broad, normal, fine = (
        max(
            ArgumentModel("", essays, vectors=vectors, fineness=step, second_stage=False).clusters()
        )
        for step in (-2, 0, 2)
    )
    assert broad < normal < fine


def test_one_read_essay_labels_the_others():
    model = cars()
    model.record(0, [{"air"}, {"shops"}])
    assert model.predict()[2] == [{"shops"}, {"air"}]


def test_a_read_essay_lacks_arguments_named_later():
    model = cars()
    model.record(0, [set(), set()])
    model.describe("air", "Exhaust fumes pollute the air")
    assert model.predict()[0] == [set(), set()]


def test_a_rejection_lowers_like_sentences_until_it_is_forgotten():
    model = cars()
    model.describe("air", "", examples=[(0, 0), (1, 1), (2, 1), (3, 0)])
    before = model.scores("air")
    assert likely(model, "air")[-1] == 6
    model.decide(0, 1, "air", False)
    model.decide(2, 0, "air", False)
    assert likely(model, "air") == AIR
    assert model.scores("air")[1] == 0
    model.forget(0, 1, "air")
    model.forget(2, 0, "air")
    assert model.scores("air") == before


def test_confirming_suggestions_does_not_widen_the_argument():
    model = cars()
    examples = [(0, 0), (1, 1), (2, 1), (3, 0)]
    model.describe("air", "", examples=examples)
    before = model.scores("air")
    for essay, sentence in examples:
        model.decide(essay, sentence, "air", True)
    assert model.scores("air")[1] == pytest.approx(before[1], rel=0.05)


def test_stored_vectors_give_the_same_answers():
    first = cars()
    second = cars(vectors=first.vectors())
    for model in (first, second):
        model.describe("air", "dirty air")
    assert second.clusters() == first.clusters()
    assert second.scores("air") == pytest.approx(first.scores("air"), abs=1e-3)


def test_reading_order_covers_the_class():
    model = cars()
    read = []
    while (essay := model.next_to_read()) is not None:
        read.append(essay)
        model.record(essay, [{"any"} for _ in model.essays[essay]])
    assert sorted(read) == list(range(6))


@pytest.mark.parametrize(
    ("essays", "clusters"),
    [
        ([], []),
        ([[], []], []),
        ([["Exhaust harms lungs.", "Exhaust harms our lungs."]], [-1, -1]),
        ([["Exhaust harms lungs.", "Shops lose money."]] * 3, [0, 1] * 3),
        ([["Exhaust harms lungs."]] * 3, [0] * 3),
        ([["?"], ["!"]], [-1, -1]),
    ],
)
def test_degenerate_classes(essays, clusters):
    model = ArgumentModel(CARS, essays)
    model.describe("air", "dirty air")
    assert model.clusters() == clusters
    assert len(model.vectors()) == len(model.scores("air")) == len(clusters)


def test_bad_calls_are_refused():
    with pytest.raises(TypeError, match="list of sentences"):
        ArgumentModel(CARS, ["An essay as one string."])
    with pytest.raises(ValueError, match="one per sentence"):
        cars().record(0, [{"air"}])
    with pytest.raises(KeyError, match="no argument named"):
        cars().scores("air")


def test_earlier_clusters_are_kept_whatever_their_numbers():
    air, shops = "Exhaust fumes pollute the air.", "Shops would lose their customers."
    essays = [[air, shops], ["The air is polluted by exhaust.", "Shops will lose customers."]]
    late = ["Small shops lose many customers.", "Exhaust pollutes our air."]
    model = ArgumentModel("Should cities ban cars?", [*essays, late])
    assert model.clusters(earlier=[70, 9, 70, 9]) == [70, 9, 70, 9, 9, 70]
    assert model.clusters(earlier=[-1] * 4) == model.clusters(earlier=[]) == [-1] * 6
    with pytest.raises(ValueError, match="more numbers"):
        model.clusters(earlier=[0] * 7)
