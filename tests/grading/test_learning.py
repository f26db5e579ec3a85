from decimal import Decimal

import numpy as np
import pytest
from django.db import transaction

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.stored import sentences_of, short_answers_of
from essaygrade.grading import learning, sentence_learning
from essaygrade.grading.arguments import create_argument, decide
from essaygrade.grading.essay_marks import accept_suggestions
from essaygrade.grading.marks import accept_predictions, mark_answers
from essaygrade.grading.passages import Passage
from essaygrade.grading.undo import undo
from ml import ShortAnswerModel
from ml.arguments.matching import Matcher
from tests.support.classes import SEASONS, SEASONS_ANSWERS, class_csv
from tests.support.pages import run_queued_jobs
from tests.support.stand_in.letter_reader import READER

AIR, SHOPS = [0, 3, 5], [1, 4, 6]
ONE = Decimal(1)


def ids(question):
    return dict(question.answers.values_list("student__key", "pk"))


def passages(analysis, rows):
    stored = sentences_of(analysis)
    places = np.column_stack([stored.answer_ids, stored.starts, stored.ends])
    return [Passage(*place) for place in places[rows].tolist()]


def likely(analysis, argument):
    return np.flatnonzero(
        sentence_learning.sentence_scores(analysis, [argument])[argument.pk] > 0.5
    ).tolist()


@pytest.mark.django_db(transaction=True)
def test_predictions_follow_the_standing_marks_that_a_person_gave(
    instructor, quiz, django_assert_num_queries
):
    analysis, pk = current_analysis(quiz), ids(quiz)

    def credit():
        return learning.predictions(quiz, analysis).credit.tolist()

    before = credit()
    with django_assert_num_queries(2):
        assert credit() == before
    accept_predictions(instructor, quiz, {pk["eli"]: Decimal(2)})
    assert credit() == before

    with transaction.atomic():
        mark_answers(instructor, quiz, [pk["cy"]], Decimal(0))
        assert learning.predictions(quiz, analysis)[pk["dee"]].credit == 0
        transaction.set_rollback(True)
    mark_answers(instructor, quiz, [pk["cy"]], Decimal(2))
    taught = credit()
    assert learning.predictions(quiz, analysis)[pk["dee"]] == learning.Prediction(2, 2, 1, 1, True)

    mark_answers(instructor, quiz, [pk["cy"]], Decimal(0))
    assert credit() != pytest.approx(taught, abs=0.1)
    undo(instructor, quiz)
    assert credit() == pytest.approx(taught, abs=1e-3)


def test_guided_reading_without_a_reference_agrees_with_the_library(instructor, load):
    question = load(class_csv(SEASONS, SEASONS_ANSWERS))
    analysis, pk = current_analysis(question), ids(question)
    stored = short_answers_of(analysis)
    model = ShortAnswerModel(SEASONS, [], stored.texts, cross_encoder=READER)
    assert not learning.predictions(question, analysis)
    assert learning.confident_points(question, analysis) == {}
    assert set(learning.reading_order(question, analysis)) == set(pk.values()) - {pk["dee"]}

    while (row := model.next_to_read()) is not None:
        answer_id = next(learning.reading_order(question, analysis))
        assert answer_id == stored.answer_ids[row]
        score = int("tilt" in stored.texts[row])
        model.record(row, score)
        mark_answers(instructor, question, [answer_id], Decimal(2 * score))
    assert list(learning.reading_order(question, analysis)) == []

    nearest = dict(learning.nearest_marked(question, analysis, pk["eli"], count=9))
    assert list(nearest)[:2] == [pk["cy"], pk["fay"]]
    assert nearest.keys().isdisjoint([pk["eli"], pk["dee"], pk["gus"]])
    assert learning.nearest_marked(question, analysis, 0) == []


def test_confident_points_are_ones_that_like_answers_were_given(instructor, load):
    answers = {
        "full": "Water boils at 100 degrees Celsius.",
        "like full": "The water boils at 100 degrees Celsius.",
        "other figure": "Water boils at 10 degrees Celsius.",
        "part 1": "When it gets very hot",
        "part 2": "when it gets very very hot",
        "like part": "When it gets very hot!",
        "split 1": "Never",
        "split 2": "never.",
        "like split": "NEVER",
        "blank": "",
    }
    question = load(class_csv("When does water boil?", answers, answers["full"], max_points=3))
    analysis, pk = current_analysis(question), ids(question)
    assert learning.confident_points(question, analysis) == {pk["full"]: 3}
    given = {"full": 3, "part 1": 1, "part 2": 1, "split 1": 1, "split 2": 2}
    for key, points in given.items():
        mark_answers(instructor, question, [pk[key]], Decimal(points))

    expected = given | {"like full": 3, "like part": 1}
    confident = learning.confident_points(question, analysis)
    assert confident == {pk[key]: points for key, points in expected.items()}
    predicted = learning.predictions(question, analysis)
    assert {one for one in predicted if predicted[one].is_confident} == {*confident, pk["blank"]}


def test_an_arguments_words_suggest_once_the_worker_has_read_them(instructor, essay):
    analysis = current_analysis(essay)
    named = create_argument(instructor, essay, "Shops lose customers", ONE)
    described = create_argument(instructor, essay, "A", ONE, description="Exhaust pollutes the air")
    unmade = create_argument(instructor, essay, "Buses are too expensive", ONE)
    shown = create_argument(instructor, essay, "Penguins", ONE, passages(analysis, SHOPS))
    assert not sentence_learning.awaits_encoding(analysis, [shown])
    assert sentence_learning.awaits_encoding(analysis, [named, described, unmade])
    assert likely(analysis, named) == likely(analysis, described) == []

    run_queued_jobs()
    arguments = [named, described, unmade, shown]
    assert not sentence_learning.awaits_encoding(analysis, arguments)
    assert [likely(analysis, one) for one in arguments] == [SHOPS, AIR, [], SHOPS]


def test_only_standing_decisions_teach_and_only_their_argument_is_matched_again(
    instructor, essay, monkeypatch
):
    analysis = current_analysis(essay)
    air = create_argument(instructor, essay, "Air", ONE, passages(analysis, [*AIR, 6]))
    shops = create_argument(instructor, essay, "Shops", ONE, passages(analysis, SHOPS))

    def scores():
        return sentence_learning.sentence_scores(analysis, [air, shops])[air.pk].tolist()

    before, matched, match = scores(), [], Matcher.match
    monkeypatch.setattr(Matcher, "match", lambda *args: matched.append(args) or match(*args))
    assert accept_suggestions(instructor, essay, {air: passages(analysis, [5])}) == 1
    assert (scores(), matched) == (before, [])

    first, second = passages(analysis, [1, 4])
    decide(instructor, air, [first._replace(start=first.start + 6), second], False)
    after = scores()
    assert (after[1], after[4], len(matched)) == (0, 0, 1)
    assert 0 < after[6] < 0.5 < before[6]
    decide(instructor, air, [first._replace(end=first.start + 5)], True)
    assert scores()[1] == 1
    undo(instructor, essay)
    undo(instructor, essay)
    assert scores() == pytest.approx(before, abs=1e-3)

    air.examples.update(is_current=False)
    assert likely(analysis, air) == []
