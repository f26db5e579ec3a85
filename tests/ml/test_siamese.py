import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from ml.datasets.errors import DatasetError
from ml.datasets.questions import GradedQuestion
from ml.encoders.word_vectors import read_word_vectors
from ml.predictors import load_predictor
from ml.siamese import HYBRID, NETWORKS
from ml.siamese.knn import KnnGrader, word_weights
from ml.siamese.lexicon import Lexicon
from ml.siamese.network_grader import NetworkGrader
from ml.siamese.networks import SiameseNetwork
from ml.siamese.training import train_network
from tests.support.samples.graded import QUESTIONS, question_on, write_vectors

WATER = QUESTIONS["water"]
NEW = question_on("water", ["Then", "I know"])
TRAIN = {key: QUESTIONS[key] for key in ("water", "juice")}


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    more = "evaporate evaporating watter wafer Celsius March march"
    return write_vectors(tmp_path_factory.mktemp("vectors") / "vectors.txt", more)


@pytest.fixture(scope="module")
def lexicon(vectors):
    return Lexicon.build(vectors, list(QUESTIONS.values()))


def test_texts_are_tokenised_spell_checked_and_stemmed(lexicon):
    asked = GradedQuestion("What does zorbitol do?", ["It evaporates."])
    texts = ["The WATTER evaporatde!", "waer", "zorbitl, zorbitol", "waiter h2o qqqqq", ""]
    assert lexicon.read(texts, asked) == [
        ("the", "water", "evapor"),  # although "watter" has a vector
        ("water",),  # commoner in the answers than "wafer"
        ("zorbitol", "zorbitol"),
        ("waiter", "h2o", "qqqqq"),
        (),
    ]


def test_a_stem_has_the_vector_of_its_commonest_word_or_one_of_its_own(lexicon, vectors):
    file = read_word_vectors(vectors)
    expected = file.matrix[[file.rows[word] for word in ("evaporated", "Celsius", "march")]]
    assert lexicon.embed(["evapor", "celsius", "march"]) == pytest.approx(expected, abs=0.002)
    first, other, again = lexicon.embed(["zorbitol", "qqqqq", "zorbitol"])
    assert (first == again).all() and not np.allclose(first, other)


def test_vectors_for_other_words_are_refused(tmp_path):
    (tmp_path / "other.txt").write_text("giraffe 1 2\n")
    with pytest.raises(DatasetError, match="none of the answers' words"):
        Lexicon.build(tmp_path / "other.txt", [WATER])


def test_word_weights_on_a_worked_case():
    texts = [("it", "rise", "rise"), ("it", "rise", "hot"), ("it", "hot"), ("it", "fall"), ("it",)]
    assert word_weights(texts, [True, True, False, False, False]) == pytest.approx(
        {
            "it": 0,
            "rise": math.log(5 / 2) * (1 - 0),
            "hot": math.log(5 / 2) * (1 / 2 - 1 / 3),
            "fall": math.log(5) * (0 - 1 / 3),
        }
    )


def test_the_five_nearest_vote_and_ties_share_the_last_places(lexicon):
    answers = ["evaporated"] * 3 + ["froze"] * 8
    graded = GradedQuestion("Where?", ["Up."], answers, [True] * 3 + [False] * 8)
    knn = KnnGrader(lexicon)
    assert knn.predict(graded, ["It evaporates", "froze"]) == pytest.approx([3 / 5, 0])
    part_marks = replace(graded, scores=[1] * 3 + [0.5] * 4 + [0] * 4)
    for rows in (range(11), range(10, -1, -1)):
        assert knn.predict(part_marks.subset(rows), ["evaporated"]) == pytest.approx([3.5 / 5])
    assert knn.predict(graded.subset([0]), ["", "froze"]) == pytest.approx([1, 1])
    assert knn.predict(graded.subset([]), ["froze"]) is None


def test_a_saved_knn_knows_its_own_questions_only_and_needs_no_torch(lexicon, tmp_path):
    KnnGrader(lexicon, [WATER]).save(tmp_path / "knn")
    script = f"""
import sys, ml.predictors
knn = ml.predictors.load_predictor(sys.argv[1])
for question, reference, language in [
    ({WATER.text.upper()!r}, {WATER.references[0]!r}, "en"),
    ({WATER.text!r}, "It went down the drain.", "en"),
    ({WATER.text!r}, {WATER.references[0]!r}, "fi"),
]:
    print(*knn.credit(question, reference, ["It evaporated", "It froze"], None, language))
print("torch" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "knn"], text=True)
    assert printed.splitlines() == ["1.0 0.0", "0.5 0.5", "0.5 0.5", "False"]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_learns_and_predicts_the_same_after_loading(name, lexicon, tmp_path):
    trained = train_network(name, lexicon, TRAIN, {"water": NEW}, epochs=20)
    credit = trained.grader.predict(WATER, NEW.answers)
    assert credit[NEW.correct].min() > credit[np.logical_not(NEW.correct)].max()
    error = np.mean((credit - NEW.scores) ** 2)
    assert error == pytest.approx(min(trained.dev_errors), abs=1e-5) and error < 0.2

    trained.grader.save(tmp_path / "model")
    loaded = load_predictor(tmp_path / "model")
    again = loaded.credit(WATER.text, WATER.references[0], NEW.answers, None, "en")
    assert again == pytest.approx(credit, abs=1e-6)
    kept = {answer for question in loaded.graded for answer in question.answers}
    assert len(kept) == (16 if name == HYBRID else 0)


def test_training_is_seeded_and_keeps_the_best_epoch(lexicon):
    # The better the train answers are learnt, the worse these are predicted.
    opposite = replace(NEW, scores=[1 - score for score in NEW.scores])
    train = {"water": WATER.subset([*range(24)] * 14)}
    long, same, other = (
        train_network("lstm-attention", lexicon, train, {"water": opposite}, **options)
        for options in ({}, {"epochs": 2}, {"epochs": 2, "seed": 1})
    )
    assert long.dev_errors[:2] == same.dev_errors != other.dev_errors
    assert len(long.dev_errors) == np.argmin(long.dev_errors) + 11 < 50
    error = np.mean((long.grader.predict(WATER, NEW.answers) - opposite.scores) ** 2)
    assert error == pytest.approx(min(long.dev_errors)) and error < long.dev_errors[-1]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_prediction_does_not_depend_on_the_rest_of_the_batch(name, lexicon):
    grader = NetworkGrader(name, lexicon)
    answers = ["water", "", "I saw that the water froze", "the rain spilled " * 200, "So water"]
    alone = [grader.predict(WATER, [answer])[0] for answer in answers]
    assert grader.predict(WATER, answers) == pytest.approx(alone, rel=1e-4)
    assert len(set(alone)) == len(answers) and len(grader.predict(WATER, [])) == 0

    network, words = SiameseNetwork(name, 4), torch.randn(2, 9, 4)
    padded_with_noise = network.encode(words, torch.tensor([3, 9]))[0]
    assert torch.allclose(
        padded_with_noise, network.encode(words[:1, :3], torch.tensor([3]))[0], atol=1e-6
    )


def test_the_hybrids_encoder_is_attention_over_torchs_own_bi_lstm():
    network, words = SiameseNetwork(HYBRID, 4), torch.randn(1, 7, 4)
    both = torch.nn.LSTM(4, 50, batch_first=True, bidirectional=True)
    backward = {f"{key}_reverse": one for key, one in network.lstm.backward.state_dict().items()}
    both.load_state_dict(network.lstm.onward.state_dict() | backward)
    states = both(words[:, :5])[0][0]
    project, context = network.attention.project, network.attention.context.weight[0]
    weights = (torch.tanh(states @ project.weight.T + project.bias) @ context).softmax(0)
    assert torch.allclose(network.encode(words, torch.tensor([5]))[0], weights @ states, atol=1e-6)


def test_neither_an_answer_nor_its_twin_nor_a_wrong_answer_is_its_exemplar(lexicon):
    hybrid = NetworkGrader(HYBRID, lexicon)
    answer, other = "The water evaporated.", "I saw the rain"

    def credit(*correct):
        graded = [*correct, "The milk froze"], [True] * len(correct) + [False]
        return hybrid.predict(GradedQuestion(WATER.text, WATER.references, *graded), [answer])[0]

    unseen = hybrid.predict(WATER.subset([]), [answer])[0]
    assert credit() == credit(answer, "the WATTER evaporates") == unseen
    assert credit(*WATER.references) == unseen
    assert credit(answer, other, answer.upper()) == credit(other) != unseen


def test_training_draws_exemplars_from_the_questions_other_correct_train_answers(
    lexicon, monkeypatch
):
    cases, logits = [], NetworkGrader.logits
    monkeypatch.setattr(
        NetworkGrader, "logits", lambda self, some: cases.extend(some) or logits(self, some)
    )
    twice = {key: one.subset([*range(9), *range(9)]) for key, one in TRAIN.items()}
    train_network(HYBRID, lexicon, twice, {"water": NEW}, epochs=3)
    allowed = {
        lexicon.read(one.references, one)[0]: set(lexicon.read(one.answers[::3], one))
        for one in twice.values()
    }
    assert len(cases) == 3 * (36 + 6)
    for answer, reference, *exemplars in cases:
        assert len(set(exemplars)) == 2 and set(exemplars) <= allowed[reference] - {answer}
