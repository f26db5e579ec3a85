"""What the default essay model adds to its encoder, and floors under its figures."""

import csv
import json
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

from ml import ArgumentModel, split_sentences
from ml.arguments.adapter import Adapter, shipped_adapter
from ml.datasets.cohorts import LabelledCohort, read_labelled_cohorts
from ml.encoders import CachingEncoder, load_encoder
from ml.evaluation.arguments.model import (
    cluster_agreement,
    matching_f1,
    outlasting_a_rejection,
    retrieval_map,
)
from ml.evaluation.retrieval import retrieval_scores
from ml.training import argument_adapter
from tests.support.samples.classes import CARS, SAMPLE, shared_file


@cache
def encoder():
    return CachingEncoder(load_encoder())


class Recording:
    """The default encoder's vectors under another identity."""

    def __init__(self, name="another", revision="another"):
        self.name, self.revision, self.texts = name, revision, []

    def encode(self, texts):
        self.texts += texts
        return encoder().encode(texts)


def sample(count=40, **options):
    with (SAMPLE / "essay.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[:count]
    essays = [[row["answer"][a:b] for a, b in split_sentences(row["answer"])] for row in rows]
    options = {"encoder": encoder(), "second_stage": False, **options}
    return ArgumentModel(rows[0]["question"], essays, **options)


@pytest.mark.quality
def test_the_first_stages_figures_on_argkp_dev_stay_above_their_floors():
    cohorts = read_labelled_cohorts(shared_file("data/arguments/argkp2021/dev.jsonl"))
    make = partial(ArgumentModel, encoder=encoder(), second_stage=False)
    # The plain model gets 0.52, 0.19 and 0.59.
    assert retrieval_map(cohorts, make) > 0.6
    assert cluster_agreement(cohorts, make).ami_alone > 0.31
    assert matching_f1(cohorts, make, seeds=2).f1 > 0.66
    assert outlasting_a_rejection(cohorts, make) > 0.85


@pytest.mark.quality
def test_reading_keeps_suggestions_on_their_side_of_an_argkp_dev_topic():
    cohorts = read_labelled_cohorts(shared_file("data/arguments/argkp2021/dev.jsonl"))[:2]
    halves = [replace(one, essays=one.essays[::2], labels=one.labels[::2]) for one in cohorts]
    first, second = (
        matching_f1(
            halves,
            partial(ArgumentModel, encoder=encoder(), second_stage=reads),
            share_read=0,
            sides_together=True,
        )
        for reads in (False, True)
    )
    assert second.f1 > max(0.6, first.f1)
    assert second.right_side > max(0.8, first.right_side + 0.05)


def test_words_add_little_to_the_encoders_work():
    recording = Recording()
    model = sample(encoder=recording)
    model.vectors()
    sentences = {text for essay in model.essays for text in essay}
    words = [text for text in recording.texts if text not in {*sentences, model.prompt}]
    assert len(recording.texts) == len(set(recording.texts))
    assert 0 < len(" ".join(words)) < 0.1 * len(" ".join(sentences))


def test_a_text_has_one_vector_whatever_is_encoded_with_it():
    model = sample()
    text = model.essays[0][1]
    alone, among = model.encode([text]), model.encode(["Quokkas nibble.", "", text])
    assert alone[0] == pytest.approx(model.vectors()[1], abs=1e-4)
    assert among[2] == pytest.approx(alone[0], abs=1e-4)
    assert model.encode([]).shape == (0, alone.shape[1])


def test_a_description_on_another_subject_is_not_drawn_to_the_class():
    model = sample()
    for text in ("Enzymes speed up reactions", "The treaty ended the war", "Prime numbers"):
        model.describe("stray", text)
        assert max(model.scores("stray")) < 0.4


def test_points_that_many_students_word_alike_stay_apart():
    points = ["Exhaust harms our lungs.", "Exhaust blackens old buildings.", "Shops lose money."]
    assert ArgumentModel(CARS, [points] * 15, encoder=encoder()).clusters() == [0, 1, 2] * 15


def test_a_handful_of_essays_still_share_clusters():
    clusters = sample(5).clusters()
    assert clusters.count(-1) < len(clusters) / 2


def test_a_sentence_can_make_two_rival_arguments():
    essays = [
        ["Exhaust fumes pollute the air.", "Shops would lose their customers."],
        ["Cars pollute the air, and shops lose customers."],
        ["Disabled people need a car to get around."],
    ]
    model = ArgumentModel(CARS, essays, encoder=encoder())
    model.describe("air", "Cars pollute the air")
    model.describe("shops", "Shops lose customers")
    assert model.predict() == [[{"air"}, {"shops"}], [{"air", "shops"}], [set()]]


@pytest.mark.parametrize("matching", ["both", "meaning", "terms"])
def test_every_step_of_fineness_gives_more_clusters(matching):
    vectors = sample(matching=matching).vectors()
    counts = [
        max(sample(matching=matching, vectors=vectors, fineness=step).clusters())
        for step in (-2, -1, 0, 1)
    ]
    assert counts == sorted(set(counts))


def test_the_adapter_is_only_for_the_encoder_that_it_was_fitted_to():
    adapter, default = shipped_adapter(), sample(8).vectors()
    assert (adapter.encoder_name, adapter.change.shape) == (encoder().name, (384, 384))
    copy = Recording("a/folder", adapter.encoder_revision)
    assert np.allclose(sample(8, encoder=copy).vectors(), default, atol=1e-5)
    assert not np.allclose(sample(8, encoder=Recording()).vectors(), default, atol=1e-2)


def test_an_adapter_learns_what_the_labels_go_by():
    things, colours = ["car", "house", "bird", "shirt"], ["red", "green", "blue"]
    essays = [[f"The {thing} is {colour}."] for thing in things for colour in colours]
    cohort = LabelledCohort("", essays, [{colour} for _ in things for colour in colours])
    unseen = encoder().encode(
        [f"The {thing} is {c}." for thing in ("boat", "cup") for c in colours]
    )
    adapted = argument_adapter.train_adapter([cohort] * 10, encoder()).apply(unseen)
    labels = [{colour} for colour in colours] * 2
    assert retrieval_scores(adapted, labels).map == 1 > retrieval_scores(unseen, labels).map


def test_the_training_command_writes_an_adapter_or_says_why_not(tmp_path, capsys):
    def train(*labels):
        common = {"cohort": "cars", "prompt": CARS, "position": 0}
        rows = (
            {**common, "essay_id": n, "text": f"Point {n} is {name}.", "labels": [name]}
            for n, name in enumerate(labels)
        )
        (tmp_path / "gold.jsonl").write_text("\n".join(map(json.dumps, rows)))
        argument_adapter.main([str(tmp_path / "gold.jsonl"), str(tmp_path / "out.safetensors")])

    with pytest.raises(SystemExit):
        train("air", "shops")
    assert "No two sentences" in capsys.readouterr().err
    train("air", "air", "shops")
    adapter = Adapter.load(tmp_path / "out.safetensors")
    assert adapter.suits(encoder())
    assert adapter.change.any()
