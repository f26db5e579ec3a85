"""The classes here are model-written."""

from itertools import product

import numpy as np
import pytest

from ml.short_answers.rubric.model import RubricModel, split_reference
from ml.short_answers.rubric.scoring import ItemMark, Scoring
from tests.support.stand_in.letter_reader import READER

NAN = float("nan")
QUESTION = "How does a plant feed?"
ROOTS, LEAVES = "Roots absorb water from the soil.", "Leaves capture sunlight for photosynthesis."
KINDS = [f"{ROOTS} {LEAVES}", ROOTS, LEAVES, "Plants look pretty during spring."]
ENDINGS = [
    "",
    " I think.",
    " We saw that.",
    " That is all.",
    " It is so.",
    " Yes.",
    " OK.",
    " Done.",
]
ANSWERS = [text + ending for ending, text in product(ENDINGS, KINDS)]


def plants(items, **options):
    return RubricModel(QUESTION, KINDS[:1], ANSWERS, items, 2, cross_encoder=READER, **options)


def test_the_real_model_finds_points_in_other_words_and_their_sentences():
    answers = [
        "It is green. They take up water through their roots. The leaves catch the sun's light.",
        "The roots suck up water out of the ground.",
        "Plants eat at night. Roots cannot take in any water.",
        "",
    ]
    items = {"Roots absorb water.": 1, "Leaves capture sunlight.": 1}
    model = RubricModel(QUESTION, KINDS[:1], answers, items, 2)
    both, one, denial, _blank = (list(model.predict_items(row).values()) for row in range(4))
    assert [item.sentence for item in both] == [
        "They take up water through their roots.",
        "The leaves catch the sun's light.",
    ]
    assert [item.is_likely for item in (*both, *one, *denial)] == [True] * 3 + [False] * 3
    assert denial[0].sentence == "Roots cannot take in any water."
    assert model.predict() == [2, 1, 0, 0]
    assert max(model.confidence()[:3]) < 0.8, "a wording alone is never fit to accept"


@pytest.mark.parametrize("names", [("Half right", "Other half"), (LEAVES, ROOTS)])
def test_marks_overrule_a_wording_that_is_poor_or_misleading(names):
    model = plants(dict.fromkeys(names, 1))
    for row in range(24):
        model.record(row, [names, names[:1], names[1:], []][row % 4])
    found = [[one.is_likely for one in model.predict_items(row).values()] for row in range(24, 28)]
    assert found == [[True, True], [True, False], [False, True], [False, False]]
    assert model.predict()[24:] == [2, 1, 1, 0] * 2
    assert not model.predict_items(25)[names[0]].sentence


def test_typed_part_marks_are_learnt_as_levels():
    model = plants({ROOTS: 1, LEAVES: 1})
    assert model.predict()[25] == 1
    for row in range(24):
        model.record(row, points=[2, 0.5, 1.5, 0][row % 4])
    assert model.predict()[24:28] == [2, 0.5, 1.5, 0]


def test_nonsense_does_not_get_full_marks_for_having_no_deduction():
    model = plants({"Misspelt": -2}, starts_from_full=True)
    for row in (0, 4, 8, 12, 16):
        model.record(row, points=2)
    assert model.predict()[3] == 0 or model.confidence()[3] < 0.8


@pytest.mark.parametrize(
    ("scoring", "score", "taught"),
    [
        (Scoring((1, 1, 0), 2), 1, [1, 1, NAN]),
        (Scoring((1, 1, 0), 2), 0, [0, 0, NAN]),
        (Scoring((1, 1), 2), 0.5, [NAN, NAN]),
        (Scoring((1, 2), 3), 1 / 3, [1, 0]),
        (Scoring((1, 2), 3), 0.5, [NAN, NAN]),
        (Scoring((1, 1, 1), 2), 1, [NAN, NAN, NAN]),
        (Scoring((1, 1, -0.5), 2), 0, [0, 0, NAN]),
        (Scoring((1, 1, -0.5), 2), 1, [1, 1, 0]),
        (Scoring((-1, -2), 2, start=2), 1, [0, 0]),
        (Scoring((-1, -2), 2, start=2), 0, [NAN, 1]),
        (Scoring((1,), 2), 1, [NAN]),
    ],
)
def test_points_alone_teach_an_item_only_where_they_imply_it(scoring, score, taught):
    assert scoring.taught_by(ItemMark(score)) == pytest.approx(taught, nan_ok=True)


def test_a_total_hangs_on_the_surest_items_that_give_it():
    present, sureness = np.array([[True, True, True, False]]), np.array([[0.9, 0.6, 0.8, 0.5]])
    assert Scoring((1, 1, 1, 0), 2).deciding(present, sureness).tolist() == [
        [True, False, True, False]
    ]


@pytest.mark.parametrize(
    ("reference", "points"),
    [
        ("Ice floats. It is less dense.", ["Ice floats.", "It is less dense."]),
        ("Reasons:\n- less traffic\n- cleaner air", ["less traffic", "cleaner air"]),
        ("(1) it is cheap (2) it is fast; it scales", ["it is cheap", "it is fast", "it scales"]),
        (
            "Water leaves the cell, so the cell shrinks",
            ["Water leaves the cell", "so the cell shrinks"],
        ),
        ("The Normans won, and William was crowned.", ["The Normans won", "William was crowned."]),
        ("Red, green and blue", ["Red, green and blue"]),
        ("It is even when (x + 1) is odd", ["It is even when (x + 1) is odd"]),
        ("Jää kelluu. Se on kevyempää.", ["Jää kelluu.", "Se on kevyempää."]),
        (" ", []),
    ],
)
def test_a_reference_is_split_into_its_points(reference, points):
    assert split_reference(reference) == points
