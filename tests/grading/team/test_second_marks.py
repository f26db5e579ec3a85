"""Marking a sample again, blind, and settling the differences."""

from decimal import Decimal

import pytest
from django.urls import reverse

from essaygrade.answers.api import delete_question
from essaygrade.grading.api import marks_by_answer, set_limit
from essaygrade.grading.decisions.actions import decision_revision
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.double_marking import sample
from essaygrade.grading.models import Reach, SecondMark
from essaygrade.grading.short_answers.rubric_items import create_item
from essaygrade.grading.uploads.importing import import_class
from tests.support.clients.pages import HTMX, client_for, html, question_url, submit, text_of
from tests.support.clients.privacy import StudentPage
from tests.support.samples.questions import add_grader, add_question, records
from tests.support.scanning import tables_holding

TEXTS = {"adaeze": "One", "benno": "Two", "cyrus": "Three", "deena": "", "elias": "Unmarked"}


@pytest.fixture
def ann(course):
    return add_grader(course, "ann")


@pytest.fixture
def question(course, instructor, ann):
    """The instructor has given three answers and a blank 4 of 5, by a rubric item."""
    question = add_question(course, "short", TEXTS)
    item = create_item(instructor, question, "Sound", Decimal(4))
    answers = question.answers.exclude(text="Unmarked").values_list("pk", flat=True)
    mark_answers(instructor, question, answers, None, "Telltale", items=[item.pk])
    return question


def page_of(client, name, question, **query):
    return html(client.get(question_url(name, question), query))


def draw(teacher, question, **changes):
    return submit(
        teacher, page_of(teacher, "second-marks", question).select_one("#draw"), **changes
    )


def mark_again(client, question, points):
    while form := (page := page_of(client, "mark-again", question)).select_one("#second-mark"):
        assert "Telltale" not in str(page) and not page.select(".mark")
        given = points[text_of(page.select_one(".student-text"))]
        assert submit(client, form, action="save", points=given, note="Quokka").status_code == 200


def difference(teacher, question, text):
    page = page_of(teacher, "second-marks", question)
    return page.select_one(f"#difference-{question.answers.get(text=text).pk}")


def test_from_the_draw_to_settling_and_undoing(teacher, course, question, ann, monkeypatch):
    told = []
    monkeypatch.setattr(
        sample, "tell", lambda people, words, path: told.append((people, words(), path))
    )
    form = page_of(teacher, "second-marks", question).select_one("#draw")
    for _click in range(2):
        submit(teacher, form, size=2)
    assert SecondMark.objects.count() == 2
    draw(teacher, question, size=50)
    assert [one.grader for one in SecondMark.objects.all()] == [ann] * 3
    assert told[0][::2] == ([ann], question_url("mark-again", question))

    client, revision = client_for(ann), decision_revision(question.pk)
    home = reverse("course", args=[course.pk])
    assert "3 answers to Q1" in text_of(html(client.get(home)).select_one(".second-marks-waiting"))
    mark_again(client, question, {"One": "4", "Two": "1", "Three": "2,5"})
    assert not html(client.get(home)).select(".second-marks-waiting")
    assert decision_revision(question.pk) == revision
    assert {one.points for one in marks_by_answer(question).values()} == {4}

    def overview():
        page = page_of(teacher, "second-marks", question)
        cells = list(map(text_of, page.select(".pairs td")))
        assert cells == ["1 of 3", "1.5", "ann, by 1.5 on average"]
        cards = page.select(".difference")
        return [
            (text_of(one.div.find_next_sibling()), "Settled" in text_of(one.h3)) for one in cards
        ]

    def mark_of(text):
        mark = marks_by_answer(question)[question.answers.get(text=text).pk]
        return mark.points, bool(mark.items), mark.feedback

    assert overview() == [("Two", False), ("Three", False)]
    submit(teacher, difference(teacher, question, "Two").form, settle="second", feedback="Thin.")
    submit(teacher, difference(teacher, question, "Three").form, settle="keep")
    assert (mark_of("Two"), mark_of("Three")) == ((1, False, "Thin."), (4, True, "Telltale"))
    assert overview() == [("Two", True), ("Three", True)]
    for _undo in range(2):
        teacher.post(question_url("undo", question), headers=HTMX)
    assert overview() == [("Two", False), ("Three", False)] and mark_of("Two")[:2] == (4, True)
    teacher.post(question_url("redo", question), headers=HTMX)
    assert overview() == [("Three", False), ("Two", True)]

    stale, seen = difference(teacher, question, "Three").form, decision_revision(question.pk)
    mark_answers(ann, question, [question.answers.get(text="Three").pk], Decimal(0))
    assert submit(teacher, stale, settle="keep", seen=seen).status_code == 409
    for points in ("", "9", "x"):
        assert submit(teacher, stale, settle="typed", points=points).status_code == 422
    assert mark_of("Three")[0] == 0


def test_settling_gives_the_second_mark_that_the_page_showed(teacher, question, ann):
    draw(teacher, question)
    client = client_for(ann)
    form = page_of(client, "mark-again", question).select_one("#second-mark")
    answer = SecondMark.objects.first().answer
    submit(client, form, action="save", points="3")
    shown = difference(teacher, question, answer.text).form
    assert submit(client, form, action="zero").status_code == 200
    submit(teacher, shown, settle="second")
    assert marks_by_answer(question)[answer.pk].points == 3


def test_slips_and_stale_pages_of_the_second_marker(teacher, instructor, question, ann):
    assert draw(teacher, question, graders=[instructor.memberships.get().pk]).status_code == 422
    draw(teacher, question)
    client = client_for(ann)
    form = page_of(client, "mark-again", question).select_one("#second-mark")
    second = SecondMark.objects.first()
    assert submit(client, form, action="save", points="6").status_code == 422
    assert submit(client, form, action="full", most="10").status_code == 409
    assert submit(teacher, form, action="full").status_code == 422
    submit(client, form, action="full")
    back = page_of(client, "mark-again", question).select_one("[data-key=b]")["href"]
    again = html(client.get(question_url("mark-again", question) + back)).select_one("#second-mark")
    assert again.select_one("#points")["value"] == "5"
    submit(client, again, action="zero")
    submit(teacher, difference(teacher, question, second.answer.text).form, settle="keep")
    assert submit(client, again, action="full").status_code == 422
    second.refresh_from_db()
    assert (second.points, second.first_points) == (0, 4)

    replaced, own = (one.answer for one in SecondMark.objects.filter(points=None))
    newer = records({replaced.student.key: "New"}, "short", key="Q1")
    import_class(instructor, question.assessment, newer, replace_graded=True)
    mark_answers(ann, question, [own.pk], Decimal(1))
    assert not page_of(client, "mark-again", question).select("#second-mark")


def test_a_limited_assistant_marks_again_only_those_they_may_see(teacher, course, question, ann):
    ada = course.students.get(key="adaeze").people.create(course=course, subject="ada")
    set_limit(ann.memberships.get(), None, Reach.SOME, [ada])
    draw(teacher, question)
    assert SecondMark.objects.get().answer.text == "One"
    client = client_for(ann)
    form = page_of(client, "mark-again", question).select_one("#second-mark")
    waiting = page_of(teacher, "second-marks", question).select_one("#waiting")
    set_limit(ann.memberships.get(), None, Reach.SOME, [])
    assert not page_of(client, "mark-again", question).select("#second-mark")
    assert submit(client, form, action="full").status_code == 422
    submit(teacher, waiting, withdraw="all")
    assert not SecondMark.objects.exists()


def test_second_marks_are_exported_erased_and_deleted(teacher, course, question, ann):
    draw(teacher, question)
    mark_again(client_for(ann), question, dict.fromkeys(TEXTS.values(), "1"))
    page = StudentPage(teacher, course, "adaeze")
    (answer,) = page.export()[1]["courses"][0]["assessments"][0]["answers"]
    assert [one["note"] for one in answer["second_marks"]] == ["Quokka"]
    page.erase()
    assert SecondMark.objects.count() == 2
    delete_question(question)
    assert tables_holding("Quokka") == set()
