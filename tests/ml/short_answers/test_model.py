import csv
import subprocess
import sys

import pytest

from ml import ShortAnswerModel
from tests.support.samples.classes import SAMPLE, SEASONS, SEASONS_ANSWERS, SEASONS_REFERENCE

ADA, BEN, CY, DEE, ELI, FAY, BLANK, OFF_TOPIC = range(8)


def seasons(references=(SEASONS_REFERENCE,), more=()):
    return ShortAnswerModel(SEASONS, list(references), [*SEASONS_ANSWERS.values(), *more])


def test_predicts_from_the_reference_alone():
    credit = seasons().predict()
    assert [one > 0.5 for one in credit] == [True, True] + [False] * 6
    assert credit[BLANK] == 0


def test_the_best_of_several_references_counts():
    assert seasons([SEASONS_REFERENCE, "Bananas are yellow"]).predict()[OFF_TOPIC] > 0.9


def test_like_answers_share_a_group():
    groups = seasons().groups()
    assert groups[ADA] == groups[BEN]
    # "Closer" and "nearer" are as like as "closer" and "further".
    assert groups[CY] == groups[DEE] != groups[ELI]
    assert len({groups[ADA], groups[CY], groups[BLANK], groups[OFF_TOPIC]}) == 4


def test_each_level_divides_the_one_before_and_fineness_divides_more():
    with (SAMPLE / "quiz.csv").open(encoding="utf-8") as file:
        answers = [row["answer"] for row in csv.DictReader(file) if row["question_id"] == "Q1"]
    model = ShortAnswerModel(SEASONS, [], answers)
    for whole, part in zip(model.grouping, model.grouping[1:], strict=False):
        assert len(set(zip(whole, part, strict=True))) == len(set(part))
    assert model.grouping.groups.max() < model.grouping.subgroups.max()
    broad, fine = (
        max(ShortAnswerModel(SEASONS, [], answers, vectors=model.vectors(), fineness=step).groups())
        for step in (-2, 2)
    )
    assert broad < max(model.groups()) < fine


def test_terms_know_no_synonyms_and_need_no_encoder():
    answers = ["The cars are fast", "A fast car", "Automobiles go quickly"]
    terms = ShortAnswerModel("What?", ["Fast cars"], answers, matching="terms", encoder=object())
    assert (terms.vectors() @ terms.vectors()[1]).tolist() == pytest.approx([1, 1, 0], abs=0.1)
    assert [credit > 0.5 for credit in terms.predict()] == [True, True, False]
    meaning, both = (
        ShortAnswerModel("What?", [], answers, matching=how).vectors()
        for how in ("meaning", "both")
    )
    assert meaning[1] @ meaning[2] > both[1] @ both[2] > 0.3


@pytest.mark.parametrize(
    ("question", "reference", "answer"),
    [
        (SEASONS, SEASONS_REFERENCE, SEASONS),
        ("Why does it float?", "It is lighter than water.", "It is not lighter than water."),
        ("When does water boil?", "At 100 degrees.", "At 10 degrees."),
        ("When does water boil?", "At 100 degrees Celsius.", "At 100 degrees Fahrenheit."),
        ("What power does it draw?", "5 mW", "5 MW"),
        ("What is the mass?", "x1 is 5 kg", "x1 is 0.5 kg"),
        ("What is the mass?", "x1 is 5 kg", "x1 is six kg"),
        ("Which will light?", "Bulb B will light.", "Bulb C will light."),
    ],
)
def test_look_alikes_of_the_reference_are_not_correct(question, reference, answer):
    assert ShortAnswerModel(question, [reference], [answer]).predict()[0] < 0.5


def test_a_mark_moves_like_answers_and_forgetting_moves_them_back():
    model = seasons()
    before = model.predict()
    model.record(CY, 1)
    after = model.predict()
    assert after[CY] == after[DEE] == 1
    assert before[ELI] < 0.5 < after[ELI]
    assert after[OFF_TOPIC] < 0.5
    model.forget(CY)
    assert model.predict() == before


def test_marking_only_right_answers_does_not_make_a_misconception_likely():
    with (SAMPLE / "quiz.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["question_id"] == "Q1"]
    answers = [row["answer"] for row in rows]
    model = ShortAnswerModel(SEASONS, [rows[0]["reference_answer"]], answers)
    groups = model.groups()
    for index, group in enumerate(groups):
        if group == groups[0]:
            model.record(index, 1)
    assert model.predict()[answers.index("The Earth is closer to the sun in summer.")] < 0.7


def test_without_a_reference_it_predicts_after_marks():
    model = seasons(references=[""])
    assert (model.predict()[BEN], model.confidence()[BEN]) == (0.5, 0)
    model.record(ADA, 1)
    model.record(CY, 0)
    assert model.predict()[BEN] > 0.5 > model.predict()[ELI]


def test_credit_for_a_blank_teaches_nothing():
    model = seasons()
    before = model.predict()
    model.record(BLANK, 1)
    assert model.predict()[:BLANK] == before[:BLANK]


def test_half_credit_is_not_a_toss_up_of_all_and_nothing():
    answers = ["The axis is tilted", "Its axis is tilted", "The Earth's axis is tilted", "idk"]
    agreed, split = (ShortAnswerModel(SEASONS, [], answers) for _ in range(2))
    for model, scores in ((agreed, (0.5, 0.5)), (split, (0, 1))):
        model.record(1, scores[0])
        model.record(2, scores[1])
    assert agreed.predict()[0] == pytest.approx(0.5, abs=0.1)
    assert agreed.marks()[0] == 0.5 != split.marks()[0]


def test_reading_order_starts_with_doubt_and_covers_the_class():
    model = seasons()
    assert model.predict()[model.next_to_read()] == min(model.predict(), key=lambda c: abs(c - 0.5))
    read = []
    while (index := model.next_to_read()) is not None:
        read.append(index)
        model.record(index, index < CY)
    assert sorted(read) == list(range(8))


@pytest.mark.parametrize(
    ("answers", "correct"),
    [
        ([], []),
        ([SEASONS_REFERENCE], [True]),
        (["", " "], [False] * 2),
        (["no idea"] * 3, [False] * 3),
    ],
)
def test_degenerate_classes(answers, correct):
    model = ShortAnswerModel(SEASONS, [SEASONS_REFERENCE], answers)
    assert model.groups() == [0] * len(answers)
    assert [credit > 0.5 for credit in model.predict()] == correct


def test_bad_calls_are_refused():
    with pytest.raises(ValueError, match="between 0 and 1"):
        seasons().record(0, 2)
    for choice in ({"matching": "words"}, {"fineness": 3}):
        with pytest.raises(ValueError, match=next(iter(choice))):
            ShortAnswerModel(SEASONS, [], [], **choice)
    with pytest.raises(IndexError):
        seasons().record(99, 1)
    with pytest.raises(TypeError):
        ShortAnswerModel(SEASONS, SEASONS_REFERENCE, [])


def test_stored_vectors_need_neither_torch_nor_django():
    program = """
import sys, numpy, ml
model = ml.ShortAnswerModel(
    "q", ["r"], ["a", "b"], vectors=numpy.float32([[1, 0], [0.8, 0.6]]), priors=[0.4, 0.4]
)
model.record(0, 1)
print(model.predict()[1] > 0.5, "torch" in sys.modules, "django" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["True", "False", "False"]
