"""A course that is reset, so that its activities go on to another class."""

import pytest

from essaygrade.answers.models import Assessment
from essaygrade.grading.decisions.marks import standing_marks
from tests.support.clients.pages import html
from tests.support.clients.school import run_lms_jobs, texts
from tests.support.lms.moodle_quiz import Question

WHY = Question("Why?")


@pytest.fixture
def quiz(moodle):
    """Marked and released for three students."""
    quiz = moodle.lms.add_quiz(moodle.course, [WHY], method="last")
    for person in (moodle.ada, moodle.ben, moodle.cy):
        quiz.attempt(person, {WHY: "Last year"})
    quiz.ours = moodle.pull("Quiz")
    moodle.mark(quiz.ours, moodle.ada, 5)
    moodle.release(quiz.ours)
    return quiz


def reset(moodle, quiz):
    """Cy takes the course again."""
    quiz.attempts.clear()
    del moodle.course.roles[moodle.ada], moodle.course.roles[moodle.ben]
    moodle.course.line_items[0].scores.clear()
    for person in (moodle.cy, *moodle.enrol("Dee Dunn")):
        quiz.attempt(person, {WHY: "This year"})
    moodle.pull("Quiz")


def answer(moodle, button):
    pressed = html(moodle.teacher.get(moodle.url("course"))).find("button", string=button)
    for _twice in range(2):
        moodle.teacher.post(pressed.find_parent("form")["action"], {"newcomers": pressed["value"]})
    run_lms_jobs()


def test_the_next_class_gets_an_assessment_of_its_own(moodle, quiz):
    reset(moodle, quiz)
    assert set(texts(quiz.ours).values()) == {"Last year"}
    answer(moodle, "Start a new assessment")
    old, new = Assessment.objects.all()
    assert old.title.startswith("Quiz, until 20") and new.title == "Quiz"
    assert set(texts(old).values()) == {"Last year"} and standing_marks().count() == 1
    assert texts(new) == {moodle.cy.name: "This year", "Dee Dunn": "This year"}
    assert "earlier class" in moodle.preview(old).text and not moodle.preview(old).states

    moodle.mark(new, moodle.cy, 1)
    assert moodle.release(new).state(moodle.cy) == "Released"
    assert len(moodle.course.line_items) == 1


def test_newcomers_can_be_added_after_all(moodle, quiz):
    reset(moodle, quiz)
    answer(moodle, "Add them to this one")
    assert texts(Assessment.objects.get())["Dee Dunn"] == "This year"


def test_many_latecomers_are_no_new_class(moodle, quiz):
    del moodle.course.roles[moodle.ben], moodle.course.roles[moodle.cy]
    for person in moodle.enrol("Dee Dunn", "Eve East", "Fay Fox"):
        quiz.attempt(person, {WHY: "Late"})
    assert len(texts(moodle.pull("Quiz"))) == 6


def test_early_work_that_comes_late_in_a_large_pull_is_not_taken_for_gone(moodle, monkeypatch):
    question = Question("Why?")
    quiz = moodle.lms.add_quiz(moodle.course, [question])
    quiz.attempt(moodle.cy, {question: "Early"})
    moodle.pull("Quiz")
    for person in (moodle.ada, moodle.ben):
        quiz.attempt(person, {}, files={question: {"scan.txt": b"More than a batch holds."}})
    monkeypatch.setattr("lti.pull.job._BATCH_BYTES", 10)
    assert len(texts(moodle.pull("Quiz"))) == 3
