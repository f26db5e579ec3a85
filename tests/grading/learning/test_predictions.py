from decimal import Decimal

import numpy as np
import pytest

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.stored import sentences_of, short_answers_of
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.arguments import create_argument, decide
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.marks import accept_suggestions
from essaygrade.grading.learning import predictions
from ml import ShortAnswerModel
from ml.arguments.likeness import Likeness
from tests.support.clients.pages import run_queued_jobs
from tests.support.samples.classes import SEASONS, SEASONS_ANSWERS, class_csv
from tests.support.stand_in.letter_reader import READER

AIR, SHOPS = [0, 3, 5], [1, 4, 6]
ONE = Decimal(1)


def ids(question):
    return dict(question.answers.values_list("student__key", "pk"))


def passages(analysis, rows):
    stored = sentences_of(analysis)
    places = np.column_stack([stored.answer_ids, stored.starts, stored.ends])
    return [Passage(*place) for place in places[rows].tolist()]


def matched(analysis):
    return Essays(analysis.question, analysis).matched


def likely(analysis, argument):
    return np.flatnonzero(matched(analysis).of[argument.pk].scores > 0.5).tolist()


def test_guided_reading_without_a_reference_agrees_with_the_library(instructor, load):
    question = load(class_csv(SEASONS, SEASONS_ANSWERS))
    analysis, pk = current_analysis(question), ids(question)
    stored = short_answers_of(analysis)
    model = ShortAnswerModel(SEASONS, [], stored.texts, cross_encoder=READER)
    assert not predictions.predictions(question, analysis)
    assert predictions.predictions(question, analysis).confident_points == {}
    assert set(
        predictions.reading_order(analysis, predictions.predictions(question, analysis))
    ) == set(pk.values()) - {pk["dee"]}

    while (row := model.next_to_read()) is not None:
        answer_id = next(
            predictions.reading_order(analysis, predictions.predictions(question, analysis))
        )
        assert answer_id == stored.answer_ids[row]
        score = int("tilt" in stored.texts[row])
        model.record(row, score)
        mark_answers(instructor, question, [answer_id], Decimal(2 * score))
    assert (
        list(predictions.reading_order(analysis, predictions.predictions(question, analysis))) == []
    )

    predicted = predictions.predictions(question, analysis)
    nearest = dict(predictions.nearest_marked(question, analysis, predicted, pk["eli"], count=9))
    assert list(nearest)[:2] == [pk["cy"], pk["fay"]]
    assert nearest.keys().isdisjoint([pk["eli"], pk["dee"], pk["gus"]])
    assert predictions.nearest_marked(question, analysis, predicted, 0) == []


def test_confident_points_are_ones_that_like_answers_were_given(instructor, load):
    answers = {
        "full": "Water boils at 100 degrees Celsius.",
        "like full": "The water boils at 100 degrees Celsius.",
        "other figure": "Water boils at 10 degrees Celsius.",
        "part 1": "When it gets very hot",
        "part 2": "when it gets very very hot",
        "like part": "when it gets very hot.",
        "split 1": "Never",
        "split 2": "never.",
        "like split": "NEVER",
        "blank": "",
    }
    # It takes many marks that agree before more than a twin is fit to accept.
    ways = "yearly always usually mostly simply clearly really surely truly plainly naturally"
    many = {f"Water {way} boils at 100 degrees Celsius.": 3 for way in ways.split()}
    many |= {f"When it {way} gets very hot": 1 for way in ways.split()}
    answers |= {text: text for text in many}
    question = load(class_csv("When does water boil?", answers, answers["full"], max_points=3))
    analysis, pk = current_analysis(question), ids(question)
    assert predictions.predictions(question, analysis).confident_points == {pk["full"]: 3}
    given = {"full": 3, "part 1": 1, "part 2": 1, "split 1": 1, "split 2": 2} | many
    for key, points in given.items():
        mark_answers(instructor, question, [pk[key]], Decimal(points))

    expected = given | {"like full": 3, "like part": 1}
    confident = predictions.predictions(question, analysis).confident_points
    assert confident == {pk[key]: points for key, points in expected.items()}
    predicted = predictions.predictions(question, analysis)
    assert {one for one in predicted if predicted[one].is_confident} == {*confident, pk["blank"]}


def test_an_arguments_words_suggest_once_the_worker_has_read_them(instructor, essay):
    analysis = current_analysis(essay)
    named = create_argument(instructor, essay, "Shops lose customers", ONE)
    described = create_argument(instructor, essay, "A", ONE, description="Exhaust pollutes the air")
    unmade = create_argument(instructor, essay, "Buses are too expensive", ONE)
    shown = create_argument(instructor, essay, "Penguins", ONE, passages(analysis, SHOPS))
    assert matched(analysis).unencoded == {named.pk, described.pk, unmade.pk}
    assert likely(analysis, named) == likely(analysis, described) == []

    run_queued_jobs()
    arguments = [named, described, unmade, shown]
    assert not matched(analysis).unencoded
    assert [likely(analysis, one) for one in arguments] == [SHOPS, AIR, [], SHOPS]


def test_only_standing_decisions_teach_and_only_their_argument_is_matched_again(
    instructor, essay, monkeypatch
):
    analysis = current_analysis(essay)
    air = create_argument(instructor, essay, "Air", ONE, passages(analysis, [*AIR, 6]))
    create_argument(instructor, essay, "Shops", ONE, passages(analysis, SHOPS))

    def scores():
        return matched(analysis).of[air.pk].scores.tolist()

    before, again, logits = scores(), [], Likeness.logits
    monkeypatch.setattr(Likeness, "logits", lambda *args: again.append(args) or logits(*args))
    assert accept_suggestions(instructor, essay, {air: passages(analysis, [5])}) == 1
    assert (scores(), again) == (before, [])

    first, second = passages(analysis, [1, 4])
    decide(instructor, air, [first._replace(start=first.start + 6), second], False)
    after = scores()
    assert (after[1], after[4], len(again)) == (0, 0, 1)
    assert 0 < after[6] < 0.5 < before[6]
    decide(instructor, air, [first._replace(end=first.start + 5)], True)
    assert scores()[1] == 1
    undo(instructor, essay)
    undo(instructor, essay)
    assert scores() == pytest.approx(before, abs=1e-3)

    air.examples.update(is_current=False)
    assert likely(analysis, air) == []
