"""Who gets what was shared, and what is masked in it afterwards."""

import io
from decimal import Decimal

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from annotation.gold.drafts import rows_of
from annotation.gold.importing import import_dataset
from annotation.researchers import create_token
from annotation.sharing.permission import shared_answers
from annotation.workflow.freezing import freeze
from essaygrade.courses.models import LogEntry, User
from essaygrade.grading.decisions.marks import mark_answers
from tests.support.clients.pages import UploadPage, client_for, form_values, html, text_of
from tests.support.samples import research
from tests.support.samples.research import Desk, dataset_url, json_lines

LATE = {"s2400199": ("Lena Late", "ll@example.edu", "The air is bad.")}


def terms_url(dataset):
    return reverse("research-terms", args=[dataset.course_id, dataset.shares.get().question_id])


def test_only_the_named_researchers_see_a_dataset_or_a_copy_of_it(teacher, researcher, project):
    Desk(project).submit_all(1).submit_all(2).sync()
    dataset, other = project.dataset, User.objects.create(username="other", is_researcher=True)
    version = freeze(dataset)
    copy = import_dataset([("copy.jsonl", io.BytesIO(version.content.encode()))]).dataset
    api = Client(headers={"Authorization": f"Bearer {create_token(other, 'Mine')}"})

    def seen_by_other():
        pages = [client_for(other).get(dataset_url("versions", one)) for one in (dataset, copy)]
        paths = [
            f"versions/{version.pk}/",
            f"versions/{version.pk}/rows/",
            f"datasets/{dataset.pk}/",
        ]
        return [one.status_code for one in [*pages, *(api.get(f"/api/v1/{one}") for one in paths)]]

    assert seen_by_other() == [404] * 5 and api.get("/api/v1/versions/").json()["count"] == 0
    assert researcher.get(dataset_url("versions", copy)).status_code == 200
    teacher.post(terms_url(dataset), {"researchers": other.pk})
    assert seen_by_other() == [200, 404, 200, 200, 200]
    for one in (dataset, copy):
        assert researcher.get(dataset_url("versions", one)).status_code == 404
    assert LogEntry.objects.filter(event="researchers_named").exists()


def test_newcomers_are_held_back_until_the_consent_is_renewed(teacher, course, share):
    dataset = share()
    stale = form_values(html(teacher.get(terms_url(dataset))).select_one("#renew"))
    assert UploadPage(teacher, course, research.class_file(research.CLASS | LATE)).store()
    teacher.post(terms_url(dataset), stale | {"consent": "All of them."})
    page = html(teacher.get(terms_url(dataset)))
    assert "1 student has come since" in text_of(page) and "By a form" in text_of(page)
    teacher.post(terms_url(dataset), form_values(page.select_one("#renew")))
    assert len(shared_answers(dataset.shares.get())) == 4
    teacher.post(
        terms_url(dataset), form_values(page.select_one("#renew")) | {"consent": "She too."}
    )
    assert len(shared_answers(dataset.shares.get())) == 5


def test_a_word_that_is_masked_after_a_freeze_leaves_every_version(teacher, researcher, project):
    Desk(project).submit_all(1, lambda text: ["Young and Okafor"]).submit_all(
        2, lambda text: ["Young and Okafor"]
    ).sync()
    dataset = project.dataset
    first = freeze(dataset)
    exported = first.content.encode()
    copy = import_dataset([("copy.jsonl", io.BytesIO(exported))]).dataset
    preview = reverse("masked", args=[dataset.course_id, dataset.shares.get().question_id])
    teacher.post(preview, {"names": "the trombone"})

    later = import_dataset([("copy.jsonl", io.BytesIO(exported))]).dataset
    for one in (dataset, copy, later):
        assert "trombone" not in one.latest_version().content
        assert rows_of(one.latest_version())[0]["labels"] == ["Young and Okafor"]
    assert dataset.latest_version().number == 2
    download = researcher.get(dataset_url("download", dataset, 1, "jsonl"), follow=True)
    assert "retired" in download.text and "trombone" not in download.text


def test_an_import_is_masked_and_tells_nothing_of_the_roster(instructor, share):
    dataset = share(kind="short")
    question = dataset.shares.get().question
    mark_answers(instructor, question, [question.answers.first().pk], Decimal(1))
    code = rows_of(freeze(dataset))[0]["answer_id"]
    row = {"cohort": "c", "prompt": "", "position": 0, "labels": []}
    rows = [
        row | {"essay_id": "mine", "text": "Ask Mrs Patel on 020 7946 0958, said Okafor."},
        row | {"essay_id": code, "text": "Äijälä pollute Nobody"},
    ]
    imported = import_dataset([("a.jsonl", io.BytesIO(json_lines(rows)))]).dataset
    assert [one["text"] for one in rows_of(imported.latest_version())] == [
        "Ask Mrs [name] on [phone], said Okafor.",
        "[name] pollute [name]",
    ]


def test_the_preview_lists_what_was_found_by_its_looks(teacher, course, share):
    essay = {"s1": ("Al Bo", "", "My aunt Mabel is on 020 7946 0958.")}
    question = share(research.class_file(essay)).shares.get().question
    page = html(teacher.get(reverse("masked", args=[course.pk, question.pk])))
    found = [text_of(one) for one in page.select("#found li")]
    assert found == ["Mabel [name]", "020 7946 0958 [phone]"]


def test_a_programs_request_that_is_sent_again_creates_nothing_new(db):
    user = User.objects.create(username="other", is_researcher=True)
    api = Client(headers={"Authorization": f"Bearer {create_token(user, 'Mine')}"})
    row = {"cohort": "c", "prompt": "", "essay_id": 1, "position": 0, "text": "A.", "labels": []}

    def post(key):
        file = SimpleUploadedFile("a.jsonl", json_lines([row]))
        reply = api.post("/api/v1/datasets/", {"file": file}, headers={"Idempotency-Key": key})
        return reply.json()["dataset"]["id"]

    assert post("one") == post("one") != post("two")
