from decimal import Decimal

import pytest
from django.urls import reverse

from essaygrade.answers.models import Answer, Document, Question
from essaygrade.courses.api import create_course, set_role
from essaygrade.courses.models import Role, User
from essaygrade.grading.decisions.marks import mark_answers, mark_group, marks_by_answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.essays.arguments import create_argument, decide
from essaygrade.grading.short_answers.rubric_items import create_item
from tests.support.clients.pages import (
    HTMX,
    UploadPage,
    client_for,
    exported,
    html,
    question_url,
    run_queued_jobs,
    submit,
    text_of,
)
from tests.support.clients.tabs import Tab
from tests.support.samples.documents import as_pdf, as_png, as_scan
from tests.support.samples.questions import add_grader

SCANS = {"ada.pdf": as_scan(), "ben.png": as_png()}
MIXED = SCANS | {
    "cy.pdf": as_pdf("Exhaust fumes pollute the air.", as_png()),
    "dee.html": b"<script>alert(1)</script><p>Exhaust fumes pollute the air.</p>",
    "eli.txt": b"",
    "fay.svg": b"<svg onload='alert(1)'/>",
}


@pytest.fixture
def upload(teacher, course):
    def upload(files, kind="essay"):
        page = UploadPage(teacher, course, files)
        assert page.store({page.field(0, "kind"): kind, page.field(0, "max_points"): "10"})
        return Question.objects.last()

    return upload


def answer_of(student):
    return Answer.objects.get(student__key=student, is_current=True)


def page_of(client, name, question, *rest):
    return html(client.get(question_url(name, question, *rest), follow=True))


def test_the_preview_gives_each_reason_and_counts_no_scan_as_blank(teacher, course):
    text = UploadPage(teacher, course, MIXED).text
    assert "4 answers cannot be read as text" in text and "6 answers, 1 blank" in text
    assert "ada, ada.pdf: It is a scan" in text and "cy, cy.pdf: Page 2 is a scan" in text


@pytest.mark.parametrize("kind", ["essay", "short"])
def test_a_class_of_only_scans_is_marked_one_after_another(teacher, upload, kind):
    question = upload(SCANS, kind)
    run_queued_jobs()
    listed = page_of(teacher, "question", question)
    assert "Document 1.pdf It is a scan" in text_of(listed) and "failed" not in text_of(listed)
    page = html(teacher.get(listed.select_one(".originals a")["href"]))
    assert page.select_one("iframe.original") and not page.select("main [target]")
    for points in ("7,5", "0"):
        saved = submit(teacher, page.select_one("aside form"), action="save", points=points)
        page = html(teacher.get(saved["HX-Redirect"]))
    assert "2 of 2 marked" in text_of(page)
    rows = exported(teacher, question.assessment)
    assert (rows["ada"]["Total"], rows["ada"]["Submission status"]) == ("7.5", "read individually")


def test_a_scan_can_be_marked_and_cleared_before_any_analysis(teacher, upload):
    question = upload(MIXED)
    assert "4 answers must be read in the original" in text_of(
        page_of(teacher, "question", question)
    )
    form = page_of(teacher, "original", question, answer_of("ada").pk).select_one("aside form")
    assert [
        submit(teacher, form, action="save", points=p).status_code for p in ("", "11", "3")
    ] == [
        422,
        422,
        200,
    ]
    assert [mark.points for mark in marks_by_answer(question).values()] == [3]
    submit(teacher, form, action="clear")
    assert marks_by_answer(question) == {}


def test_an_unreadable_short_answer_is_in_no_group_and_takes_no_group_mark(
    teacher, instructor, upload
):
    question = upload(MIXED, "short")
    run_queued_jobs()
    teacher.post(reverse("names", args=[question.assessment.course_id]), {"names": "show"})
    words = page_of(teacher, "question", question).main.get_text(" ").split()
    assert {name[:3] for name in MIXED} & set(words) == {"dee", "eli"}
    everyone = list(question.answers.values_list("pk", flat=True))
    mark_group(instructor, question, everyone, everyone, Decimal(0))
    assert set(marks_by_answer(question)) == {answer_of("dee").pk, answer_of("eli").pk}


def test_a_partly_scanned_essay_is_not_marked_unread_nor_a_scan_shown_as_blank(
    teacher, instructor, upload
):
    question = upload(MIXED)
    run_queued_jobs()
    passages = [Passage(answer_of(one).pk, 0, 30) for one in ("cy", "dee")]
    decide(instructor, create_argument(instructor, question, "Fumes", Decimal(2)), passages, True)
    listed = text_of(page_of(teacher, "essays", question))
    assert listed.count("Blank") == 1
    teacher.post(question_url("mark-essays", question))
    assert set(marks_by_answer(question)) == {answer_of("dee").pk}

    scan = page_of(teacher, "essay", question, answer_of("ada").pk)
    assert "blank" not in text_of(scan) and scan.select_one("iframe.original")
    url = question_url("mark-essay", question, answer_of("ada").pk)
    assert teacher.post(url, {"action": "save"}, headers=HTMX).status_code == 422


@pytest.mark.parametrize("kind", ["essay", "short"])
def test_scans_beside_nothing_but_a_blank_are_analysed(teacher, upload, kind):
    question = upload(SCANS | {"eli.txt": b""}, kind)
    run_queued_jobs()
    page = text_of(page_of(teacher, "question", question))
    assert "2 answers must be read" in page and "failed" not in page and "to analyse" not in page


def test_another_scan_is_another_version_and_never_outdated(teacher, course, upload):
    question = upload(SCANS)
    assert "0 new answers, 2 already here" in UploadPage(teacher, course, SCANS).text
    for scan in (as_scan(shade=9), as_scan()):
        page = UploadPage(teacher, course, {"ada.pdf": scan}, opened_from=question.assessment_id)
        assert "1 changed" in page.text and page.store()
        assert bytes(answer_of("ada").documents.get().content) == scan
    assert answer_of("ada").version == 3
    blank = UploadPage(teacher, course, {"ada.txt": b""}, opened_from=question.assessment_id)
    assert "1 left out" in blank.text


@pytest.mark.parametrize(
    ("name", "media_type"),
    [("ada.pdf", "application/pdf"), ("ben.png", "image/png"), ("fay.svg", "")],
)
def test_only_pdfs_and_photographs_are_shown_as_they_are_and_all_can_be_downloaded(
    teacher, upload, name, media_type
):
    question = upload(MIXED)
    route = [question, answer_of(name[:3]).pk, 0]
    shown, saved = (teacher.get(question_url(n, *route)) for n in ("view-document", "document"))
    assert shown.content == saved.content == MIXED[name]
    assert shown["Content-Type"] == (media_type or "application/octet-stream")
    assert shown["Content-Disposition"].startswith("inline" if media_type else "attachment")
    assert saved["Content-Disposition"] == f'attachment; filename="Document 1{name[3:]}"'
    assert "sandbox" in saved["Content-Security-Policy"]


def test_an_original_is_open_to_the_courses_graders_only(instructor, course, upload):
    question = upload(SCANS)
    url = question_url("document", question, answer_of("ada").pk, 0)
    users = {role: User.objects.create(username=role) for role in ("assistant", "student", "other")}
    set_role(course, users["assistant"], Role.ASSISTANT)
    set_role(course, users["student"], Role.STUDENT)
    theirs = create_course("Other", users["other"])
    assert [client_for(user).get(url).status_code for user in users.values()] == [200, 403, 404]
    through_own = url.replace(f"/courses/{course.pk}/", f"/courses/{theirs.pk}/")
    assert client_for(users["other"]).get(through_own).status_code == 404
    assert client_for(instructor).get(url.removesuffix("0") + "1").status_code == 404


def test_deleting_a_question_deletes_its_files(teacher, upload):
    teacher.post(question_url("delete-question", upload(SCANS)))
    assert not Document.objects.exists()


def test_students_and_their_files_are_named_only_on_request(teacher, course, upload):
    question = upload({"zelda.pdf": as_scan(), "quincy.png": as_png()})
    answer = answer_of("zelda")

    def naming_replies():
        tab = Tab(teacher, "original", question, answer.pk)
        replies = [
            str(tab.page),
            str(page_of(teacher, "originals", question)),
            *(
                teacher.get(question_url(name, question, answer.pk, 0))["Content-Disposition"]
                for name in ("document", "view-document")
            ),
        ]
        landing = teacher.get(tab.submit("aside form", action="zero")["HX-Redirect"])
        replies.append(text_of(html(landing).select_one(".notice.success")))
        return sum("zelda" in reply for reply in replies)

    assert naming_replies() == 0
    teacher.post(reverse("names", args=[course.pk]), {"names": "show"})
    assert naming_replies() == 5


def test_a_short_answers_scan_takes_rubric_items_or_points(teacher, instructor, upload):
    question, answer = upload(SCANS, "short"), answer_of("ada")
    items = [create_item(instructor, question, name, Decimal(3)).pk for name in ("Axis", "Angle")]

    def save(**values):
        tab = Tab(teacher, "original", question, answer.pk)
        assert tab.page.select_one(f'[href="{question_url("history", question, answer.pk)}"]')
        status = tab.submit("aside form", **{"action": "save"} | values).status_code
        mark = marks_by_answer(question)[answer.pk]
        return status, mark.points, mark.items

    assert save(points="1") == (200, 1, [])
    assert save(items=items) == (200, 7, items)
    assert save(feedback="Good") == (200, 7, items)
    assert save(points="") == (200, 6, items)
    assert save(action="full") == (200, 10, [])
    assert save(action="zero") == (200, 0, [])


def test_two_graders_are_served_different_scans_and_never_overwrite_unseen(teacher, course, upload):
    question = upload(SCANS | {"cy.png": as_png()})
    ada, ben, cy = (answer_of(one).pk for one in ("ada", "ben", "cy"))
    assistant = client_for(add_grader(course, "bo"))
    mine = Tab(teacher, "original", question, ada)
    served = Tab(assistant, "originals", question).submit("main > form")["HX-Redirect"]
    assert served == question_url("original", question, ben)
    saved = mine.submit("aside form", action="save", points="4")
    assert saved["HX-Redirect"] == question_url("original", question, cy)
    saved = Tab(teacher, "original", question, cy).submit("aside form", action="full")
    assert "Colleagues are reading" in teacher.get(saved["HX-Redirect"]).text

    stale = Tab(teacher, "original", question, ben)
    assert "bo is reading this answer" in text_of(stale.page)
    Tab(assistant, "original", question, ben).submit("aside form", action="save", points="7")
    for action in ("zero", "clear"):
        assert stale.submit("aside form", action=action).status_code == 409
    assert marks_by_answer(question)[ben].points == 7


def test_an_earlier_adjustment_is_never_added_to_the_points_in_the_field(
    teacher, instructor, upload
):
    question, ada = upload(SCANS, "short"), answer_of("ada").pk

    def save(**typed):
        form = page_of(teacher, "original", question, ada).select_one("[data-judges]")
        submit(teacher, form, action="save", **typed)
        return marks_by_answer(question)[ada].points

    mark_answers(instructor, question, [ada], Decimal(5), adjustment=Decimal(1))
    assert save() == 6
    item = create_item(instructor, question, "Tilt", Decimal(2))
    mark_answers(instructor, question, [ada], None, items=[item.pk], adjustment=Decimal(1))
    assert save() == 3
    assert save(points="4") == 6
