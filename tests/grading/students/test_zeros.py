"""Zeros for those who handed in nothing, from the table to the export and the LMS."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from essaygrade.answers.api import delete_assessment
from essaygrade.grading.models import Zero
from essaygrade.grading.uploads.importing import import_class
from lti.models import Absentee
from tests.support.clients.pages import exported
from tests.support.clients.privacy import StudentPage
from tests.support.clients.regrades import allow_requests
from tests.support.clients.students import StudentsPage, show_names
from tests.support.lms.canvas import essay
from tests.support.samples.questions import add_question, records
from tests.support.samples.quizzes import MoodleQuiz
from tests.support.scanning import tables_holding

DAY = timedelta(days=1)


def missing(school, exam):
    show_names(school.teacher, school.ours)
    return StudentsPage(school.teacher, exam, show="missing")


def totals(school, exam):
    rows = exported(school.teacher, exam).values()
    return sorted((row["Name"], row["Total"] and Decimal(row["Total"])) for row in rows)


def grade_of(school, assignment, person):
    return assignment.gradebook[person].value if school.is_moodle else assignment[person].score


def extend(school, assignment, person):
    until = timezone.now() + DAY
    if school.is_moodle:
        assignment.extensions[person] = int(until.timestamp())
    else:
        assignment.overrides[person] = until


def pulled(school, **settings):
    """Only Ada has handed in, and she is marked."""
    due = timezone.now() - DAY
    settings |= {"due": int(due.timestamp())} if school.is_moodle else {"due_at": due}
    assignment = school.lms.add_assignment(school.course, **settings)
    school.submit(assignment, school.ada, "Text")
    exam = school.pull("Essay")
    school.mark(exam, school.ada, 7)
    return assignment, exam


def test_a_zero_is_exported_and_released_and_gives_way_to_late_work(school):
    (assignment, exam), ada, ben = pulled(school), school.ada, school.ben
    assert "García" not in StudentsPage(school.teacher, exam, show="missing").text
    stale = missing(school, exam)
    assert list(stale.offered) == [ben.name, school.cy.name] and "cannot tell" not in stale.text
    stale.give_zero(ben)
    assert "Ready" in stale.give_zero(ben).rows[ben.name][1] and Zero.objects.count() == 1
    assert totals(school, exam) == [(ada.name, 7), (ben.name, 0)]
    assert school.release(exam).state(ben) == "Released"
    assert grade_of(school, assignment, ben) == 0
    assert grade_of(school, assignment, school.cy) is None
    assert "Nothing was handed in" in school.seen_by(ben)
    assert school.preview(exam).state(ben) == "Already released"

    school.submit(assignment, ben, "Late")
    school.pull("Essay")
    assert "was not given zero" in stale.give_zero(ben).text
    assert totals(school, exam) == [(ada.name, 7), (ben.name, "")]
    assert "Nothing was handed in" not in school.seen_by(ben)
    assert "Last released: 0 /" in StudentsPage(school.teacher, exam).rows[ben.name][1]
    school.mark(exam, ben, 5)
    assert school.release(exam).state(ben) == "Released"
    assert grade_of(school, assignment, ben) == 5


def test_the_lms_is_asked_at_the_pull_the_preview_and_the_release(school):
    (assignment, exam), ben, cy = pulled(school), school.ben, school.cy
    (dee,) = school.enrol("Dee Ray")
    extend(school, assignment, dee)
    school.pull("Essay")
    page = missing(school, exam)
    assert "extension runs until" in page.rows[dee.name][1] and dee.name not in page.offered
    page.post(people=[school.ours.people.get(name=dee.name).pk])
    assert not Zero.objects.exists()
    page.give_zero(ben, cy)

    extend(school, assignment, ben)
    preview = school.preview(exam)
    assert "extension runs until" in preview.row(ben) and preview.state(cy) == "Ready"
    assert (ben.name, "") in totals(school, exam)
    school.submit(assignment, cy, "Just now")
    sent = preview.send()
    assert "has work of theirs that is not here" in sent.row(cy)
    assert [grade_of(school, assignment, one) for one in (school.ada, ben, cy)] == [7, None, None]


def test_a_zero_is_taken_back_before_and_after_its_release(moodle):
    (assignment, exam), ben = pulled(moodle), moodle.ben
    page = missing(moodle, exam).give_zero(ben)
    preview = moodle.preview(exam)
    page = page.take_back(ben)
    assert "Nothing was sent" in preview.send().text and len(totals(moodle, exam)) == 1
    page = page.give_zero(ben)
    moodle.release(exam)
    assert "Remove it in the LMS" in page.take_back(ben).rows[ben.name][1]
    assert f"Remove them: {ben.name}" in moodle.preview(exam).text
    assert "Nothing was handed in" not in moodle.seen_by(ben)
    assignment.grade(ben, -1)
    assert "Remove them" not in moodle.preview(exam).text
    delete_assessment(exam)
    assert not moodle.ours.students.exists()


def test_the_row_of_a_held_student_tells_of_a_zero_that_is_still_in_the_lms(school):
    (assignment, exam), ben, cy = pulled(school), school.ben, school.cy
    missing(school, exam).give_zero(ben, cy)
    extend(school, assignment, cy)
    assert "still in the LMS" not in school.release(exam).row(cy)
    extend(school, assignment, ben)
    row = school.preview(exam).row(ben)
    assert "extension runs until" in row and "earlier is still in the LMS" in row


def test_what_moodle_knows_of_drafts_restrictions_and_reopened_work(moodle):
    (assignment, exam), (dee,) = pulled(moodle, attempts=3, pass_grade=5), moodle.enrol("Dee Ray")
    assignment.submit(moodle.ben, "Half", draft=True)
    assignment.shut_out.add(moodle.cy)
    assignment.submit(dee, "Poor")
    assignment.grade(dee, 1)
    moodle.pull("Essay")
    page = missing(moodle, exam)
    assert list(page.offered) == [moodle.ben.name] and "a draft" in page.rows[moodle.ben.name][1]
    assert "does not list" in page.rows[moodle.cy.name][1] and "has work" in page.rows[dee.name][1]

    # The zero itself opens his next attempt.
    page.give_zero(moodle.ben)
    moodle.release(exam)
    assert moodle.preview(exam).state(moodle.ben) == "Already released"
    assignment.submit(moodle.ben, "Whole")
    moodle.pull("Essay")
    moodle.mark(exam, moodle.ben, 9)
    assert moodle.release(exam).state(moodle.ben) == "Released"
    assert assignment.gradebook[moodle.ben].value == 9


def test_a_zero_that_could_reach_a_whole_group_is_held(school):
    teams = [[school.ada], [school.ben, school.cy]]
    settings = {"teams": teams, "attempts": 2} if school.is_moodle else {"groups": teams}
    assignment, exam = pulled(school, **settings)
    assert "Held back" in missing(school, exam).give_zero(school.ben).rows[school.ben.name][1]
    assert "whole group" in school.release(exam).row(school.ben)
    assert "whole group" in school.teacher.get(school.url("export", exam.pk)).text
    if not school.is_moodle:
        file = school.teacher.post(school.url("export", exam.pk), {"kind": "gradebook"}).text
        assert ",,7" in file and school.ben.name not in file
    assert [grade_of(school, assignment, one) for one in teams[1]] == [None, None]


@pytest.mark.parametrize("has_plugin", [False, True])
def test_a_moodle_quiz_takes_a_zero_only_in_the_column(moodle, has_plugin):
    if has_plugin:
        moodle.lms.install_plugin()
    quiz = MoodleQuiz(moodle)
    quiz.quiz.closes = int((timezone.now() - DAY).timestamp())
    quiz.quiz.overrides[moodle.cy] = quiz.quiz.closes + 200_000
    quiz.attempt(moodle.ada, {quiz.why: "Water"})
    exam = moodle.pull("Quiz")
    moodle.mark(exam, moodle.ada, 1)
    page = missing(moodle, exam)
    assert "extension runs" in page.rows[moodle.cy.name][1]
    page.give_zero(moodle.ben)
    sent = moodle.release(exam)
    assert sent.state(moodle.ben) == ("Held back" if has_plugin else "Released")
    assert ("marks in an attempt" in sent.row(moodle.ben)) == has_plugin


@pytest.mark.parametrize("new", [False, True])
def test_a_canvas_quiz_takes_a_zero_and_then_the_attempt(canvas, new):
    canvas.lms.report_polls, why = 0, essay("Why?", 4)
    quiz = canvas.lms.add_quiz(canvas.course, [why], new=new)
    quiz.attempt(canvas.ada, {why: "Water"})
    quiz.assignment.excuse(canvas.cy)
    exam = canvas.pull("Quiz")
    page = missing(canvas, exam)
    assert "excused" in page.rows[canvas.cy.name][1]
    page.give_zero(canvas.ben)
    assert canvas.release(exam).state(canvas.ben) == "Released"
    assert quiz.assignment[canvas.ben].score == 0
    quiz.attempt(canvas.ben, {why: "Salt"})
    canvas.pull("Quiz")
    canvas.mark(exam, canvas.ben, 3)
    assert canvas.release(exam).state(canvas.ben) == "Released"
    assert quiz.assignment[canvas.ben].score == 3


def test_with_a_file_extensions_are_unknown_and_an_unmatched_row_holds_every_zero(moodle):
    ada, ben, tess = moodle.ada, moodle.ben, moodle.ours.memberships.get().user
    exam = add_question(moodle.ours, answers={ada.name: "Text"}).assessment
    assert not missing(moodle, exam).rows
    moodle.match(exam)
    page = missing(moodle, exam)
    assert "cannot tell whether" in page.text
    page.give_zero(ben)
    assert moodle.release(exam).state(ben) == "Released"

    import_class(tess, exam, records({ben.name: "Late"}, key="Q1"))
    assert (ben.name, "") in totals(moodle, exam) and (ben.name, 0) not in totals(moodle, exam)
    assert "Matched 2 students" in moodle.match(exam)
    assert list(missing(moodle, exam).rows) == [moodle.cy.name]
    moodle.mark(exam, ben, 4)
    assert moodle.release(exam).state(ben) == "Released"


def test_a_zero_is_in_the_students_export_and_is_erased(moodle):
    _assignment, exam = pulled(moodle)
    missing(moodle, exam).give_zero(moodle.cy)
    moodle.release(exam)
    page = StudentPage(moodle.teacher, moodle.ours, "Mei Chen")
    (held,) = page.export()[1]["courses"]
    assert held["not_handed_in"][0]["found"] == "nothing"
    assert held["assessments"][0]["title"] == "Essay"
    assert held["assessments"][0]["zero_for_handing_in_nothing"]["is_taken_back"] is False
    page.erase()
    assert tables_holding("Mei Chen") == set()
    assert (Zero.objects.count(), Absentee.objects.count()) == (0, 1)


def test_an_extension_granted_after_the_pull_holds_work_that_was_handed_in(school):
    (assignment, exam), ada = pulled(school), school.ada
    assert "Late" in school.preview(exam).row(ada)
    extend(school, assignment, ada)
    row = school.release(exam).row(ada)
    assert "extension runs until" in row and "Late" not in row
    assert grade_of(school, assignment, ada) is None
    (assignment.extensions if school.is_moodle else assignment.overrides).clear()
    assert school.release(exam).state(ada) == "Released"


@pytest.mark.parametrize("has_plugin", [False, True])
def test_a_moodle_quiz_that_is_extended_after_the_pull_holds_too(moodle, has_plugin):
    if has_plugin:
        moodle.lms.install_plugin()
    quiz = MoodleQuiz(moodle)
    quiz.quiz.closes = int((timezone.now() - DAY).timestamp())
    quiz.attempt(moodle.ada, {quiz.why: "Water"})
    exam = moodle.pull("Quiz")
    moodle.mark(exam, moodle.ada, 1)
    quiz.quiz.overrides[moodle.ada] = quiz.quiz.closes + 200_000
    assert "extension runs until" in moodle.preview(exam).row(moodle.ada)


def test_a_student_with_a_zero_is_not_told_of_regrade_requests(moodle):
    _assignment, exam = pulled(moodle)
    missing(moodle, exam).give_zero(moodle.ben)
    moodle.release(exam)
    allow_requests(moodle.teacher, exam)
    assert "requests are open" in moodle.seen_by(moodle.ada)
    seen = moodle.seen_by(moodle.ben)
    assert "Nothing was handed in" in seen and "requests are open" not in seen


def test_an_assistant_who_has_never_launched_is_not_missing(school):
    school.course.roles[school.cy] = "ta"
    _assignment, exam = pulled(school)
    assert list(missing(school, exam).rows) == [school.ben.name]
    assert school.ours.memberships.count() == 1
