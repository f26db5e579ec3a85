"""What a new researcher meets first."""

import json

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from annotation.gold.exporting import export
from annotation.models import BenchmarkRun, Dataset, Project, Version
from annotation.researchers import create_token
from annotation.withdrawal.students import end_research
from annotation.workflow.freezing import freeze
from essaygrade.courses.models import LogEntry, User
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.models import How, Mark
from essaygrade.jobs.models import Job
from tests.accounts.conftest import press
from tests.support.clients.pages import (
    HTMX,
    client_for,
    form_values,
    html,
    run_queued_jobs,
    text_of,
)
from tests.support.samples import classes, research
from tests.support.samples.research import AIR, dataset_url


def post_run(**asked):
    token = create_token(User.objects.get(username="researcher"), "Notebook")
    api = Client(headers={"Authorization": f"Bearer {token}"})
    return api.post("/api/v1/runs/", asked, content_type="application/json")


def marked_short_answers(share, instructor):
    """A version in which nobody saw the first answer."""
    content = classes.class_csv(classes.SEASONS, classes.SEASONS_ANSWERS, classes.SEASONS_REFERENCE)
    dataset = share(content, "short")
    question = dataset.shares.get().question
    for answer in question.answers.all():
        points = question.max_points * ("tilt" in answer.text)
        mark_answers(instructor, question, [answer.pk], points)
    Mark.objects.filter(answer=question.answers.first()).update(how=How.PREDICTED)
    return freeze(dataset, all_marks=True)


def test_home_is_research_until_they_have_a_course(researcher):
    page = researcher.get("/", follow=True)
    assert page.request["PATH_INFO"] == reverse("research")
    new = html(page).find("a", string="Create a course")["href"]
    press(researcher, new, "main form", title="Methods")
    assert "Methods" in researcher.get("/").text


def test_a_sample_can_be_benchmarked_at_once(researcher):
    assert "12 essays" in press(researcher, reverse("research"), "#sample").text
    version = Version.objects.get()
    assert len(version.descriptions) == version.summary["labels"] == 6
    assert "[name]" not in version.content
    researcher.post(dataset_url("start-run", version.dataset, 1), {"encoders": "tfidf"})
    run_queued_jobs()
    assert BenchmarkRun.objects.get().report["encoders"]


def test_a_label_is_added_once_and_a_refusal_leaves_the_form(share, researcher):
    url = dataset_url("codebook", share())
    form = html(researcher.get(url)).select_one("main form")
    for _click in range(2):
        added = researcher.post(form["hx-post"], form_values(form) | {"name": AIR}, headers=HTMX)
        assert added["HX-Redirect"] == url
    refusal = researcher.post(url, {"name": AIR.upper()}, headers=HTMX)
    assert refusal.status_code == 422 and f"already exists, as “{AIR}”" in refusal.text


def test_the_codebook_is_written_before_anything_is_sent(share, server, researcher):
    dataset = share(research.class_file(question=f"{classes.CARS} Ask Adaeze Okafor."))
    first = researcher.get(dataset_url("dataset", dataset), follow=True)
    codebook = first.request["PATH_INFO"]
    assert codebook == dataset_url("codebook", dataset) and not Project.objects.exists()
    assert "up to 200" in press(researcher, codebook, "main form", name="(none)").text
    assert not Project.objects.exists()
    begun = press(researcher, codebook, "main form", name=AIR, description="Fumes.")
    for page in (first, begun):
        assert classes.CARS in html(page).blockquote.text and "Okafor" not in page.text
    project = Project.objects.get()
    assert project.is_draft and not Job.objects.filter(kind="sync")

    sending = html(begun).select_one("#next")["href"]
    assert "the codebook's 1 label." in text_of(html(researcher.get(sending)))
    assert "Invite an annotator" in press(researcher, sending, "main form").text
    assert (project.essays.count(), project.labels.get().name) == (4, AIR)
    assert researcher.get(dataset_url("dataset", dataset)).url == sending


def test_ending_research_takes_an_unsent_codebook_along(share, researcher):
    dataset = share()
    researcher.post(dataset_url("codebook", dataset), {"name": AIR})
    end_research(dataset.shares.get())
    assert not Project.objects.exists() and not Dataset.objects.exists()


def test_no_researcher_gets_a_link_to_essays_that_are_not_theirs(project, researcher):
    url = dataset_url("invite-annotator", project.dataset)
    assert html(researcher.get(url)).select("#show-link")
    Project.objects.create(dataset=Dataset.objects.create(kind="arguments"), remote_id=7)
    for form in ({}, {"withdraw": "on"}, {"email": "ann@example.edu"}):
        page = html(researcher.post(url, form))
        assert "not shared with you" in page.text and not page.select("main form, #link")
    administrator = client_for(User.objects.create(username="administrator", is_staff=True))
    press(administrator, reverse("research-settings"), "#inviters", any_researcher="on")
    assert html(researcher.get(url)).select("#show-link")
    assert LogEntry.objects.first().event == "inviters_widened"


def test_too_many_clusters_are_refused_and_every_column_is_explained(agreed, researcher, tmp_path):
    version = freeze(agreed.dataset)
    url, why = dataset_url("start-run", agreed.dataset, 1), "9 sentences, so it cannot have 10"
    refusal = researcher.post(url, {"encoders": "tfidf", "clusters": 10}, headers=HTMX)
    assert refusal.status_code == 422 and why in refusal.text
    refusal = post_run(version=version.pk, encoders=["tfidf"], clusters=10)
    assert refusal.status_code == 422 and why in refusal.json()["detail"]
    (tmp_path / "gold.jsonl").write_text(version.content)
    with pytest.raises(CommandError, match=why) as error:
        call_command("benchmark", "arguments", tmp_path / "gold.jsonl", "--clusters", 10)
    assert error.value.returncode == 2 and not BenchmarkRun.objects.exists()

    started = researcher.post(url, {"encoders": "tfidf", "clusters": 9}, headers=HTMX)
    run_queued_jobs()
    assert BenchmarkRun.objects.get().report["cohorts"][0]["clusters"] == 9
    page = html(researcher.get(started["HX-Redirect"]))
    explained = {name for term in page.select(".key dt") for name in term.text.split(", ")}
    assert {one.text for one in page.select(".scores thead tr")[1].select("th")} < explained


def test_short_answers_get_the_commands_figures(share, instructor, researcher, tmp_path):
    version = marked_short_answers(share, instructor)
    assert post_run(version=version.pk, clusters=2).status_code == 422
    version_page = dataset_url("version", version.dataset, 1)
    url = press(researcher, version_page, "main form").request["PATH_INFO"]
    assert "Waiting for the worker" in researcher.get(url).text
    run_queued_jobs()
    run = BenchmarkRun.objects.get()

    lines = export(version, "csv").content.decode().splitlines()
    (tmp_path / "seen.csv").write_text("\n".join(one for one in lines if "predicted" not in one))
    call_command("benchmark", "reading", tmp_path / "seen.csv", "--output", tmp_path)
    written = json.loads((tmp_path / "reading.json").read_text())
    assert (run.report["finishing"], run.report["groups"]) == (
        written["finishing"],
        written["groups"],
    )
    assert run.report["stages"].items() <= written["stages"].items()

    page = html(researcher.get(url))
    assert "1 answer is left out" in page.text and "would score higher" in page.text
    last = text_of(page.select(".stages tbody tr")[-1].td)
    assert last == f"{written['stages']['essaygrade'][-1]['agreement']:.3f}"
    terms = [one.text for one in page.select(".key dt")]
    assert [one.text for one in page.select(".stages thead th")] == terms
    assert researcher.get(page.select_one("img.plot")["src"]).content.startswith(b"\x89PNG")
    assert post_run(version=version.pk).status_code == 201
