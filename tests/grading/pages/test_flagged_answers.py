"""Answers that have nearly all their text, and something more that only the original shows."""

from decimal import Decimal

import pytest

from essaygrade.answers.models import Question
from essaygrade.grading.decisions.marks import mark_answers, marks_by_answer
from tests.support.clients.criteria import CriteriaPage, rate
from tests.support.clients.essay_grader import Grader
from tests.support.clients.pages import (
    UploadPage,
    html,
    question_url,
    run_queued_jobs,
    submit,
    text_of,
)
from tests.support.clients.regrades import OwnPage, SharePage

TEXT = "Exhaust fumes pollute the air."
PLAIN = f"<p>{TEXT}</p>".encode()
WITH_FIGURE = PLAIN + b'<p><img src="figure.png"></p>'


@pytest.fixture
def upload(teacher, course):
    def upload(kind="essay", **files):
        page = UploadPage(teacher, course, {f"{name}.html": one for name, one in files.items()})
        assert page.store({page.field(0, "kind"): kind, page.field(0, "max_points"): "10"})
        return Question.objects.last()

    return upload


def set_up(client, question):
    form = html(client.get(question_url("question-settings", question))).find(
        "input", attrs={"name": "setting_up"}
    )
    if form:
        assert submit(client, form.find_parent("form")).status_code == 200


def shows_the_original(page):
    return bool(page.select(".documents a") and page.select("article .notice.warning"))


def test_a_class_in_which_every_essay_has_a_figure_is_graded_by_its_rubric(teacher, upload):
    question = upload(ada=WITH_FIGURE, ben=WITH_FIGURE)
    set_up(teacher, question)
    for name in ("grade", "question"):
        assert teacher.get(question_url(name, question)).context["is_waiting"]
    run_queued_jobs()
    grader = Grader(teacher, question)
    assert teacher.get(question_url("grade", question)).url == question_url("question", question)
    assert "name" in grader.steps()

    air = grader.write("Air", "3")
    CriteriaPage(teacher, question).add("Figure", {"Clear": "2", "Unclear": "0"})
    grader.post("finish-naming")
    for student in ("ada", "ben"):
        grader.confirm(air, student, TEXT)
    for student in ("ada", "ben"):
        page = html(teacher.get(question_url("grade", question), follow=True))
        assert page.select_one(".reader")["data-subject"] == str(grader.answer(student))
        assert shows_the_original(page)
        rate(teacher, question.answers.get(student__key=student), "Figure", "Clear")
        submit(teacher, page.select_one("#mark"), action="save")
    assert grader.totals() == {"ada": "5", "ben": "5"}
    assert "summary" in teacher.get(question_url("grade", question), follow=True).templates[0].name


def test_an_essay_with_a_figure_is_read_while_its_twin_is_looked_over(teacher, upload):
    grader = Grader(teacher, upload(ada=WITH_FIGURE, ben=PLAIN))
    run_queued_jobs()
    air = grader.write("Air", "3")
    grader.post("finish-naming")
    for student in ("ada", "ben"):
        grader.confirm(air, student, TEXT)
    sheet = grader.sheet()
    assert grader.steps() == {"read": 1, "look-over": 1} and set(sheet) == {"ben"}

    shown = sheet["ben"].select_one("[name=shown]")["value"].partition("-")[2]
    grader.post("look-over-essays", shown=[f"{grader.answer('ada')}-{shown}"])
    grader.post("mark-essays")
    assert grader.totals() == {"ben": "3"}
    reader = question_url("essay", grader.question, grader.answer("ada"))
    assert grader.open("original", grader.answer("ada")).find("a", href=reader)


def test_a_short_answer_with_a_figure_is_no_twin_and_its_student_is_told(
    teacher, instructor, upload
):
    question = upload("short", ada=WITH_FIGURE, ben=PLAIN)
    set_up(teacher, question)
    run_queued_jobs()
    ada, ben = (question.answers.get(student__key=key) for key in ("ada", "ben"))
    assert ada.text == ben.text
    for name in ("question", "guided"):
        lines = html(teacher.get(question_url(name, question), follow=True)).select("[data-line]")
        assert [line["data-answers"] for line in lines] == [str(ben.pk)]
    mark_answers(instructor, question, [ben.pk], Decimal(4))
    page = html(teacher.get(question_url("grade", question), follow=True))
    assert shows_the_original(page) and set(marks_by_answer(question)) == {ben.pk}
    submit(teacher, page.select_one("aside form"), action="save", points="6")

    SharePage(teacher, question.assessment).release()
    links = SharePage(teacher, question.assessment).links()
    pages = {name: text_of(OwnPage.by_link(link).page) for name, link in links.items()}
    assert [name for name, text in pages.items() if "Only the text" in text] == ["ada"]
