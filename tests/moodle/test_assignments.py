"""A real Moodle's assignments: who is pulled, and when a student may see a grade."""

import time

from lti.models import Submission
from tests.moodle.moodle import needs_moodle
from tests.moodle.samples import NOTHING
from tests.support.clients.school import texts

pytestmark = needs_moodle


def marked(school, **settings):
    assignment = school.add_assignment(school.ada, school.jose, **settings)
    assessment = school.pull("Essay")
    for student in (school.ada, school.jose):
        school.mark(assessment, student, 7, "Clear.")
    return assignment, assessment


def assert_shown(school, student, assignment):
    assert school.grades(student) == {"Essay": "7.00", "Course total": "7.00"}
    feedback, ours = school.feedback(student, assignment), school.seen_by(student)
    assert "7.00 / 20.00" in feedback and "Clear." in feedback
    assert "7 / 20" in ours and "Clear." in ours


def assert_hidden(school, student, assignment):
    assert set(school.grades(student).values()) <= {"-"}
    assert school.feedback(student, assignment) == ""
    assert NOTHING in school.seen_by(student)


def test_marker_allocation_needs_a_capability_which_the_pull_and_the_check_name(
    without_plugin, moodle
):
    school, capability = without_plugin, "mod/assign:manageallocations"
    essay = school.add_assignment(school.ada, school.jose, markingworkflow=1, markingallocation=1)
    flags = {"allocatedmarker": school.theo}
    moodle.do("set_flags", cmid=essay.cmid, student=school.ada, flags=flags)
    moodle.do("set_capability", token=school.token, capability=capability, allowed=False)
    assert texts(school.pull("Essay")) == {}
    assert f"must allow {capability} in" in school.home()
    verdict, detail = school.check()["Capabilities"]
    assert verdict != "Works" and capability in detail

    moodle.do("set_capability", token=school.token, capability=capability, allowed=True)
    assert school.check()["Capabilities"][0] == "Works"
    assessment = school.pull("Essay")
    markers = Submission.objects.values_list("author_key", "marker__name")
    assert dict(markers) == {f"user:{school.ada.id}": "Theo Tutor", f"user:{school.jose.id}": None}
    school.mark(assessment, school.ada, 7, "Clear.")
    school.release(assessment, "released")
    assert_shown(school, school.ada, essay)


def test_under_blind_marking_the_comment_waits_with_its_grade(with_plugin, moodle):
    school = with_plugin
    essay, assessment = marked(school, blindmarking=1)
    assert "release again to send them" in school.release(assessment).text
    assert_hidden(school, school.ada, essay)
    moodle.do("reveal_identities", cmid=essay.cmid)
    assert "Released: 2" in school.release(assessment).text
    assert_shown(school, school.ada, essay)


def test_the_workflow_goes_to_the_state_chosen_and_moves_nobody_back(with_plugin, moodle):
    school = with_plugin
    essay, assessment = marked(school, markingworkflow=1)

    def states_after(state):
        school.release(assessment, state)
        sql = "SELECT workflowstate FROM {assign_user_flags} WHERE assignment = ? ORDER BY userid"
        return [one for (one,) in moodle.rows(sql, essay.id)]

    def move_ada(state):
        moodle.do("set_flags", cmid=essay.cmid, student=school.ada, flags={"workflowstate": state})

    assert states_after("inreview") == ["inreview", "inreview"]
    assert_hidden(school, school.ada, essay)
    move_ada("released")
    assert states_after("readyforrelease") == ["released", "readyforrelease"]
    assert_shown(school, school.ada, essay)
    assert_hidden(school, school.jose, essay)
    assert states_after("released") == ["released", "released"]
    assert_shown(school, school.jose, essay)
    move_ada("inreview")
    assert_hidden(school, school.ada, essay)


def test_a_grade_that_is_hidden_after_the_release_is_hidden_here_too(with_plugin, moodle):
    school = with_plugin
    essay, assessment = marked(school)
    school.release(assessment)
    for hidden in (1, int(time.time()) + 3600):
        school.do("hide_item", item="Essay", hidden=hidden)
        assert_hidden(school, school.ada, essay)
    school.do("hide_item", item="Essay", hidden=0)
    assert_shown(school, school.ada, essay)
    moodle.do("hide_activity", cmid=essay.cmid)
    assert "Essay" not in school.grades(school.ada)
    assert NOTHING in school.seen_by(school.ada)


def test_an_assignment_that_is_being_deleted_blocks_no_other(with_plugin, moodle):
    school = with_plugin
    old = school.add_assignment(name="Old")
    moodle.do("delete_activity", cmid=old.cmid)
    sql = "SELECT deletioninprogress FROM {course_modules} WHERE id = ?"
    assert moodle.rows(sql, old.cmid) == [("1",)]
    _, assessment = marked(school)
    assert "Released: 2" in school.release(assessment).text
    assert school.total(school.ada) == "7.00"
    assert "7 / 20" in school.seen_by(school.ada)
