import json

import pytest
from django.core.management import CommandError, call_command

from ml.encoders import load_encoder
from ml.predictors import load_predictor
from ml.siamese import MODELS
from tests.support.samples.graded import QUESTIONS, question_on, write_csv, write_vectors


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "train.csv", {key: QUESTIONS[key] for key in ("water", "rain")})
    write_csv(tmp_path / "test-seen.csv", {"water": question_on("water", ["Then"])})
    write_csv(tmp_path / "test-unseen.csv", {key: question_on(key, [""]) for key in ("tea", "ink")})
    write_csv(tmp_path / "wrong.csv", {"water": QUESTIONS["water"].subset([1, 2])})
    write_csv(tmp_path / "few.csv", {"water": QUESTIONS["water"].subset([0, 1])})
    write_vectors(tmp_path / "vectors.txt")
    return tmp_path


def printed(capsys, command):
    call_command(*command.split())
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_the_benchmark_compares_every_model_on_every_split(data, capsys):
    lines = printed(capsys, "benchmark short . --vectors vectors.txt --epochs 1 --output out/new")
    paper, seen, unseen = json.loads((data / "out/new/short.json").read_text())["splits"]
    assert [(one["name"], one["answers"], one["resampled"]) for one in (paper, seen, unseen)] == [
        ("80/10/10", 4, "answers"),
        ("test-seen", 3, "answers"),
        ("test-unseen", 6, "questions"),
    ]
    for split in (paper, seen, unseen):
        measured = {name for name, model in split["models"].items() if model["metrics"]}
        absent = {"knn"} if split is unseen else set()
        assert measured == {"majority", "plain", *MODELS, "essaygrade"} - absent
    for name in ("knn", "essaygrade"):
        assert seen["models"][name]["metrics"]["accuracy"]["value"] == 1
    assert "knn does not apply: needs graded answers to the question" in lines
    assert "majority 0.667 [0.667, 0.667] 0.222 [0.222, 0.222] 0.400 [0.400, 0.400]" in lines
    assert "knn: 16-dimensional word vectors from vectors.txt" in lines


def test_the_benchmark_says_what_it_did_not_run_and_when_a_test_is_unfair(data, capsys):
    (data / "test-seen.csv").write_bytes((data / "train.csv").read_bytes())
    lines = printed(capsys, "benchmark short . --models majority hybrid")
    assert lines.count("hybrid not run: needs word vectors (--vectors)") == 3
    assert "Not a fair test: 48 of these answers are also trained on." in lines
    assert not any("essaygrade" in line for line in lines)


def test_the_reading_benchmark_writes_its_curves_and_plot(data, capsys):
    lines = printed(capsys, "benchmark reading train.csv --plain test-unseen.csv --output out")
    assert lines[0].startswith("train: 48 answers to 2 questions")
    report = json.loads((data / "out/reading.json").read_text())
    assert {"plain", "essaygrade, random order", "essaygrade, all wrong"} < set(report["stages"])
    assert report["stages"]["essaygrade"][-1]["agreement"] == 1
    assert report["groups"]["plain"]["size"] == 3
    assert (data / "out/reading.png").read_bytes().startswith(b"\x89PNG")


def test_training_keeps_apart_files_that_give_one_id_to_different_questions(data):
    water, tea = QUESTIONS["water"], question_on("tea")
    write_csv(data / "both.csv", {"water": water, "tea": tea})
    write_csv(data / "one.csv", {"q": water})
    write_csv(data / "other.csv", {"q": tea})
    call_command("train", "both.csv", "--output", "together")
    call_command("train", "one.csv", "other.csv", "--output", "apart")
    assert load_predictor("apart").weights == pytest.approx(load_predictor("together").weights)


def test_cross_validation(data, capsys):
    write_csv(data / "train.csv", {key: question_on(key, ["", "So"]) for key in ("water", "rain")})
    _, unmarked, marked = printed(capsys, "benchmark short . --cross-validate")
    assert unmarked.startswith("no marks 12 ") and marked.startswith("four fifths marked 12 ")
    for line in (unmarked, marked):
        accuracy, majority = map(float, line.split()[-2:])
        assert accuracy > majority == 0.667


@pytest.mark.parametrize(
    "options", ["", "--model knn --vectors vectors.txt", "--model hybrid --vectors vectors.txt"]
)
def test_what_is_trained_loads_without_its_sources_and_predicts(data, options):
    call_command(*f"train train.csv --output model {options}".split())
    (data / "vectors.txt").unlink()
    water, answers = QUESTIONS["water"], ["Then the water evaporated.", "Then the water froze."]
    right, wrong = load_predictor("model").credit(
        water.text, water.references[0], answers, load_encoder(), "en"
    )
    assert right > 0.5 > wrong


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train none.csv --output model", "No such file"),
        ("train wrong.csv --output model", "correct and incorrect"),
        ("train train.csv --output none/model", "not a folder"),
        ("train train.csv --output train.csv", "cannot be replaced"),
        ("train train.csv --output model --model knn", "needs word vectors"),
        ("train train.csv --output model --vectors vectors.txt", "uses no word vectors"),
        ("train train.csv --output model --model knn --vectors few.csv", "word2vec or GloVe"),
        ("train few.csv --output model --model hybrid --vectors vectors.txt", "needs 10 answers"),
        ("train train.csv few.csv --output few.csv", "cannot be replaced"),
        ("benchmark reading none.csv", "No such file"),
        ("benchmark reading train.csv --plain wrong.csv --output out", "correct and incorrect"),
        ("benchmark short none", "not a folder with train.csv"),
        ("benchmark short . --vectors none.txt", "No such file"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(data, command, cause):
    before = {path: path.read_bytes() for path in data.iterdir()}
    with pytest.raises(CommandError, match=cause) as refusal:
        call_command(*command.split())
    assert refusal.value.returncode == 2
    assert {path: path.read_bytes() for path in data.iterdir()} == before


def test_a_head_is_not_trained_without_references(data):
    rows = "question_id,question,reference_answer,answer,correct\nq,Why?,,Heat,1\nq,Why?,,Cold,0"
    (data / "bare.csv").write_text(rows)
    with pytest.raises(CommandError, match="needs a reference answer, and “q” has none"):
        call_command("train", "bare.csv", "--output", "model")
