import numpy as np
import pytest

from ml.encoders import load_encoder
from ml.evaluation.datasets import DatasetError, read_graded_questions, read_labelled_cohorts
from ml.evaluation.retrieval import evaluate_retrieval, mean_average_precision
from ml.evaluation.short_answers import evaluate_test_splits
from ml.short_answers.head import shipped_head
from tests.support.classes import shared_file


def test_mean_average_precision_on_a_case_worked_by_hand():
    angles = np.radians([0, 10, 30, 70])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    # The first finds the third at rank 2, the third finds it at rank 2, and the second has no
    # match. The last shares "b" with the third: ranks 1 for it, and 3 for the third.
    labels = [{"a"}, set(), {"a", "b"}, {"b"}]
    expected = (1 / 2 + (1 / 2 + 2 / 3) / 2 + 1) / 3
    assert mean_average_precision(vectors, labels) == pytest.approx(expected)
    assert mean_average_precision(vectors, [set()] * 4) is None


def test_a_dataset_without_labels_is_refused(tmp_path):
    (tmp_path / "train.csv").write_text("question_id,question,reference_answer,answer\n1,q,r,a\n")
    with pytest.raises(DatasetError, match="needs “correct”"):
        read_graded_questions(tmp_path / "train.csv")


def test_the_shipped_head_was_trained_under_the_default_encoder():
    assert shipped_head().encoder_name == load_encoder().name


@pytest.mark.quality
def test_scientsbank_floors():
    def split(name):
        return read_graded_questions(shared_file(f"data/short-answers/scientsbank/{name}.csv"))

    tests = {name: split(f"test-unseen-{name}") for name in ("answers", "domains")}
    answers, domains = evaluate_test_splits(split("train"), tests, load_encoder())
    assert (answers.answers, domains.answers) == (540, 4562)
    assert answers.accuracy >= 0.80
    assert domains.accuracy >= 0.72


@pytest.mark.quality
def test_argkp_floor():
    cohorts = read_labelled_cohorts(shared_file("data/arguments/argkp2021/test.jsonl"))
    assert evaluate_retrieval(cohorts, load_encoder())["essaygrade"] >= 0.49
