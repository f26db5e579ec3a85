"""The essay model's second stage, with the real cross-encoder. The essays are model-written."""

from functools import cache

import pytest

from ml import ArgumentModel
from ml.arguments import model as model_module
from ml.entailment import CachingCrossEncoder, CrossEncoderUnavailable, load_cross_encoder

CURFEWS = (
    "Should towns have a curfew for teenagers?",
    [
        "Curfews keep teenagers out of trouble.",
        "A curfew keeps young people away from trouble.",
        "With a curfew, teenagers stay out of trouble.",
    ],
    [
        "Curfews should not keep teenagers out of trouble.",
        "A curfew does not keep young people away from trouble.",
    ],
)
PRICES = (
    "Was geschieht, wenn die Zinsen steigen?",
    [
        "Die Preise für Wohnungen sinken dann.",
        "Dann sinken die Preise der Wohnungen.",
        "Wohnungen werden billiger, ihre Preise sinken.",
    ],
    ["Die Preise für Wohnungen steigen dann.", "Dann steigen die Preise der Wohnungen."],
)
BOGS = (
    "Pitäisikö suot ennallistaa?",
    [
        "Ennallistaminen vähentää tulvia.",
        "Tulvat vähenevät ennallistamisen ansiosta.",
        "Ennallistaminen vähentää kevään tulvia selvästi.",
    ],
    ["Ennallistaminen ei vähennä tulvia.", "Tulvat eivät vähene ennallistamisen ansiosta."],
)


@cache
def reader():
    return CachingCrossEncoder(load_cross_encoder())


def model_of(issue, *more, **options):
    prompt, one_side, other_side = issue
    essays = [[text] for text in (*one_side, *other_side, *more)]
    return ArgumentModel(prompt, essays, **{"cross_encoder": reader(), **options})


def likely(model, name="a"):
    return [row for row, score in enumerate(model.scores(name)) if score > 0.5]


@pytest.mark.parametrize("issue", [CURFEWS, PRICES, BOGS])
def test_the_other_side_is_not_suggested(issue):
    alike, model = model_of(issue, second_stage=False), model_of(issue, cross_encoder=None)
    for one in (alike, model):
        one.describe("a", issue[1][0])
    assert 3 in likely(alike)
    assert {0, 2} <= set(likely(model)) <= {0, 1, 2}


@pytest.mark.parametrize("issue", [CURFEWS, PRICES, BOGS])
def test_a_sentence_is_not_clustered_with_its_opposite(issue):
    alike, parted = model_of(issue, second_stage=False).clusters(), model_of(issue).clusters()
    assert set(alike[:3]) & set(alike[3:]) - {-1}
    assert not set(parted[:3]) & set(parted[3:]) - {-1}
    assert max(parted) >= 0


def test_a_claim_that_is_doubted_or_only_quoted_is_not_suggested():
    model = model_of(
        CURFEWS,
        "I do not think that curfews keep teenagers out of trouble.",
        "do curfews keep teenagers out of trouble or do they just annoy them.",
        "In my opinion curfews keep teenagers out of trouble.",
        "I am sure that curfews keep teenagers out of trouble.",
    )
    model.describe("a", CURFEWS[1][0])
    assert {0, 7, 8} <= set(likely(model)) <= {0, 1, 2, 7, 8}


def test_a_late_opposite_joins_no_cluster():
    assert model_of(CURFEWS).clusters(earlier=[7, 7]) == [7, 7, 7, -1, -1]


def test_examples_are_read_against_the_most_typical_or_against_a_name_that_states_the_point():
    model = model_of(CURFEWS)
    model.describe("a", "", examples=[(essay, 0) for essay in range(4)])
    assert likely(model) == [0, 1, 2]
    model, name = model_of(CURFEWS), "Curfews do not keep teenagers out of trouble"
    model.describe(name, "", examples=[(essay, 0) for essay in range(5)])
    assert likely(model, name) == [3, 4]


def test_an_argument_takes_both_sides_if_the_grader_confirms_both():
    model = model_of(CURFEWS, "Curfews never keep teenagers out of trouble.")
    model.describe("a", CURFEWS[1][0])
    assert 5 not in likely(model)
    for essay in (0, 3, 4):
        model.decide(essay, 0, "a", True)
    assert likely(model) == list(range(6))


def test_copying_the_question_makes_no_argument():
    model = model_of(CURFEWS, "Do curfews keep teenagers out of trouble?")
    model.describe("a", CURFEWS[1][0])
    assert likely(model) == [0, 1, 2]


def test_each_text_is_read_once_and_only_if_it_is_a_candidate():
    asked = []

    class Counting:
        name = revision = "counting"

        def read(self, pairs, *, tuned=False):
            asked.extend(text for text, _claim in pairs)
            return reader().read(pairs)

    model = model_of(CURFEWS, *CURFEWS[1], "My cat likes fish.", cross_encoder=Counting())
    model.describe("a", CURFEWS[1][0])
    model.predict()
    model.decide(1, 0, "a", True)
    model.predict()
    assert sorted(asked) == sorted([*CURFEWS[1], *CURFEWS[2]])


def test_no_other_model_stands_in_and_exact_terms_need_none(monkeypatch, tmp_path):
    missing = lambda: load_cross_encoder(str(tmp_path))  # noqa: E731
    monkeypatch.setattr(model_module, "load_cross_encoder", missing)
    model, terms = (model_of(CURFEWS, cross_encoder=None, matching=m) for m in ("both", "terms"))
    for one in (model, terms):
        one.describe("a", CURFEWS[1][0])
    with pytest.raises(CrossEncoderUnavailable):
        model.predict()
    assert 0 in likely(terms)
    assert len(terms.clusters()) == 5
