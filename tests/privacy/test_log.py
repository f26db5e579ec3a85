"""The log, and the public page. Both test_access.py files check that every route writes it."""

import csv
import io
import re
from pathlib import Path

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotation.models import Server
from annotation.workflow.freezing import freeze
from essaygrade.courses import log
from essaygrade.courses.api import create_course
from essaygrade.courses.models import AppendOnly, Event, LogEntry, User
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.privacy.deleting import delete_course
from lti.models import Platform
from tests.courses import test_translation as translation
from tests.support.clients.pages import html, text_of
from tests.support.clients.privacy import command
from tests.support.clients.school import administrator, page_text
from tests.support.translation import Proofreader

folder, offered, by_default = translation.folder, translation.offered, translation.by_default

ROOT = Path(__file__).parents[2]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_only_the_log_can_send_a_file():
    sending = re.compile(
        r"""disposition_header|(?i:disposition)["'](]? =|:)|FileResponse|Streaming"""
    )
    sources = (
        one for app in ("annotation", "essaygrade", "lti") for one in (ROOT / app).rglob("*.py")
    )
    found = {
        str(one.relative_to(ROOT)) for one in sources if sending.search(one.read_text("utf-8"))
    }
    assert found == {"essaygrade/courses/log.py"}


def test_showing_names_releasing_and_exporting_are_logged_without_a_student(moodle):
    moodle.submit(moodle.lms.add_assignment(moodle.course, anonymous=True), moodle.zeb, "Wombats.")
    essay, teacher = moodle.pull("Essay"), moodle.teacher
    moodle.mark(essay, moodle.zeb, 7)
    for choice in ("show", "hide"):
        teacher.post(moodle.url("names"), {"names": choice})
    moodle.release(essay)
    teacher.post(moodle.url("send-release", essay.pk))  # refused
    teacher.get(moodle.url("marks-xlsx", essay.pk))
    assert teacher.post(moodle.url("export", essay.pk), {"kind": "worksheet"})[
        "Content-Disposition"
    ]
    assert "Released marks assessment “Essay”; 1 student" in page_text(
        teacher.get(moodle.url("course-log"))
    )
    unnamed = f"an assessment added on {essay.created_at:%Y-%m-%d} (no. {essay.pk}); 1 student"
    assert unnamed in page_text(moodle.admin.get(reverse("site-log")))
    teacher.post(moodle.url("delete-assessment", essay.pk))

    content = teacher.get(moodle.url("course-log-csv")).text
    assert [(row["event"], row["account name"]) for row in rows_of(content)] == [
        ("made_instructor", "")
    ] + [
        (event, "Tess Teacher")
        for event in (
            *("names_shown", "names_listed", "released"),
            *("marks_exported", "lms_file_exported", "assessment_deleted"),
        )
    ]
    assert not re.search("Zebedee|zq77|Wombats", content)
    for_administrator = page_text(moodle.admin.get(reverse("site-log")))
    assert f"an assessment that has been deleted (no. {essay.pk}); 1 student" in for_administrator
    assert rows_of(command("log", "--course", moodle.ours.pk))[-1]["event"] == "log_exported"


def test_an_export_by_command_is_logged(share, instructor, tmp_path):
    dataset = share(kind="short")
    answer = dataset.shares.get().question.answers.first()
    mark_answers(instructor, answer.question, [answer.pk], answer.question.max_points)
    freeze(dataset)
    call_command("gold", "export", str(dataset.pk), str(tmp_path), stdout=io.StringIO())
    entry = LogEntry.objects.first()
    assert (entry.event, entry.actor, entry.course) == ("research_exported", None, dataset.course)
    named = (
        f"research dataset “{dataset.title}”; version 1 Biology (course no. {dataset.course_id})"
    )
    assert named in page_text(administrator().get(reverse("site-log")))
    delete_course(instructor, dataset.course)
    gone = f"version 1 Biology (course no. {dataset.course_id}, deleted)"
    assert gone in page_text(administrator().get(reverse("site-log")))


def test_a_course_sees_its_own_entries_a_page_at_a_time(teacher, instructor, course):
    other = User.objects.create(username="=cmd()", display_name="<b>Other</b>")
    log.record(Event.RELEASED, other, create_course("@History", other))
    for _ in range(51):
        log.record(Event.NAMES_SHOWN, instructor, course)
    url = reverse("course-log", args=[course.pk])
    queries = ({}, {"page": 2}, {"event": "released"}, {"event": "\0", "page": "x"})
    assert [len(html(teacher.get(url, one)).select(".log time")) for one in queries] == [
        50,
        1,
        0,
        50,
    ]
    assert len(rows_of(teacher.get(url + ".csv").text)) == 51

    page = html(administrator().get(reverse("site-log"), {"event": "released"}))
    assert "<b>Other</b>" in text_of(page.select_one(".log"))
    (row,) = rows_of(administrator().get(page.select_one("a[download]")["href"]).text)
    assert (row["account"], row["course title"]) == ("'=cmd()", "'@History")


def test_an_entry_cannot_be_changed_or_deleted(instructor, course):
    log.record(Event.RELEASED, instructor, course)
    entry, entries = LogEntry.objects.get(), LogEntry.objects.all()
    for change in (entry.save, entry.delete, entries.delete, lambda: course.log.update(actor=None)):
        with pytest.raises(AppendOnly):
            change()


def connect_everything():
    urls = {"keyset_url": "https://lms.example.edu/keys", "token_url": "https://lms.example.edu/t"}
    Platform.objects.create(issuer="a", vendor="moodle", **urls)
    Platform.objects.create(issuer="b", keyset_url="http://inner.corp/keys", private_network=True)
    Server.objects.create(url="https://studio.example.edu", private_network=False)
    command("retention", 18)


def test_the_public_page_follows_the_sites_settings(db, client, settings, monkeypatch, tmp_path):
    for name in ("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_ENDPOINT"):
        monkeypatch.delenv(name, raising=False)
    bare = page_text(client.get("/privacy"))
    for said in ("No LMS is connected", "No annotation server", "huggingface.co", "no retention"):
        assert said in bare

    connect_everything()
    settings.ENCODER = str(tmp_path)
    assert "huggingface.co" in page_text(client.get("/privacy"))
    settings.CROSS_ENCODER = f"exact:{tmp_path}"
    text = page_text(client.get("/privacy"))
    assert "Moodle (lms.example.edu): signs people in, and gets the marks" in text
    assert "own network): signs people in, and gets no marks" in text and "inner.corp" not in text
    assert "studio.example.edu" in text and "after 18 months" in text
    assert "never downloaded" in text
    settings.ENCODER = None
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "huggingface" not in page_text(client.get("/privacy"))


def test_the_public_page_lists_the_cookies_that_a_launch_sets(moodle):
    listed = html(moodle.teacher.get("/privacy")).select("#cookies code")
    prefixes = tuple(one.text.removesuffix("…") for one in listed)
    assert len(moodle.teacher.cookies) >= 3
    assert [name for name in moodle.teacher.cookies if not name.startswith(prefixes)] == []


def test_the_public_page_is_translated(by_default, db):
    reader = Proofreader(None, ["essaygrade Moodle lms.example.edu studio"])
    reader.get("/privacy"), connect_everything(), reader.get("/privacy")
    reader.assert_no_faults()
