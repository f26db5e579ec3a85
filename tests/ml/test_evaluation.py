import pytest

from ml.encoders import load_encoder
from ml.evaluation.datasets import DatasetError, read_graded_questions
from ml.evaluation.short_answers import evaluate_test_splits
from ml.short_answers.head import shipped_head
from tests.support.classes import shared_file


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
