"""The essay paper's commands, and its encoders as the site's."""

import json
from itertools import product

import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from essaygrade.analysis.models import Analysis
from essaygrade.jobs.models import Job
from ml.datasets.errors import DatasetError
from ml.datasets.nli import Inference, read_inferences
from ml.encoders import load_encoder
from tests.support.samples import classes, encoder_files

ARGUMENTS = {
    "air": ["Exhaust pollutes the air.", "The air is polluted by exhaust.", "Exhaust fouls air."],
    "shops": ["Shops lose customers.", "Shops will lose customers.", "Customers leave shops."],
}


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        call_command(*map(str, arguments))
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


@pytest.fixture
def gold(tmp_path):
    sentences = [
        (essay, text, [name]) for name in ARGUMENTS for essay, text in enumerate(ARGUMENTS[name])
    ]
    rows = [
        {"cohort": "cars", "prompt": classes.CARS, "position": position}
        | {"essay_id": essay, "text": text, "labels": labels}
        for position, (essay, text, labels) in enumerate([*sentences, (0, "Bonjour.", [])])
    ]
    descriptions = {"air": "Exhaust pollutes", "shops": "Shops lose their customers"}
    (tmp_path / "gold.labels.json").write_text(json.dumps(descriptions))
    return write_lines(tmp_path / "gold.jsonl", [*rows, rows[0] | {"cohort": "lonely"}])


def test_the_argument_benchmark_prints_and_writes_everything(run, gold, tmp_path):
    lines = run("benchmark", "arguments", gold, "--seeds", 2)
    assert {
        "cars 3 7 2 0.86 3",
        "all 4 8 3 0.88 -",
        "Left out, since no two sentences share a label: lonely",
        "sentences 1 7",
        # Each query's two matches head its list of six.
        "tfidf 0.0% 10.0% 10.0% 20.0% 1.000 1.000",
        "tfidf 1.000 0.000 1.000 0.000 100.0%",
        "default model plain model",
        "retrieval MAP 1.000 1.000",
        "essay-by-argument F1 on the unread 1.000 1.000",
    } <= set(lines)

    results = json.loads((tmp_path / "benchmark-results/arguments-gold.json").read_text())
    name, revision = load_encoder().name, load_encoder().revision
    assert [(one["ran"]["spec"], one["ran"]["revision"]) for one in results["encoders"]] == [
        ("tfidf", ""),
        (name, revision),
        (f"blend:{name}", revision),
    ]
    assert results["encoders"][0]["by_cohort"] == [results["encoders"][0]["mean"], None]
    assert results["models"][0]["matching"]["f1"] == 1
    with Image.open(tmp_path / "benchmark-results/arguments-gold.png") as plot:
        assert (31, 119, 180) in {colour for _, colour in plot.convert("RGB").getcolors(9999)}


def test_an_encoder_that_cannot_be_loaded_is_named(run, gold, tmp_path):
    options = ["--no-model", "--output", "out", "--encoder", "vectors:absent.bin"]
    with pytest.raises(CommandError, match="Not measured: vectors:absent.bin") as refusal:
        run("benchmark", "arguments", gold, *options)
    assert refusal.value.returncode == 2

    more = ["--encoder", "tfidf", "--clusters", 1, "--per-cohort"]
    lines = run("benchmark", "arguments", gold, *options, *more)
    assert lines.count("tfidf 0.000 0.000 0.000 0.000 42.9%") == 2
    assert any(line.startswith("Not measured: vectors:") and "No such" in line for line in lines)
    results = json.loads((tmp_path / "out/arguments-gold.json").read_text())
    assert [one["spec"] for one in results["not_measured"]] == ["vectors:absent.bin"]
    assert results["models"] == []


def test_vectors_of_another_language_are_not_measured(run, gold, tmp_path):
    (tmp_path / "fi.txt").write_text("suo 1 0\nhiili 0 1\n")
    with pytest.raises(CommandError, match="knows none of the words"):
        run("benchmark", "arguments", gold, "--no-model", "--encoder", "vectors:fi.txt")


def test_gold_files_with_nothing_to_measure_are_refused(run, gold, tmp_path):
    first = (tmp_path / "gold.jsonl").read_text().splitlines()[0]
    for content, complaint in [("", "has no rows"), (first, "No two sentences")]:
        (tmp_path / "gold.jsonl").write_text(content)
        with pytest.raises(CommandError, match=complaint) as refusal:
            run("benchmark", "arguments", gold)
        assert refusal.value.returncode == 2
    with pytest.raises(CommandError, match="whole number from 1"):
        run("benchmark", "arguments", gold, "--clusters", 0)


def test_the_pairs_benchmark(run, tmp_path):
    air, shops = ARGUMENTS.values()
    pairs = [(*air[:2], "4>s"), (*shops[:2], 3), (air[2], shops[2], "1"), (air[0], shops[0], "2")]
    rows = [dict(zip(("text1", "text2", "label"), pair, strict=True)) for pair in pairs]
    path = write_lines(tmp_path / "pairs.jsonl", rows)
    lines = run("benchmark", "pairs", path, "--sample", 3)
    assert lines[0].startswith("3 of 4 pairs")
    names = ["tfidf", load_encoder().name, "ArgumentModel.vectors()", "ShortAnswerModel.vectors()"]
    results = json.loads((tmp_path / "benchmark-results/pairs-pairs.json").read_text())["results"]
    assert {one["name"]: one["scores"]["auc"] for one in results} == dict.fromkeys(names, 1)

    write_lines(tmp_path / "pairs.jsonl", [*rows, rows[0] | {"label": "x"}])
    with pytest.raises(CommandError, match="line 5: “label” must be"):
        run("benchmark", "pairs", path)


def test_pairs_are_not_measured_with_vectors_of_another_language(run, tmp_path):
    air, shops = ARGUMENTS.values()
    rows = [
        {"text1": air[0], "text2": air[1], "label": 4},
        {"text1": air[0], "text2": shops[0], "label": 1},
    ]
    path = write_lines(tmp_path / "pairs.jsonl", rows)
    (tmp_path / "fi.txt").write_text("suo 1 0\nhiili 0 1\n")
    options = ["--no-model", "--encoder", "vectors:fi.txt"]
    with pytest.raises(CommandError, match="knows none of the words") as refusal:
        run("benchmark", "pairs", path, *options)
    assert refusal.value.returncode == 2

    run("benchmark", "pairs", path, *options, "--encoder", "tfidf")
    report = json.loads((tmp_path / "benchmark-results/pairs-pairs.json").read_text())
    assert [one["name"] for one in report["results"]] == ["tfidf"]
    assert [one["spec"] for one in report["not_measured"]] == ["vectors:fi.txt"]


def test_nli_files_in_both_formats(tmp_path):
    header = ["gold_label", "sentence1_parse", "sentence1", "sentence2", "label2"]
    rows = [["neutral", "(S)", '"Go, he said.', "Hän puhui.", ""], ["-", "(S)", "A", "B", ""]]
    tabbed = tmp_path / "snli.txt"
    tabbed.write_text("".join("\t".join(row) + "\n" for row in [header, *rows]), "utf-8")
    write_lines(tmp_path / "snli.jsonl", [dict(zip(header, row, strict=True)) for row in rows])
    expected = [Inference('"Go, he said.', "Hän puhui.", 2)]
    assert read_inferences(tabbed) == read_inferences(tmp_path / "snli.jsonl") == expected
    for last, complaint in [
        ("maybe\t(S)\tA\tB", "line 2: “gold_label” must be"),
        ("neutral\t(S)\tA", "line 2: every row needs “sentence2”"),
        ("", "no labelled pairs"),
    ]:
        tabbed.write_text("\t".join(header) + "\n" + last)
        with pytest.raises(DatasetError, match=complaint):
            read_inferences(tabbed)


ACTIONS = ["sleeps", "runs", "eats", "sings"]
SCENES = list(product(["cat", "dog", "bird", "horse"], ACTIONS))
HELD_OUT = SCENES[::5]


def nli_pairs(animal, action):
    premise = f"the {animal} {action}"
    others = [f"a {animal} {one}" for one in ACTIONS if one != action]
    yield premise, f"a {animal} {action}", "entailment"
    yield premise, f"no {animal} {action}", "contradiction"
    yield premise, others[len(animal) % 3], "neutral"


@pytest.fixture
def bert(tmp_path):
    """An untrained model, with the files "train" and "dev" beside it."""
    for name, part in [
        ("train", [one for one in SCENES if one not in HELD_OUT]),
        ("dev", HELD_OUT),
    ]:
        rows = [row for scene in part for row in nli_pairs(*scene)]
        keys = ("sentence1", "sentence2", "gold_label")
        write_lines(tmp_path / name, [dict(zip(keys, row, strict=True)) for row in rows])
    return encoder_files.bert(tmp_path / "bert", 0)


def test_sbert_learns_from_nli(run, bert, tmp_path):
    def lead(spec):
        """How much nearer an unseen premise is to what it entails than to its negation."""
        rows = [[text for pair in nli_pairs(*one) for text in pair[:2]] for one in HELD_OUT]
        vectors = [load_encoder(spec).encode(texts) for texts in rows]
        return sum(one[0] @ (one[1] - one[3]) for one in vectors) / len(vectors)

    command = ["trainsbert", bert, "train", "--output", "trained"]
    lines = run(*command, "--dev", "dev", "--epochs", 30, "--learning-rate", 0.01)
    losses = [float(line.split()[-1]) for line in lines if line.startswith("step")]
    assert losses[0] > 1 and losses[-1] < 0.3
    assert float(lines[-1].removeprefix("Accuracy on 12 dev pairs: ")) > 0.8
    assert abs(lead(f"bert:{bert}")) < 0.05 and lead(str(tmp_path / "trained")) > 0.2
    with pytest.raises(CommandError, match="not empty"):
        run(*command)


def test_sbert_training_that_diverges_saves_nothing(run, bert, tmp_path):
    with pytest.raises(CommandError, match="diverged"):
        run("trainsbert", bert, "train", "--output", "wild", "--learning-rate", 1e30)
    assert not any((tmp_path / "wild").iterdir())


def test_sbert_training_repeats_the_papers_recipe_by_default(run, bert, tmp_path):
    for folder in ("paper", "again"):
        run("trainsbert", bert, "train", "--output", folder)
    recipe = json.loads((tmp_path / "paper/training.json").read_text())
    assert (recipe["epochs"], recipe["learning_rate"], recipe["batch_size"]) == (1, 2e-5, 16)
    assert len({load_encoder(str(tmp_path / one)).revision for one in ("paper", "again")}) == 1


def test_the_site_runs_on_word_vectors_but_not_on_tfidf(load, settings, tmp_path):
    settings.ENCODER = f"vectors:{encoder_files.word_vectors(tmp_path, 0)}"
    load(classes.class_csv(classes.CARS, classes.CARS_ESSAYS), "essay")
    assert Analysis.objects.get().encoder_name == settings.ENCODER
    assert Job.objects.get(kind="analysis").model.startswith(f"{settings.ENCODER}@")
    for settings.ENCODER in ("tfidf", "blend"):
        with pytest.raises(CommandError, match="ESSAYGRADE_ENCODER cannot be"):
            call_command("fetchmodel")
