"""Releasing in a course that has no LMS."""

import io
import zipfile
from dataclasses import replace
from decimal import Decimal

import pytest
from django.core.management import call_command
from pdfminer.high_level import extract_text

from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.records import ClassRecords
from essaygrade.courses.models import Event, LogEntry
from essaygrade.grading.api import Passage
from essaygrade.grading.decisions.comments import add_comment
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.models import Delivery, RegradeRequest
from essaygrade.grading.release.holds import HOLDS
from essaygrade.grading.uploads.importing import import_class
from essaygrade.jobs.models import Job
from essaygrade.operations.backups.command import VARIABLE
from tests.support.clients.pages import client_for, exported, text_of
from tests.support.clients.regrades import (
    OwnPage,
    RequestPage,
    SharePage,
    allow_requests,
    assessment_url,
    mark_all,
)
from tests.support.samples.lookalikes import in_reply, name, prose
from tests.support.samples.questions import add_question, records
from tests.support.scanning import tables_holding

ANSWERS = {"ada": "Apples.", "ben": "Bananas.", "cy": "Cherries."}


@pytest.fixture
def question(course, instructor):
    question = add_question(course, "short", ANSWERS)
    mark_all(instructor, question, "3", "Ripe.")
    return question


def give(instructor, question, student, points):
    answers = question.current_answers().filter(student__key=student)
    mark_answers(instructor, question, [answers.last().pk], points and Decimal(points))


def pdfs_of(teacher, assessment):
    content = teacher.get(assessment_url("feedback-zip", assessment)).content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {one: extract_text(io.BytesIO(archive.read(one))) for one in archive.namelist()}


def test_only_complete_totals_that_were_previewed_go_out(teacher, instructor, question):
    assessment, cy = question.assessment, question.answers.get(student__key="cy").student_id
    give(instructor, question, "ben", None)
    HOLDS.append(lambda _assessment: {cy: "Their extension is running."})
    try:
        page = SharePage(teacher, assessment)
        assert "Not graded yet" in text_of(page.row("ben")) and "extension" in text_of(
            page.row("cy")
        )
        assert "Apples." in teacher.get(page.row("ada").a["href"]).text
        give(instructor, question, "ada", 4)
        assert "changed since the preview" in page.release().text

        Question.objects.update(is_max_guessed=True)
        assert (
            "Confirm the questions' maximums first" in SharePage(teacher, assessment).release().text
        )
        assert not Delivery.objects.exists()
        Question.objects.update(is_max_guessed=False)
        page = SharePage(teacher, assessment)
        page.release()
        links = page.release().links()
    finally:
        HOLDS.pop()
    assert [*links] == ["ada"] and Delivery.objects.count() == 1
    logged = LogEntry.objects.filter(event__in=[Event.RELEASED, Event.MARKS_EXPORTED])
    assert logged.count() == 2

    give(instructor, question, "ada", 5)
    assert "4 / 5" in OwnPage.by_link(links["ada"]).text
    assert "Total: 4 / 5" in str(pdfs_of(teacher, assessment))
    assert SharePage(teacher, assessment).release().links()["ada"] == links["ada"]
    assert "5 / 5" in OwnPage.by_link(links["ada"]).text


def test_a_link_opens_one_student_until_it_is_revoked_or_replaced(teacher, question, instructor):
    page = SharePage(teacher, question.assessment).release()
    links = page.links()
    address, key = links["ada"].split("#")
    assert address == "http://testserver/feedback" and len(key) == 40 and not tables_holding(key)
    ada = OwnPage.by_link(links["ada"])
    assert "Apples." in ada.text and "Bananas." not in ada.text and not ada.response.cookies
    assert "no-store" in ada.response["Cache-Control"] and "noindex" in ada.response["X-Robots-Tag"]
    assert ada.response["Referrer-Policy"] == "no-referrer"
    assert "Apples." not in ada.client.get(address, {"key": key}).text

    page = page.press(page.row("ada").select_one("[name=revoke]"))
    page = page.press(page.row("ben").select_one("[name=replace]"))
    give(instructor, question, "ada", 1)
    page = SharePage(teacher, question.assessment).release()
    new = page.links()
    for link in (links["ada"], links["ben"], f"{address}#{key[:-1]}", f"{address}#"):
        assert not OwnPage.by_link(link).page.select(".report")
    assert [*new] == ["ben", "cy"] and new["cy"] == links["cy"]
    assert "Bananas." in OwnPage.by_link(new["ben"]).text

    page = page.press(page.page.select_one("[value=all]"))
    assert [*page.links()] == ["ben", "cy"] and page.links()["cy"] != links["cy"]
    page = page.press(page.row("ada").select_one("[name=replace]"))
    assert "1 / 5" in OwnPage.by_link(page.links()["ada"]).text
    logged = LogEntry.objects.filter(event__startswith="link").order_by("pk")
    assert [(one.event, one.numbers["students"]) for one in logged] == [
        (Event.LINK_REVOKED, 1),
        *((Event.LINKS_REPLACED, count) for count in (1, 2, 1)),
    ]


def test_several_attempts_count_as_in_the_export_and_are_asked_about_apart(
    teacher, instructor, course
):
    assessment = course.assessments.create(title="Quiz", counting="highest")
    one = records({"ada": "First."}, "short")
    both = [*one.answers, replace(one.answers[0], text="Second.", attempt=2)]
    import_class(instructor, assessment, ClassRecords(one.questions, both))
    Assessment.objects.update(counting="highest")
    question = assessment.questions.get()
    mark_all(instructor, question, "3")
    give(instructor, question, "ada", 1)
    link = SharePage(teacher, assessment).release().links()["ada"]
    allow_requests(teacher, assessment)
    page = OwnPage.by_link(link)
    assert text_of(page.page.select_one(".total")) == "3 / 5"

    page.ask(number=1)
    asked = RegradeRequest.objects.get().answer
    assert asked.text == "Second." and len(OwnPage.by_link(link).forms) == 1
    RequestPage(teacher, asked).press("change", points="4", reply="Four.")
    SharePage(teacher, assessment).release()
    assert text_of(OwnPage.by_link(link).page.select_one(".total")) == "4 / 5"
    assert exported(teacher, assessment)["ada"]["Total"] == "4"


def test_a_pdf_shows_each_character_or_says_that_it_cannot(teacher, instructor, course):
    shown = [
        "Hyvää yötä, Åke",
        "Привет, мир",
        "Ωμέγα",
        "∑x² ≤ ∫√π → ∞ ± ℝ ⟨ψ⟩ ⨌",
        "<b>a &amp; b</b>",
    ]
    long = "x" * 400 + "\n" + "word " * 3000 + "end"
    answers = {"ada": "\n".join([*shown, long]), "ben": "中 שלום 𝑥 😀", "Ada!": "a\u0308"}
    question = add_question(course, "essay", answers)
    mark_all(instructor, question, "3", "Hyvä!")
    add_comment(instructor, question, Passage(question.answers.first().pk, 0, 5), "Τι;")
    page = SharePage(teacher, question.assessment).release()
    assert "characters for ben, and" in text_of(page.page.select_one("#lacking"))

    ada, ben, other = pdfs_of(teacher, question.assessment).values()
    assert all(one in ada for one in [*shown[1:], "Hyvää", "yötä, Åke", "Hyvä!", "Τι;", "end"])
    assert (ada.count("word"), "U+" in ada, "ä" in other) == (3000, False, True)
    assert "cannot show" in ben and "[U+4E2D] [U+05E9]" in ben
    assert " x [U+1F600]" in ben


def test_everyones_text_stays_text(teacher, instructor, course):
    question = add_question(course, "short", dict.fromkeys("ab", prose("answer")))
    course.students.filter(key="a").update(name=name("student"), email=name("email", "+"))
    Assessment.objects.update(title=prose("assessment"))
    mark_all(instructor, question, "3", prose("feedback"))
    assessment, answer = question.assessment, question.answers.first()
    page = SharePage(teacher, assessment).release()
    link = page.links()["a"]
    allow_requests(teacher, assessment)
    assert in_reply(OwnPage.by_link(link).ask(prose("reason"))) == {"reason"}
    RequestPage(teacher, answer).press("keep", reply=prose("reply"))

    said = {"answer", "feedback", "reason", "reply", "assessment"}
    assert in_reply(OwnPage.by_link(link).response) == said | {"student"}
    assert in_reply(RequestPage(teacher, answer).response) == said
    assert in_reply(teacher.get(assessment_url("regrades", assessment))) >= {"reason"}
    assert in_reply(page.response) == {"student", "assessment"}
    assert in_reply(teacher.get(assessment_url("links-csv", assessment))) == {"student", "email"}
    assert not any("/" in one for one in pdfs_of(teacher, assessment))


@pytest.mark.django_db(transaction=True)
def test_a_restore_keeps_links_and_revives_none(
    teacher, instructor, question, tmp_path, monkeypatch, settings
):
    monkeypatch.setenv("ESSAYGRADE_HOME", str(tmp_path))
    monkeypatch.setenv("ESSAYGRADE_SECRET_KEY", str(settings.SECRET_KEY))
    monkeypatch.setenv(VARIABLE, "a long passphrase")
    Job.objects.all().delete()
    page = SharePage(teacher, question.assessment).release()
    links, quiet = page.links(), {"stdout": io.StringIO(), "stderr": io.StringIO()}
    allow_requests(teacher, question.assessment)
    OwnPage.by_link(links["cy"]).ask("Sour?")
    call_command("backup", tmp_path / "site.backup", **quiet)
    page.press(page.row("ada").select_one("[name=revoke]"))
    call_command("restore", tmp_path / "site.backup", "--replace", **quiet)

    assert "opens nothing" in OwnPage.by_link(links.pop("ada")).text
    assert "Sour?" in OwnPage.by_link(links["cy"]).text
    assert SharePage(client_for(instructor), question.assessment).links() == links
