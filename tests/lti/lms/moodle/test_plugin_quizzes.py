"""Quizzes through the simulated plugin, from the pull to the marks in the attempt."""

from decimal import Decimal

import pytest

from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from lti.models import Identity, Submission
from tests.support.clients.school import answers_of
from tests.support.lms import faults
from tests.support.lms.moodle_quiz import Question
from tests.support.lms.moodle_rest import calling

READ = calling("local_essaygrade_get_quiz_attempts")
SAVE = calling("local_essaygrade_save_quiz_marks")
WHY = Question("<p>Why does a cell swell?</p>", mark=4)
GAP = Question("Water moves by _______ here.", "shortanswer", 1, "osmosis")
PICK = Question("Pick.", "multichoice", 5, "a")


@pytest.fixture
def lms(moodle):
    moodle.lms.install_plugin()
    return moodle.lms


def test_marks_go_into_every_attempt_that_counts_in_their_graders_names(moodle, lms):
    lms.plugin_page = 1
    quiz = lms.add_quiz(moodle.course, [Question("Read.", "description", 0), WHY, GAP, PICK])
    good = quiz.attempt(moodle.ada, {WHY: "<p>1 &lt; 2</p>", GAP: "osmosis", PICK: "a"})
    poor = quiz.attempt(moodle.ada, {WHY: "idk"})
    bens = quiz.attempt(moodle.ben, {WHY: "Salt.", GAP: "osmossis"}, {WHY: {"a.txt": b"More."}})
    assessment = moodle.pull("Quiz")
    assert [mark.answer.text for mark in standing_marks()] == ["osmosis"]
    assert assessment.questions.get(text="Water moves by _____ here.").references == ["osmosis"]
    theo = lms.add_person("Theo Tutor", moodle.course, "ta")
    moodle.launch(theo)
    for text, points in {"1 < 2": 4, "idk": 0, "": 0, "Salt.\n\nMore.": 2, "osmossis": 1}.items():
        grader = Identity.objects.get(subject=(theo if points == 2 else moodle.tess).sub).user
        answer = answers_of(assessment).get(text=text)
        mark_answers(grader, answer.question, [answer.pk], Decimal(points), "<b>" * (points == 4))

    page = moodle.preview(assessment)
    assert (page.steps, set(page.states.values())) == ([], {"Ready"})
    assert "Mark for question 1 in attempt 2: 0 / 4" in page.row(moodle.ada)
    before = len(lms.requests(READ))
    assert set(page.send().states.values()) == {"Released"}
    assert (len(lms.requests(READ)) - before, len(lms.requests(SAVE))) == (2, 2)
    assert (good.marks, poor.marks, bens.marks) == ({WHY: 4}, {WHY: 0}, {WHY: 2, GAP: 1})
    assert lms.comments[good, WHY] == "<p>&lt;b&gt;</p>"
    assert (lms.graders[bens, WHY], lms.graders[bens, GAP]) == ([theo], [moodle.tess])
    assert (quiz.cell(moodle.ada).value, moodle.course.line_items) == (10, [])
    assert "10 / 10" in moodle.seen_by(moodle.ada)
    quiz.hides_marks = True
    assert "Nothing to see here yet" in moodle.seen_by(moodle.ada)


def test_a_question_is_its_bank_entry_and_brings_its_information_for_graders(moodle, lms):
    typo, plan = Question("Why does a cel swell?", mark=4), Question("Plan a test.")
    again = Question(plan.text)
    lms.corrects = {WHY: typo, again: plan}
    lms.grader_info = {WHY: "<p>Model answer: Water comes in.</p>", plan: "1 mark for a control."}
    lms.grader_info[again] = lms.grader_info[plan]
    quiz = lms.add_quiz(moodle.course, [typo, plan, again], shuffle=False, closes=1000)
    quiz.attempt(moodle.ada, {typo: "Osmosis."})
    quiz.pools[0], quiz.overrides[moodle.ben] = [WHY], 10**10
    quiz.attempt(moodle.ben, {WHY: "Salt."})
    questions = moodle.pull("Quiz").questions.order_by("pk")
    assert [(one.text, one.references, one.note, one.answers.count()) for one in questions] == [
        ("Why does a cell swell?", ["Water comes in."], "", 2),
        *[("Plan a test.", [], "1 mark for a control.", 2)] * 2,
    ]
    late = [(one.is_late, bool(one.extended_until)) for one in Submission.objects.all()]
    assert late == [(True, False), (False, True)]


def test_nothing_done_in_moodle_meanwhile_is_overwritten_and_a_lost_reply_adds_nothing(moodle, lms):
    quiz, (dee,) = lms.add_quiz(moodle.course, [WHY]), moodle.enrol("Dee Ray")
    people = moodle.ada, moodle.ben, moodle.cy, dee
    adas, bens, cys, dees = (quiz.attempt(one, {WHY: one.name}) for one in people)
    assessment = moodle.pull("Quiz")
    for person in people:
        moodle.mark(assessment, person, 3)
    quiz.delete(dees)
    page = moodle.preview(assessment)
    assert "no longer in Moodle" in page.row(dee)

    def meanwhile(request, apply):
        bens.marks[WHY] = 1
        quiz.attempt(moodle.cy, {WHY: "Better."})
        apply()
        return faults.NO_REPLY

    lms.inject(meanwhile, SAVE, times=1)
    page = page.send()
    assert (page.state(moodle.ada), lms.graders[adas, WHY]) == ("Released", [moodle.tess])
    assert "Changed in the LMS since the preview: Mark for question 1" in page.row(moodle.ben)
    assert "can count and is not here" in page.row(moodle.cy)
    assert (bens.marks, cys.marks) == ({WHY: 1}, {})


def test_a_mark_is_not_written_on_a_scale_that_has_changed_since_the_preview(moodle, lms):
    question = Question("Why?", mark=4)
    attempt = lms.add_quiz(moodle.course, [question]).attempt(moodle.ada, {question: "Salt."})
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 3)
    page = moodle.preview(assessment)
    question.mark = 8
    assert "Preview again" in page.send().row(moodle.ada)
    moodle.release(assessment)
    assert (attempt.marks, len(lms.requests(SAVE))) == ({question: 6}, 1)


def test_a_quiz_pulled_before_the_plugin_came_keeps_its_marks(moodle):
    how = Question("How fast?", mark=6)
    quiz = moodle.lms.add_quiz(moodle.course, [WHY, how])
    attempts = [quiz.attempt(one, {WHY: "Salt.", how: "Slowly."}) for one in moodle.course.students]
    assessment = moodle.pull("Quiz")
    for person in moodle.course.students:
        moodle.mark(assessment, person, 1, question="Why")
        moodle.mark(assessment, person, 5, question="How")
    marks = set(standing_marks())
    moodle.lms.install_plugin()
    assert set(moodle.release(assessment).states.values()) == {"Released"}
    assert [one.marks for one in attempts] == [{WHY: 1, how: 5}] * 3
    moodle.pull("Quiz")
    assert (set(standing_marks()), assessment.questions.count()) == (marks, 2)
    assert set(moodle.preview(assessment).states.values()) == {"Already released"}
