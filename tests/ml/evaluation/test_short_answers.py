from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, mean_squared_error

from ml.datasets.questions import GradedQuestion
from ml.datasets.splits import split_by_answer
from ml.encoders import load_encoder
from ml.evaluation.short_answers import contenders
from ml.evaluation.short_answers.benchmark import compare_models
from ml.evaluation.short_answers.contenders import Contender, Setup
from ml.evaluation.short_answers.credit_metrics import measure_credit
from ml.evaluation.short_answers.predictions import DefaultModels
from ml.short_answers.head import shipped_head
from tests.support.samples.graded import QUESTIONS, question_on, write_vectors


def answers_of(questions):
    return {answer for question in questions for answer in question.answers}


def test_the_metrics_agree_with_scikit_learn():
    chance = np.random.default_rng(0)
    scores, credit = chance.choice([0, 0.25, 0.75, 1], 400), chance.random(400)
    question = GradedQuestion("", [], [""] * 400, list(scores == 1), list(scores))
    found = measure_credit([question], [credit], by_question=False)
    accuracy = accuracy_score(scores == 1, credit > 0.5)
    assert found.accuracy.value == pytest.approx(accuracy)
    assert found.mse.value == pytest.approx(mean_squared_error(scores, credit))
    assert found.macro_f1.value == pytest.approx(
        f1_score(scores == 1, credit > 0.5, average="macro")
    )
    assert found.over_half.value == pytest.approx(accuracy_score(scores > 0.5, credit > 0.5))
    margin = 1.96 * (accuracy * (1 - accuracy) / 400) ** 0.5
    assert found.accuracy.interval == pytest.approx(
        (accuracy - margin, accuracy + margin), abs=0.006
    )


def test_resampling_questions_allows_for_answers_that_fail_together():
    questions = [GradedQuestion("", [], [""] * 100, [True] * 100)] * 4
    credit = [np.ones(100), np.ones(100), np.zeros(100), np.zeros(100)]
    assert measure_credit(questions, credit, by_question=True).accuracy.interval == (0, 1)
    assert measure_credit(questions, credit, by_question=False).accuracy.interval[0] > 0.44
    alone = measure_credit(questions[:1], credit[:1], by_question=True)
    assert (alone.accuracy.interval, alone.macro_f1.value) == (None, 1)


def test_the_papers_split_is_by_answer_and_seeded():
    tenths = split_by_answer(QUESTIONS)
    parts = [answers_of(part.values()) for part in tenths]
    assert [len(part) for part in parts] == [78, 9, 9] and len(set.union(*parts)) == 96
    assert tenths == split_by_answer(QUESTIONS) != split_by_answer(QUESTIONS, seed=1)
    for question in tenths.test.values():
        assert question.correct == ["evaporated" in answer for answer in question.answers]


def test_a_model_is_shown_the_train_answers_of_the_same_question_and_no_others(monkeypatch):
    shown = []

    def spy(setup, train):
        shown.append(set())
        return Contender(lambda marked, new: shown[-1].update(marked.answers) or [1] * len(new), "")

    monkeypatch.setitem(contenders.CONTENDERS, "spy", spy)
    tests = {
        "seen": {"water": question_on("water", ["Then"])},
        "id reused": {"rain": question_on("tea")},
    }
    setup = Setup(QUESTIONS)
    results = list(compare_models(setup, tests, ["spy"]))
    assert shown[0] and shown[0] <= answers_of(setup.tenths.train.values())
    assert shown[1:] == [set(QUESTIONS["water"].answers), set()]
    assert [one.resampled for one in results] == ["answers", "answers", "questions"]


def test_every_model_is_trained_on_the_80_percent_for_the_papers_split(monkeypatch, tmp_path):
    from ml.siamese import training

    learnt = []
    train_head, train_network = contenders.train_head, training.train_network

    def head(questions, encoder):
        learnt.append(answers_of(questions))
        return train_head(questions, encoder)

    def network(name, lexicon, train, dev, **options):
        learnt.extend([answers_of(train.values()), answers_of(dev.values())])
        return train_network(name, lexicon, train, dev, **options)

    monkeypatch.setattr(contenders, "train_head", head)
    monkeypatch.setattr(training, "train_network", network)
    setup = Setup({"water": QUESTIONS["water"]}, write_vectors(tmp_path / "v.txt"), epochs=1)
    list(
        compare_models(setup, {"more": {"tea": question_on("tea", [""])}}, ["hybrid", "essaygrade"])
    )
    train, dev, _ = (answers_of(part.values()) for part in setup.tenths)
    assert learnt == [train, dev, train]


def test_the_marks_given_are_the_part_scores():
    marked = replace(question_on("water", [""]), scores=[1, 0.75, 0])
    assert DefaultModels(load_encoder()).predict(marked, marked.answers[1:2]) == [0.75]


def test_the_shipped_head_was_trained_under_the_default_encoder():
    assert shipped_head().encoder_name == load_encoder().name
