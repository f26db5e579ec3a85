"""Freezing, exporting and importing."""

import hashlib
import io
import json
from decimal import Decimal

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotation.gold.drafts import rows_of
from annotation.gold.exporting import export
from annotation.gold.importing import import_dataset
from annotation.labels.codebook import change_label
from annotation.models import Dataset, Project, Version
from annotation.workflow.freezing import freeze
from annotation.workflow.sending import send_for_annotation
from essaygrade.courses.roster import Member, replace_roster
from essaygrade.grading.decisions.marks import mark_answers, mark_group
from ml.datasets.cohorts import read_labelled_cohorts
from ml.datasets.questions import read_graded_questions
from tests.support.clients.pages import UploadPage, html, text_of
from tests.support.samples import classes, research
from tests.support.samples.research import (
    AIR,
    SHOPS,
    Desk,
    dataset_url,
    essay_with,
    json_lines,
    unzipped,
)

FORMULA = "=1+1 is what small shops will lose in customers."
ROWS = [
    {
        "cohort": "c",
        "prompt": "Why?",
        "essay_id": f"e{n}",
        "position": 0,
        "text": text,
        "labels": to,
    }
    for n, (text, to) in enumerate(
        [("-One\u2028two", ["a"]), ("NA", []), ('"Three", ä', ["a", "b"])]
    )
]


def notices(response):
    return " ".join(map(text_of, html(response).select(".notice")))


def exported(tmp_path, dataset, name="out"):
    call_command("gold", "export", dataset.pk, tmp_path / name)
    return tmp_path / name


@pytest.fixture
def upload(researcher):
    def upload(**files):
        posted = [SimpleUploadedFile(name.replace("_", "."), one) for name, one in files.items()]
        form = {"files": posted, "licence": "CC0 1.0"}
        return researcher.post(reverse("import-dataset"), form, follow=True)

    return upload


def test_a_version_is_numbered_checksummed_and_frozen(agreed, researcher):
    dataset = agreed.dataset
    page = researcher.post(dataset_url("freeze", dataset), follow=True)
    lines = researcher.get(dataset_url("download", dataset, 1, "jsonl")).content
    assert hashlib.sha256(lines).hexdigest() in page.text
    rows = [json.loads(line) for line in lines.splitlines()]
    assert list(rows[0]) == ["cohort", "prompt", "essay_id", "position", "text", "labels"]
    assert len(rows) == 9
    assert all(row["labels"] == research.by_keywords(row["text"]) for row in rows)

    again = researcher.post(dataset_url("freeze", dataset), follow=True)
    assert "Nothing has changed since version 1" in notices(again)
    change_label(agreed.labels.get(name=AIR), "Smog", "", None)
    assert freeze(dataset).checksum != hashlib.sha256(lines).hexdigest()
    assert researcher.get(dataset_url("download", dataset, 1, "jsonl")).content == lines


def test_open_disagreements_are_left_out_only_when_asked(desk, project, researcher):
    desk.submit_all(1).submit_all(
        2, lambda s: ["Music"] if "trombone" in s else research.by_keywords(s)
    )
    desk.sync()
    url = dataset_url("freeze", project.dataset)
    assert "still need a decision" in notices(researcher.post(url, follow=True))
    card = researcher.post(url, {"finished_only": "on"}, follow=True).text
    assert "Essays left out as unfinished: 1." in card
    assert "trombone" not in Version.objects.get().content


def test_the_card_has_statistics_agreement_provenance_and_licence(agreed, researcher):
    change_label(
        agreed.labels.get(name=AIR), AIR, "Fumes | <b>smog</b>", agreed.labels.get(name=SHOPS).pk
    )
    version = freeze(agreed.dataset)
    card = researcher.get(dataset_url("download", agreed.dataset, 1, "md")).text
    for fact in (
        "| 1 | 4 | 9 | 2 | 0.67 |",
        "| Sentences | 3 | 6 |",
        "MASI distance is 1.000",
        f"| {AIR} | 3 | 1.000 | {SHOPS} | Fumes \\| \\<b\\>smog\\</b\\> |",
        "Annotators: 2",
        "**blind**",
        "CC BY 4.0",
        version.checksum,
    ):
        assert fact in card
    assert "lab.test" not in card
    assert not html(researcher.get(dataset_url("version", agreed.dataset, 1))).select("main b")
    rolled_up = freeze(agreed.dataset, top_level_only=True)
    assert {label for row in rows_of(rolled_up) for label in row["labels"]} == {SHOPS}


def test_exports_load_in_pandas_and_datasets(agreed, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    import datasets

    version = freeze(agreed.dataset)
    folder, rows = exported(tmp_path, agreed.dataset), rows_of(version)
    lines, table = (folder / f"{version.stem}.{one}" for one in ("jsonl", "csv"))

    def load(*arguments, **options):
        loaded = datasets.load_dataset(*arguments, **options, cache_dir=tmp_path, split="train")
        return loaded.to_list()

    assert pd.read_json(lines, lines=True).to_dict("records") == rows
    assert load(str(folder)) == load("json", data_files=str(lines)) == rows
    as_cells = [
        row | {"labels": json.dumps(row["labels"]), "text": row["text"].replace("=1", "'=1")}
        for row in rows
    ]
    assert pd.read_csv(table).to_dict("records") == load("csv", data_files=str(table)) == as_cells
    assert read_labelled_cohorts(table) == read_labelled_cohorts(lines)
    assert FORMULA in read_labelled_cohorts(table)[0].sentences


def test_no_roster_name_is_in_any_export(desk, project, course, researcher):
    desk.submit_all(1).submit_all(2).sync()
    # Someone whom only a later roster names.
    replace_roster(course, [Member("x", "student", name="Lung Disease")])
    freeze(project.dataset)
    files = unzipped(researcher.get(dataset_url("download", project.dataset, 1, "zip")).content)
    assert len(files) == 4
    everything = json.dumps(files, ensure_ascii=False)
    assert [name for name in [*research.PRIVATE, "lung disease"] if name in everything] == []
    assert "many young customers" in everything


def test_of_a_resubmitted_essay_only_the_latest_finished_is_gold(agreed, teacher, course):
    again = {"s2400120": ("Philippa Young", "py@example.edu", "Now I like clean air.")}
    assessment = course.assessments.get().pk
    page = UploadPage(teacher, course, research.class_file(again), opened_from=assessment)
    assert page.store({"assessment": assessment}), page.text
    send_for_annotation(agreed.dataset)
    assert "trombone" in freeze(agreed.dataset).content
    desk = Desk(agreed)
    desk.tasks = {code: task for code, task in desk.tasks.items() if "Now" in task["data"]["text"]}
    for user in (1, 2):
        desk.submit(user, essay_with(agreed, "Now"))
    desk.sync()
    content = freeze(agreed.dataset).content
    assert ("trombone" in content, "Now I like" in content) == (False, True)


def test_short_answers_export_only_what_was_read_individually(share, instructor, tmp_path):
    answers = classes.SEASONS_ANSWERS | {"ada": "-5 degrees, says Hal"}
    dataset = share(classes.class_csv(classes.SEASONS, answers, "Tilt ||| Angle"), "short")
    question = dataset.shares.get().question
    ids = dict(question.answers.values_list("student__key", "pk"))
    with pytest.raises(CommandError, match="No shared answer has a mark"):
        call_command("gold", "freeze", dataset.pk)
    for key, points in (("ada", 1), ("ben", 2), ("hal", 0), ("gus", 0)):
        mark_answers(instructor, question, [ids[key]], Decimal(points), "Well done, Ben")
    mark_group(instructor, question, [ids["cy"], ids["dee"]], [ids["cy"]], Decimal(0))

    call_command("gold", "freeze", dataset.pk)
    table = next(exported(tmp_path, dataset).glob("*.csv"))
    (read,) = read_graded_questions(table).values()
    assert (read.text, read.references) == (classes.SEASONS, ["Tilt", "Angle"])
    assert set(zip(read.answers, read.scores, read.correct, strict=True)) == {
        ("-5 degrees, says [name]", 0.5, False),
        (answers["ben"], 1, True),
        (answers["hal"], 0, False),
    }
    assert "Well done" not in table.read_text()

    call_command("gold", "freeze", dataset.pk, "--all-marks")
    frame = pd.read_csv(next(exported(tmp_path, dataset, "all").glob("*.csv")))
    assert sorted(frame["marked"]) == ["group", "group_unseen", "read", "read", "read"]


@pytest.mark.parametrize("extension", ["zip", "jsonl", "csv"])
def test_an_export_imports_as_the_same_rows(upload, researcher, extension):
    rows = [ROWS[0] | {"stance": "pro"}, *ROWS[1:]]
    upload(mine_jsonl=b"\xef\xbb\xbf\n" + json_lines(rows), mine_labels_json=b'{"a": "First"}')
    first = Version.objects.get()
    assert (rows_of(first), first.descriptions) == (ROWS, {"a": "First"})
    assert len(first.content.splitlines()) == 3
    content = researcher.get(dataset_url("download", first.dataset, 1, extension)).content
    upload(**{f"again_{extension}": content})
    assert Version.objects.exclude(pk=first.pk).get().checksum == first.checksum


def test_an_imported_archive_keeps_what_its_card_says(agreed):
    agreed.essays.update(suggested_by="some-encoder@1")
    change_label(agreed.labels.get(name=AIR), AIR, "", agreed.labels.get(name=SHOPS).pk)
    archive = io.BytesIO(export(freeze(agreed.dataset), "zip").content)
    copy = import_dataset([("copy.zip", archive)]).dataset.versions.get()
    assert (copy.licence, copy.parents, copy.summary["mode"]) == (
        "CC BY 4.0",
        {AIR: SHOPS},
        "assisted",
    )
    assert "**assisted**, by some-encoder@1" in export(copy, "md").content.decode()


def test_a_csv_as_a_spreadsheet_saves_it(upload):
    table = "My gold\n\nCohort;Prompt;Essay ID;Position;Text;Labels\nc;Why?;e1;0;NA;\n;;;;;\n"
    upload(mine_csv=table.encode("utf-16"))
    assert rows_of(Version.objects.get()) == [ROWS[1]]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_jsonl": b""}, "a.jsonl has no rows"),
        ({"a_jsonl": json_lines(ROWS) + b"{oops"}, "a.jsonl, line 4: this is not JSON"),
        ({"a_jsonl": json_lines([ROWS[0], ROWS[0]])}, "already has a sentence at position 0"),
        ({"a_jsonl": json_lines([ROWS[0] | {"labels": ["\0"]}])}, "null character"),
        ({"a_jsonl": json_lines(ROWS), "a_labels_json": b"[1]"}, "a.labels.json must be"),
        (
            {"a_csv": b"cohort,prompt,essay_id,position,text,labels\nc,p,e,0,t,cost"},
            "row 2: “labels”",
        ),
        ({"a_csv": b"question_id,answer\n1,Yes"}, "every row needs “cohort”"),
        ({"a_csv": b"question_id,reference_answer\n1,Yes"}, "These are short answers"),
        ({"a_json": json.dumps(ROWS).encode()}, "Item 1 is not a Label Studio task"),
        ({"a_json": b'[{"data": {"text": "Hi."}}]'}, "no annotations"),
        ({"a_json": b"[{"}, "a.json is not JSON"),
        ({"a_zip": b"PK"}, "cannot be opened"),
        ({"a_jsonl": b"", "b_jsonl": b""}, "Choose one data file"),
    ],
)
def test_a_bad_file_is_refused_in_words(upload, files, message):
    assert message in notices(upload(**files))
    assert not Dataset.objects.exists()


def test_an_export_of_freely_drawn_spans_becomes_a_project(upload):
    text = "Cars stink. Shops close.\r\nI like jazz."

    def annotation(user, start, end, label):
        result = [{"id": "s2", "value": {"start": start, "end": end, "labels": [label]}}]
        return {"id": user, "completed_by": user, "result": result}

    annotations = [annotation(1, 0, 11, "Air"), annotation(2, 5, 10, "Air")]
    upload(export_json=json.dumps([{"data": {"text": text}, "annotations": annotations}]).encode())
    gold = research.gold_of(Project.objects.get())
    assert gold == {"Cars stink.": {"Air"}, "Shops close.": set(), "I like jazz.": set()}


@pytest.mark.parametrize(
    ("predictions", "mode"),
    [
        ([], "blind"),
        ([7], "unknown"),
        ([{"model_version": "theirs", "result": [{"value": {"choices": ["Good"]}}]}], "assisted"),
    ],
)
def test_an_import_is_called_blind_only_if_it_shows_that(upload, predictions, mode):
    annotations = [{"completed_by": 1, "result": []}]
    task = {"data": {"text": "Cars stink."}, "annotations": annotations, "predictions": predictions}
    upload(export_json=json.dumps([task]).encode())
    version = freeze(Dataset.objects.get())
    assert (version.summary["mode"], [row["text"] for row in rows_of(version)]) == (
        mode,
        ["Cars stink."],
    )
    assert ("**blind**" in export(version, "md").content.decode()) == (mode == "blind")


def test_a_damaged_archive_is_refused_in_words(agreed, upload):
    content = export(freeze(agreed.dataset), "zip").content
    assert "cannot be opened" in notices(upload(a_zip=content[:45] + b"\xff" * 40 + content[85:]))


def test_a_real_servers_export_is_imported(db):
    call_command("gold", "import", classes.shared_file("label-studio/export-sample.json"))
    dataset = Dataset.objects.get()
    assert dataset.project.essays.count() == 3
    version = freeze(dataset, finished_only=True)
    assert [row["labels"] for row in rows_of(version)] == [["Claim"], [], [], [], ["Claim"]]
    assert version.summary["mode"] == "assisted"


def test_only_the_instructor_sets_a_courses_licence(agreed, researcher, teacher):
    dataset = agreed.dataset
    freeze(dataset)
    researcher.post(dataset_url("terms", dataset), {"title": "Mine", "licence": "CC0 1.0"})
    researcher.post(dataset_url("delete-dataset", dataset))
    assert Dataset.objects.get().licence == "CC BY 4.0"
    teacher.post(dataset_url("terms", dataset), {"title": "Okafor's class", "licence": "CC0 1.0"})
    assert str(freeze(Dataset.objects.get())) == "[name]'s class, v2"
    assert [one.licence for one in dataset.versions.all()] == ["CC BY 4.0", "CC0 1.0"]


def test_an_import_can_be_deleted(upload, researcher):
    upload(a_jsonl=json_lines(ROWS))
    researcher.post(dataset_url("delete-dataset", Dataset.objects.get()))
    assert not Dataset.objects.exists()
