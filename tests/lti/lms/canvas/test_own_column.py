"""The tool's column in Canvas, and what Canvas hides or closes."""

import pytest

from lti.models import Grant
from tests.support.clients.pages import UploadPage
from tests.support.clients.school import answers_of
from tests.support.samples.classes import as_csv


def marked(canvas, **settings):
    assignment = canvas.lms.add_assignment(canvas.course, **settings)
    canvas.submit(assignment, canvas.ada, "Text")
    ours = canvas.pull("Essay")
    canvas.mark(ours, canvas.ada, 5, "Clear.")
    return assignment, ours


def exported(canvas, assessment):
    response = canvas.teacher.post(canvas.url("export", assessment.pk), {"kind": "gradebook"})
    return response.content.decode("utf-8-sig").splitlines()


def test_the_steps_make_a_weighted_total_right_and_are_checked(canvas):
    canvas.lms.add_assignment(canvas.course, "Test", assignment_group="Tests").grade(canvas.ada, 10)
    assignment, ours = marked(canvas, grading_type="pass_fail", assignment_group="Essays")
    assignment.grade(canvas.ada, 10)
    page = canvas.preview(ours).make_column()
    assert page.steps == [
        "In Assignments, edit “Essay (essaygrade)” and set its “Assignment Group” to “Essays”. "
        "Not done yet",
        "In Assignments, edit “Essay” and tick “Do not count this assignment towards the final "
        "grade”. Not done yet",
    ]
    [column] = canvas.lms.columns.values()
    column.assignment_group = "Essays"
    assert [step.endswith("Done") for step in page.confirm_steps().steps] == [True, False]
    assignment.omit_from_final_grade = True
    page = page.confirm_steps().send(overwrite=[canvas.ada], arranged=False)
    assert page.state(canvas.ada) == "Released"
    assert canvas.lms.course_total(canvas.course, canvas.ada, {"Tests": 40, "Essays": 60}) == 70


def test_a_copied_courses_column_is_taken_over(canvas):
    _, ours = marked(canvas, moderated=True)
    canvas.release(ours)
    [item] = canvas.course.line_items
    canvas.lms.columns[item].published = False
    canvas.course = canvas.lms.add_course()
    canvas.course.roles |= item.course.roles
    copy = canvas.lms.copy_column(item, canvas.course)
    canvas.teacher = canvas.launch(canvas.tess)
    canvas.ours = type(canvas.ours).objects.get(lms__context_id=canvas.course.context_id)
    _, ours = marked(canvas, moderated=True, points=20)
    page = canvas.preview(ours)
    assert "“Grade Posting Policy”" in page.steps[2] and "publish" in page.steps[3]
    copy.published = True
    page.send()
    assert (len(canvas.course.line_items), copy.points, copy[canvas.ada].score) == (1, 20, 5)


def test_a_grade_typed_before_the_first_release_is_asked_about_and_then_replaced(canvas):
    _, ours = marked(canvas, moderated=True)
    canvas.preview(ours).make_column()
    [column] = canvas.lms.columns.values()
    column.grade(canvas.ada, 9, by=canvas.tess)
    page = canvas.preview(ours)
    assert page.state(canvas.ada) == "Needs your decision"
    page.send(overwrite=[canvas.ada])
    assert column[canvas.ada].score == 5


@pytest.mark.parametrize("moderated", [False, True])
def test_a_student_sees_a_mark_only_while_canvas_shows_it(canvas, moderated):
    assignment, ours = marked(canvas, moderated=moderated)
    canvas.release(ours)
    holder = next(iter(canvas.lms.columns.values()), assignment)

    def is_seen():
        return "Clear." in canvas.seen_by(canvas.ada)

    assert is_seen()
    holder.hide_grades()
    assert not is_seen()
    holder.grade(canvas.ada, None)
    assert not is_seen()
    holder.post_grades()
    holder.published = False
    assert not is_seen()
    holder.published, holder.unassigned = True, {canvas.ada}
    assert not is_seen()


def test_without_a_permission_a_files_grades_still_reach_the_column(canvas):
    rows = [["email", "answer", "max points"], [canvas.ada.email, "Mine", 10]]
    assert UploadPage(canvas.teacher, canvas.ours, as_csv(rows)).store()
    ours = canvas.ours.assessments.get()
    canvas.match(ours), canvas.mark(ours, canvas.ada, 5)
    Grant.objects.all().delete()
    page = canvas.preview(ours)
    assert "“Assignment Group”" in page.steps[0] and "Do not count" in page.steps[1]
    assert page.send().state(canvas.ada) == "Released"
    assert answers_of(ours).get().text not in canvas.seen_by(canvas.ada)


@pytest.mark.parametrize("says_concluded", [True, False])
def test_after_term_the_column_is_closed_but_an_assignment_is_not(canvas, says_concluded):
    assignment, ours = marked(canvas, moderated=True)
    canvas.lms.concluded.add(canvas.course)
    canvas.lms.says_concluded = says_concluded
    assert "term has ended in Canvas" in canvas.preview(ours).text
    assert exported(canvas, ours)[0].endswith("Essay (essaygrade)")
    assignment.moderated = False
    assert canvas.release(ours).state(canvas.ada) == "Released"
    assert exported(canvas, ours)[0].endswith(f"Essay ({assignment.id})")


def test_after_term_a_student_still_sees_what_the_column_shows(canvas):
    _, ours = marked(canvas, moderated=True)
    canvas.release(ours)
    canvas.lms.concluded.add(canvas.course)
    assert "Clear." in canvas.seen_by(canvas.ada)
