"""What the default model makes of awkward answers. All of them are model-written."""

import csv

import numpy as np
import pytest

from ml import ShortAnswerModel
from ml.entailment import load_cross_encoder
from ml.short_answers.learner import CONFIDENT
from tests.support.samples.classes import SAMPLE

RUST = "Why does a bicycle left in the rain go rusty?"
REFERENCE = "The iron in the frame reacts with oxygen and water to form iron oxide."
RIGHT = [
    "Iron reacts with the water and the oxygen in the air, making iron oxide.",
    "The iron oxidises when it meets water and oxygen.",
    "Oxygen and water react with the iron of the frame.",
    "Water and oxygen turn the iron into iron oxide.",
]
WRONG = ["The rain is dirty and stains it.", "The paint gets cold.", "Because it is old."]
ASIDE = (
    "My brother left his in the garden all last winter. We found it behind the shed in April. "
    "Dad was not pleased, since it had been a birthday present. It took us a weekend to clean. "
)


def credit_of(answer, question=RUST, reference=REFERENCE, classmates=(*RIGHT, *WRONG)):
    return ShortAnswerModel(question, [reference], [answer, *classmates]).predict()[0]


@pytest.mark.parametrize("asides", [(1, 0), (0, 1), (5, 0), (3, 3)])
def test_a_far_longer_answer_is_judged_by_what_it_says_wherever_it_says_it(asides):
    before, after = (ASIDE * count for count in asides)
    assert credit_of(f"{before}{RIGHT[0]} {after}") > 0.5 > credit_of(f"{before}{WRONG[0]} {after}")


def test_a_far_shorter_answer_can_be_right():
    assert credit_of("The iron oxidises.") > credit_of("The paint peels.") + 0.2
    assert credit_of("It forms iron oxide with oxygen.") > 0.5


@pytest.mark.parametrize(
    ("question", "reference", "right", "wrong"),
    [
        (
            "Why did the puddle disappear?",
            "The water evaporated in the heat.",
            "It was so hot that the liquid turned into vapour.",
            "It was so deep that a dog jumped into it.",
        ),
        (
            "What happens to demand when a product's price rises?",
            "Customers buy less of it.",
            "Fewer consumers purchase it.",
            "Factories hire new workers.",
        ),
    ],
)
def test_a_right_answer_needs_none_of_the_key_words(question, reference, right, wrong):
    credit = ShortAnswerModel(question, [reference], [right, wrong]).predict()
    assert credit[0] > 0.5 > credit[1]


def test_half_of_the_reference_earns_credit_between_all_and_none():
    reference = "Plants need sunlight for energy, and they need water from the soil."
    whole, half, none = ShortAnswerModel(
        "What does photosynthesis need?",
        [reference],
        ["Energy from sunlight and water from the soil", "Energy from sunlight", "Time to grow"],
    ).predict()
    assert whole - 0.15 > half > none + 0.15


def test_a_long_reference_does_not_excuse_an_answer_on_another_topic():
    notes = " ".join([REFERENCE, *RIGHT, "Salt speeds this up. Paint, oil or zinc keep air out."])
    notes += " The flaky product crumbles away, exposing fresh metal until the tube has holes."
    assert credit_of(ASIDE * 2, reference=notes, classmates=[]) < 0.4


def test_the_reference_with_other_fillers_is_nearly_certain_however_like_the_question():
    question, reference = "Which metal rusts in the rain?", "Iron is the metal that rusts in rain."
    assert credit_of("I think iron is the metal that rusts in the rain", question, reference) > 0.9


GAMED = [
    RUST,
    "iron, frame, reacts, oxygen, water, form, oxide",
    "oxide water iron oxygen reacts frame",
    "oxygen the to iron with frame form in water reacts the oxide and iron",
    "The iron in the frame does not react with oxygen and water to form iron oxide.",
]


@pytest.mark.parametrize("ending", [".", ", or rust."])
@pytest.mark.parametrize("answer", [*GAMED, "iron frame reacts oxygen water form iron oxide"])
def test_a_gamed_answer_is_not_correct_nor_accepted_on_the_marks_of_honest_ones(answer, ending):
    model = ShortAnswerModel(RUST, [REFERENCE[:-1] + ending], [answer, *RIGHT, *WRONG])
    assert model.predict()[0] < 0.5
    for row in range(1, len(model.answers)):
        model.record(row, row <= len(RIGHT))
        assert model.predict()[0] < 0.5 or model.confidence()[0] < CONFIDENT


@pytest.mark.parametrize(
    "answer",
    [
        "It is false that the wax was melted, freeing the key.",
        "It is not true that the wax was melted, freeing the key.",
        "The wax failed to melt, freeing the key.",
        "wax, melted, freeing, key",
        "wax melted freeing key",
    ],
)
def test_no_number_of_honest_marks_makes_a_gamed_answer_fit_to_accept(answer):
    honest = [
        f"{start} {end}."
        for start in ("The wax melted", "We let the wax melt", "We melted the wax")
        for end in ("and freed the key", "and the key fell out", "so the key was free")
    ]
    reference = "The wax was melted, freeing the key."
    model = ShortAnswerModel("How did you open the box?", [reference], [answer, *honest])
    assert model.predict()[0] <= 0.6
    for row in range(1, len(model.answers)):
        model.record(row, 1)
    assert model.confidence()[0] < CONFIDENT


def test_a_negative_reference_can_be_denied_too():
    reference = "Wood does not conduct electricity."
    assert credit_of(f"It is not true that {reference}", "Why no light?", reference, []) < 0.5
    assert credit_of(f"No, {reference}", "Will it light?", reference, []) > 0.5


def test_a_list_of_finnish_key_words_is_not_correct():
    question, reference = "Miksi jää kelluu?", "Jään tiheys jää nestemäisen veden tiheyttä alemmas."
    assert credit_of("tiheys, nestemäinen, vesi, alemmas", question, reference, []) < 0.5


@pytest.mark.parametrize(
    ("question", "reference", "answer"),
    [
        (
            "Name the states of matter.",
            "They are the solid, the liquid and the gas.",
            "gas, solid, liquid",
        ),
        ("Name the states of matter.", "It is a solid, a liquid or a gas.", "gas, solid, liquid"),
        ("Name the colours.", "The colours are red and yellow and blue.", "red, yellow, blue"),
        ("Name the inputs.", "The inputs are carbon dioxide and water.", "carbon dioxide, water"),
        (
            "What does the heart do?",
            "It pumps the blood around the body.",
            "pumps blood around body",
        ),
        (RUST, REFERENCE, "Iron reacts with oxygen, forming iron oxide"),
    ],
)
def test_a_terse_answer_or_a_wanted_list_is_not_taken_for_gaming(question, reference, answer):
    assert ShortAnswerModel(question, [reference], [answer], second_stage=False).predict()[0] > 0.5


def test_a_sentence_with_a_short_last_clause_is_no_list():
    reference = "If a young animal drinks milk, that animal is a mammal."
    assert (
        credit_of("milk, young, mammal, drinks, animal", "How can you tell?", reference, []) < 0.5
    )


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("pressure = force / area", "pressure = force * area"),
        ("profit = revenue - cost", "profit = revenue / cost"),
        ("revenue - cost", "revenue + cost"),
        ("Na+", "Na-"),
        ("A ∩ B", "A ∪ B"),
    ],
)
def test_another_sign_is_wrong_and_shares_no_group(reference, answer):
    model = ShortAnswerModel("Write it down.", [reference], [answer, reference])
    assert model.predict()[0] < 0.5
    assert model.grouping.kinds[0] != model.grouping.kinds[1]


@pytest.mark.parametrize(
    ("answer", "reference", "is_restated"),
    [
        ("Because the price falls, supply rises.", "The price falls because supply rises.", False),
        ("I think because supply rises!", "Supply rises.", True),
        ("O(n)", "O(n!)", False),
    ],
)
def test_only_a_true_restatement_overrules_the_predictor(answer, reference, is_restated):
    class Stern:
        def credit(self, question, reference, answers, encoder, language):
            return np.zeros(len(answers))

    model = ShortAnswerModel("Explain.", [reference], [answer], head=Stern())
    assert (model.predict()[0] > 0.5) == is_restated


@pytest.mark.parametrize("answer", GAMED)
def test_the_guards_hold_for_any_predictor(answer):
    class Generous:
        def credit(self, question, reference, answers, encoder, language):
            return np.full(len(answers), 0.9)

    model = ShortAnswerModel(RUST, [REFERENCE], [answer, RIGHT[0]], head=Generous())
    assert model.predict()[0] < 0.5 < model.predict()[1]


def test_a_misconception_stays_wrong_however_popular():
    popular = [
        f"{start} {end}."
        for start in ("The rain is dirty and", "Dirty rain", "Mud in the rain", "The dirty rain")
        for end in ("stains it", "stains it brown", "leaves brown stains", "makes it brown")
    ]
    credit = ShortAnswerModel(RUST, [REFERENCE], [*RIGHT[:2], *popular]).predict()
    assert min(credit[:2]) > 0.5 > max(credit[2:])


def test_a_class_is_not_graded_on_a_curve():
    assert min(ShortAnswerModel(RUST, [REFERENCE], RIGHT).predict()) > 0.5
    assert max(ShortAnswerModel(RUST, [REFERENCE], WRONG).predict()) < 0.5


def test_two_answers_that_several_wrote_are_not_grouped_to_make_up_numbers():
    with (SAMPLE / "quiz.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    question, reference = rows[0]["question"], rows[0]["reference_answer"]
    answers = [row["answer"] for row in rows if row["question"] == question]
    group_of = dict(
        zip(answers, ShortAnswerModel(question, [reference], answers).groups(), strict=True)
    )
    tilt, distance = "The tilt of the Earth's axis.", "The Earth is closer to the sun in summer."
    assert group_of[tilt] != group_of[distance]


@pytest.mark.parametrize(
    ("question", "reference", "right", "opposite"),
    [
        (
            "What does a higher interest rate do to borrowing?",
            "Borrowing falls because loans cost more.",
            "People borrow less, as loans are dearer.",
            "Borrowing rises because loans cost more.",
        ),
        (
            "Who won at Hastings?",
            "The Normans defeated the Saxons.",
            "The Saxons were beaten by the Normans.",
            "The Saxons defeated the Normans.",
        ),
        (
            "Mitä metallitangolle tapahtuu kuumennettaessa?",
            "Tanko pitenee, koska metalli laajenee.",
            "Metalli laajenee, joten tanko pitenee.",
            "Tanko lyhenee, koska metalli laajenee.",
        ),
        (
            "Que fait la pression en altitude ?",
            "La pression de l'air diminue avec l'altitude.",
            "Plus on monte, plus la pression de l'air baisse.",
            "La pression de l'air augmente avec l'altitude.",
        ),
    ],
)
def test_an_opposite_goes_to_a_person_however_many_right_answers_are_marked(
    question, reference, right, opposite
):
    answers = [opposite, right, reference, f"{reference[:-1]}!"]
    model = ShortAnswerModel(question, [reference], answers)
    assert model.predict()[0] < 0.5 < model.predict()[1]
    assert model.groups()[0] not in model.groups()[1:]
    for row in (1, 2, 3):
        model.record(row, 1)
        assert model.confidence()[0] < CONFIDENT


def test_stored_vectors_and_priors_give_the_same_model_without_reading_again():
    answers = [*RIGHT, *WRONG, GAMED[-1], ""]
    model = ShortAnswerModel(RUST, [REFERENCE], answers)
    stored = {"vectors": model.vectors(), "priors": model.priors()}
    again = ShortAnswerModel(RUST, [REFERENCE], answers, **stored, encoder=1, cross_encoder=1)
    for one in (model, again):
        one.record(0, 1)
    assert (again.groups(), again.chance()) == (model.groups(), model.chance())
    assert model.encode(answers[:-1]) == pytest.approx(model.vectors()[:-1], abs=0.02)


def test_each_distinct_answer_is_read_once():
    read = []

    class Counting:
        def read(self, pairs, *, tuned=False):
            read.extend(pairs if tuned else [])
            return load_cross_encoder().read(pairs, tuned=tuned)

    answers = [RIGHT[0], RIGHT[0].lower(), "", WRONG[0], WRONG[0]]
    ShortAnswerModel(RUST, [REFERENCE], answers, cross_encoder=Counting()).groups()
    assert len(read) == 2
