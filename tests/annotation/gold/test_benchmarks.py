"""Benchmark runs, the API, and seeding a question's arguments."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from annotation.gold.drafts import rows_of
from annotation.labels.codebook import change_label, create_label
from annotation.models import ApiToken, BenchmarkRun
from annotation.withdrawal.students import exclude_students
from annotation.workflow.freezing import freeze
from essaygrade.analysis.api import request_analysis
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.rubric import live_arguments
from essaygrade.grading.models import Example
from ml.encoders import DEFAULT_ENCODER
from tests.support.clients.pages import client_for, html, question_url, run_queued_jobs, text_of
from tests.support.samples import research
from tests.support.samples.research import AIR, SHOPS, dataset_url


@pytest.fixture
def version(agreed):
    return freeze(agreed.dataset)


@pytest.fixture
def api(researcher):
    token = html(researcher.post(reverse("tokens"), {"name": "Notebook"})).select_one("#token").text
    assert token not in str(list(ApiToken.objects.values()))
    return Client(headers={"Authorization": f"Bearer {token}"})


def start(client, version, **form):
    client.post(dataset_url("start-run", version.dataset, version.number), form)
    run_queued_jobs()
    return BenchmarkRun.objects.first()


def test_a_run_gives_the_commands_figures_as_tables_and_a_plot(version, researcher, tmp_path):
    run = start(researcher, version, encoders=["tfidf", DEFAULT_ENCODER], with_model="on")
    (tmp_path / "gold.jsonl").write_text(version.content)
    encoders = ["--encoder", "tfidf", "--encoder", DEFAULT_ENCODER]
    call_command("benchmark", "arguments", tmp_path / "gold.jsonl", *encoders, "--output", tmp_path)
    written = json.loads((tmp_path / "arguments-gold.json").read_text())
    assert {"file": "gold.jsonl"} | run.report == written

    page = html(researcher.get(reverse("run", args=[run.pk])))
    cells = [text_of(cell) for cell in page.select(".scores tbody tr")[1].select("td")]
    figures = written["encoders"][1]["mean"]["retrieval"]
    assert (cells[4], cells[6]) == (f"{figures['last']:.1%}", f"{figures['map']:.3f}")
    assert "default model" in page.text
    assert researcher.get(page.select_one("img.plot")["src"]).content.startswith(b"\x89PNG")
    assert DEFAULT_ENCODER in run.job.model


def test_runs_are_compared_with_a_warning_if_their_data_differ(version, agreed, researcher):
    runs = [start(researcher, version, encoders="tfidf", clusters=n).pk for n in ("", 2)]
    page = html(researcher.get(reverse("compare-runs"), {"runs": runs}))
    assert len(page.select(".scores tbody tr")) == 2
    assert "different numbers of clusters" in page.text
    assert "different data" not in page.text
    change_label(agreed.labels.get(name=AIR), "Smog", "", None)
    runs.append(start(researcher, freeze(agreed.dataset), encoders="tfidf").pk)
    assert "different data" in researcher.get(reverse("compare-runs"), {"runs": runs}).text


def test_a_cohort_over_the_limit_is_refused(version, researcher, monkeypatch):
    monkeypatch.setattr("annotation.gold.benchmarks.MAX_SENTENCES", 3)
    url = dataset_url("start-run", version.dataset, version.number)
    assert "can have 3 sentences" in researcher.post(url, {"encoders": "tfidf"}, follow=True).text
    assert not BenchmarkRun.objects.exists()


def test_only_the_administrators_encoders_run(version, researcher, settings, tmp_path):
    missing = f"vectors:{tmp_path}/missing.txt"
    assert start(researcher, version, encoders=missing) is None
    settings.BENCHMARK_ENCODERS = [missing]
    assert start(researcher, version, encoders=missing).job.has_failed
    run = start(researcher, version, encoders=[missing, "tfidf"])
    assert "Not measured" in researcher.get(reverse("run", args=[run.pk])).text


def test_the_api_lists_a_datasets_versions_with_their_files(version, api):
    (dataset,) = api.get(api.get("/api/v1/").json()["datasets"]).json()["results"]
    listed = api.get("/api/v1/versions/", {"dataset": dataset["id"]}).json()["results"]
    assert [(one["id"], one["checksum"]) for one in listed] == [(version.pk, version.checksum)]
    assert api.get("/api/v1/versions/", {"dataset": dataset["id"] + 1}).json()["count"] == 0
    assert api.get("/api/v1/versions/", {"dataset": "x"}).json().keys() == {"dataset"}
    file = api.get(listed[0]["files"]["jsonl"], headers={"Accept": "application/x-ndjson"})
    assert file.content == version.content.encode()


def test_the_api_gives_a_versions_rows_in_pages(version, api):
    rows, url = [], f"/api/v1/versions/{version.pk}/rows/?page_size=4"
    while url:
        page = api.get(url).json()
        assert len(page["results"]) <= 4
        rows, url = rows + page["results"], page["next"]
    assert rows == rows_of(version)


def test_the_api_runs_a_benchmark_with_an_offered_encoder_only(version, api):
    spec = api.get("/api/v1/encoders/").json()["results"][0]["spec"]
    asked = {"version": version.pk, "encoders": [spec]}
    run = api.post("/api/v1/runs/", asked, content_type="application/json").json()
    assert (run["state"], run["report"]) == ("queued", None)
    run_queued_jobs()
    run = api.get(f"/api/v1/runs/{run['id']}/").json()
    assert (run["state"], run["report"]["statistics"]["sentences"]) == ("done", 9)
    assert api.get(f"/api/v1/runs/{run['id']}/plot.png")["Content-Type"] == "image/png"
    unknown = asked | {"encoders": ["bert:/etc"]}
    assert api.post("/api/v1/runs/", unknown, content_type="application/json").status_code == 422


def test_the_api_imports_and_says_what_is_retired(version, api, instructor, course):
    posted = {"file": SimpleUploadedFile("copy.jsonl", version.content.encode())}
    assert len(api.post("/api/v1/datasets/", posted).json()["dataset"]["versions"]) == 1
    exclude_students(instructor, course, course.students.filter(key="s2400120"))
    described = api.get(f"/api/v1/versions/{version.pk}/").json()
    assert described["successor"] and not described["files"]
    for path in ("rows/", "export.csv"):
        assert api.get(f"/api/v1/versions/{version.pk}/{path}").status_code == 410


def test_a_token_ends_when_it_is_revoked_or_the_role_is(api, researcher):
    assert researcher.get("/api/v1/datasets/").status_code == 401
    assert api.get("/api/v1/datasets/").status_code == 200
    User.objects.update(is_researcher=False)
    assert api.get("/api/v1/datasets/").status_code == 403
    User.objects.update(is_researcher=True)
    colleague = client_for(User.objects.create(username="colleague", is_researcher=True))
    url = reverse("revoke-token", args=[ApiToken.objects.get().pk])
    assert colleague.post(url).status_code == 404
    researcher.post(url)
    assert api.get("/api/v1/datasets/").status_code == 401


def test_the_schema_is_valid_and_has_every_route(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    paths = client.get("/api/schema/", {"format": "json"}).json()["paths"]
    assert len(paths) == 11
    rows = paths["/api/v1/versions/{id}/rows/"]["get"]
    assert {"page", "page_size"} <= {one["name"] for one in rows["parameters"]}
    assert rows["security"] == [{"token": []}]


def test_gold_labels_seed_arguments_that_suggest_and_do_not_score(agreed, teacher, course):
    parent = create_label(agreed, "Harms", "What cars do.")
    change_label(agreed.labels.get(name=AIR), AIR, "", parent.pk)
    freeze(agreed.dataset)
    question = agreed.dataset.shares.get().question
    page = html(teacher.get(reverse("research-use", args=[course.pk])))
    form = {"question": question.pk, "source": page.select_one("#source option")["value"]}
    for added in (3, 0):
        seeded = teacher.post(reverse("seed", args=[course.pk]), form, follow=True)
        assert f"Arguments added: {added}." in seeded.text

    arguments = {one.name: one for one in live_arguments(question)}
    assert (arguments[AIR].parent, arguments[SHOPS].parent) == (arguments["Harms"], None)
    quoted = [
        (one.argument.name, one.answer.text[one.start : one.end]) for one in Example.objects.all()
    ]
    assert len(quoted) == 6
    assert all(
        re.fullmatch(r"\S.*\.", text) and [name] == research.by_keywords(text)
        for name, text in quoted
    )
    assert not standing_marks().exists()
    request_analysis(question)
    run_queued_jobs()
    assert "lung disease" in teacher.get(question_url("argument", question, arguments[AIR].pk)).text
    teacher.post(question_url("undo", question))
    assert not live_arguments(question).exists()
