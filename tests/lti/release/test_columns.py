"""The tool's own column: counting once, and what becomes of one that is no longer needed."""

import pytest

from lti.models import CourseLink
from tests.support.lms import faults
from tests.support.lms.records import LineItem
from tests.support.samples.quizzes import MoodleQuiz


@pytest.fixture
def essay(moodle):
    """An assignment with a rubric, whose grades go to a column."""
    essay = moodle.lms.add_assignment(moodle.course, maximum=10, rubric=True)
    for person in (moodle.ada, moodle.ben):
        essay.submit(person, "Water leaves.")
    essay.ours = moodle.pull("Essay")
    moodle.mark(essay.ours, moodle.ada, 7)
    moodle.mark(essay.ours, moodle.ben, 4)
    return essay


def values(moodle):
    [item] = moodle.course.line_items
    return [moodle.lms.column(item)[person].value for person in (moodle.ada, moodle.ben)]


def test_the_first_release_waits_for_the_gradebooks_steps(moodle, essay):
    page = moodle.preview(essay.ours)
    assert any("Essay (essaygrade)" in step for step in page.steps)
    assert page.confirm_steps(otherwise=True).steps, "there is no column to have done them to"
    page = page.make_column().make_column().send(arranged=False)
    assert "First do the steps" in page.text and values(moodle) == [None, None]

    page.confirm_steps(otherwise=True).send(arranged=False)
    assert values(moodle) == [7, 4]
    moodle.mark(essay.ours, moodle.ada, 8)
    moodle.preview(essay.ours).send(arranged=False)
    assert values(moodle) == [8, 4]


def test_a_deleted_column_is_not_made_again_without_its_steps(moodle, essay):
    page = moodle.preview(essay.ours).make_column().confirm_steps(otherwise=True)
    moodle.course.line_items.clear()
    assert "column has been deleted" in page.send().row(moodle.ada)
    assert moodle.preview(essay.ours).steps and not moodle.course.line_items


def test_a_copied_courses_column_is_used_rather_than_doubled(moodle, essay):
    copied = {"label": "Essay (essaygrade)", "resourceId": "essaygrade-9-2020", "scoreMaximum": 50}
    item = LineItem(moodle.lms.next_id(), moodle.lms.tool, moodle.course, copied)
    moodle.lms.line_item_created(item)
    moodle.course.line_items.append(item)
    moodle.release(essay.ours)
    assert moodle.course.line_items == [item] and values(moodle) == [7, 4]


def test_grades_move_out_of_a_column_once_the_activity_takes_them(moodle, essay):
    moodle.release(essay.ours)
    moodle.lms.column(moodle.course.line_items[0])[moodle.ben].value = 6
    essay.rubric = False
    page = moodle.preview(essay.ours)
    assert "deletes that column" in page.steps[-1]
    assert "Needs your decision" in page.row(moodle.ben) and "holds 6" in page.row(moodle.ben)
    page.send()
    assert (essay.gradebook[moodle.ada].value, values(moodle)) == (7, [None, 6])
    moodle.preview(essay.ours).send(overwrite=[moodle.ben])
    assert (essay.gradebook[moodle.ben].value, moodle.course.line_items) == (4, [])
    assert not moodle.preview(essay.ours).steps


def test_a_mark_given_in_moodles_quiz_needs_a_decision_once(moodle):
    q = MoodleQuiz(moodle)
    attempt = q.attempt(moodle.ada, {q.why: "Salt"})
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 1)
    moodle.release(assessment)
    attempt.marks[q.why] = 3
    page = moodle.preview(assessment)
    assert page.state(moodle.ada) == "Needs your decision"
    assert "“Why does a cell swell?” 3 points, and essaygrade 1" in page.row(moodle.ada)
    page.send(overwrite=[moodle.ada])
    assert moodle.preview(assessment).state(moodle.ada) == "Already released"
    moodle.mark(assessment, moodle.ada, 3, question="Why")
    assert moodle.preview(assessment).state(moodle.ada) == "Ready"


def test_a_short_answer_that_arrived_right_is_asked_about_after_a_regrade(moodle):
    q = MoodleQuiz(moodle)
    q.attempt(moodle.ada, {q.why: "Salt", q.gap: "osmosis", q.pool[0]: "it"})
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 4, question="Why")
    assert "7.5 / 10 Ready" in moodle.preview(assessment).row(moodle.ada)
    q.gap.right = "diffusion"
    assert moodle.preview(assessment).state(moodle.ada) == "Needs your decision"


def test_a_student_sees_no_mark_while_the_lms_cannot_be_asked(moodle, essay):
    moodle.release(essay.ours)
    ada = moodle.launch(moodle.ada)
    assert b"7 / 10" in ada.get(moodle.url("course")).content
    moodle.lms.inject(faults.fail_before(503), lambda request: True)
    assert b"Nothing to see here yet" in ada.get(moodle.url("course")).content


def test_a_grade_typed_into_the_old_column_after_the_preview_is_kept(moodle, essay):
    moodle.release(essay.ours)
    essay.rubric = False
    page = moodle.preview(essay.ours)
    assert any("move “Essay (essaygrade)” into it" in step for step in page.steps)
    moodle.lms.column(moodle.course.line_items[0])[moodle.ada].value = 9
    page = page.send()
    assert page.state(moodle.ada) == "Needs your decision" and values(moodle) == [9, None]
    assert page.send(overwrite=[moodle.ada]).state(moodle.ada) == "Released"


def test_a_student_who_is_excused_in_the_old_column_is_asked_about(canvas):
    essay = canvas.lms.add_assignment(canvas.course, grading_type="pass_fail")
    canvas.submit(essay, canvas.ada, "Water leaves.")
    assessment = canvas.pull("Essay")
    canvas.mark(assessment, canvas.ada, 3)
    canvas.release(assessment)
    [column] = canvas.lms.columns.values()
    column.excuse(canvas.ada)
    essay.grading_type = "points"
    assert "Needs your decision Overwrite They are excused" in canvas.release(assessment).row(
        canvas.ada
    )


@pytest.mark.parametrize("is_hidden", [False, True])
def test_without_a_column_a_student_sees_only_what_the_quiz_would_show(moodle, is_hidden):
    q = MoodleQuiz(moodle)
    q.attempt(moodle.ada, {q.why: "Salt", q.choice: "a"})
    q.quiz.hides_marks = is_hidden
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 1)
    CourseLink.objects.update(line_items_url="")
    assert moodle.release(assessment).state(moodle.ada) == "Released"
    assert ("Nothing to see here yet" in moodle.seen_by(moodle.ada)) == is_hidden


def test_grades_in_the_assignment_that_the_column_replaces_are_not_passed_over(school):
    settings = {"rubric": True} if school.is_moodle else {"grading_type": "pass_fail"}
    essay = school.lms.add_assignment(school.course, **settings)
    for person in (school.ada, school.ben):
        school.submit(essay, person, "Water leaves.")
    assessment = school.pull("Essay")
    school.mark(assessment, school.ada, 3), school.mark(assessment, school.ben, 3)
    school.submit(essay, school.cy, "After the pull.")
    essay.grade(school.ada, 0), essay.grade(school.cy, 0)
    page = school.preview(assessment)
    assert page.states == {school.ada.name: "Needs your decision", school.ben.name: "Ready"}
    assert f"which does not count: {school.cy.name}." in page.text


def test_a_workflow_state_chosen_after_the_preview_is_previewed_rather_than_dropped(moodle):
    essay = moodle.lms.add_assignment(moodle.course, workflow=True)
    essay.submit(moodle.ada, "Water leaves.")
    assessment = moodle.pull("Essay")
    moodle.mark(assessment, moodle.ada, 7)
    page = moodle.preview(assessment)
    page.page.select_one("#state [value=released]")["selected"] = ""
    page = page.send()
    assert "Nothing was sent yet" in page.text and page.state(moodle.ada) == "Ready"
    page.send()
    assert essay.gradebook[moodle.ada].value == 7


@pytest.mark.parametrize("change", ["column", "quiz", "assignment"])
def test_a_student_is_not_shown_a_grade_that_has_since_been_changed_in_moodle(moodle, change):
    if change == "assignment":
        essay = moodle.lms.add_assignment(moodle.course, "Quiz")
        essay.submit(moodle.ada, "Water leaves.")
    else:
        q = MoodleQuiz(moodle)
        attempt = q.attempt(moodle.ada, {q.why: "Salt"})
    if change == "quiz":
        moodle.lms.install_plugin()
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 1)
    moodle.release(assessment)
    assert "Your marks Quiz" in moodle.seen_by(moodle.ada)
    if change == "column":
        moodle.lms.column(moodle.course.line_items[0])[moodle.ada].value = 9
    elif change == "quiz":
        attempt.marks[q.why] = 3
    else:
        essay.gradebook[moodle.ada].overridden = True
    assert "Nothing to see here yet" in moodle.seen_by(moodle.ada)
