"""Moodle's assignments: who is pulled, the marking workflow, and what students may see."""

import time

import pytest

from lti.models import Submission
from tests.support.clients.school import texts
from tests.support.lms import faults
from tests.support.lms.moodle_rest import calling

NOON = 1_790_000_000
NOTHING = "Nothing to see here yet"
ADDED_SINCE = {
    "core_course_get_contents",
    "core_course_get_courses_by_field",
    "core_grades_get_grade_tree",
    "mod_assign_get_participant",
    "mod_assign_get_user_flags",
    "mod_quiz_get_overrides",
}


def submitted(moodle, **settings):
    assignment = moodle.lms.add_assignment(moodle.course, **settings)
    for person in (moodle.ada, moodle.ben):
        assignment.submit(person, "Text").modified = NOON
    return assignment


def marked(moodle, **settings):
    assignment, assessment = submitted(moodle, **settings), moodle.pull("Essay")
    for person in (moodle.ada, moodle.ben):
        moodle.mark(assessment, person, 7, "Clear.")
    return assignment, assessment


def test_an_assignment_that_is_being_deleted_blocks_no_other(moodle):
    moodle.lms.add_assignment(moodle.course, "Old", is_being_deleted=True)
    assert "Released: 2" in moodle.release(marked(moodle)[1]).text
    moodle.lms.denied.add("mod/assign:view")
    assert "must allow mod/assign:view" in moodle.check()["Reading a course"][1]


def test_marker_allocation_needs_a_capability_which_the_pull_and_the_check_name(moodle):
    assignment = submitted(moodle, workflow=True, allocation=True)
    assignment.markers[moodle.ada] = moodle.tess
    moodle.lms.denied |= {"mod/assign:manageallocations", "mod/assign:releasegrades"}
    assert texts(moodle.pull("Essay")) == {}
    assert "must allow mod/assign:manageallocations in" in moodle.home()
    verdict, detail = moodle.check()["Capabilities"]
    assert verdict != "Works"
    assert "allow mod/assign:manageallocations, mod/assign:releasegrades in" in detail

    moodle.lms.denied.clear()
    assert len(texts(moodle.pull("Essay"))) == 2
    assert list(Submission.objects.values_list("marker__name", flat=True)) == ["Tess Teacher", None]


@pytest.mark.parametrize(
    ("version", "markers", "is_written"), [("5.2", 2, False), ("5.3", 2, False), ("5.3", 1, True)]
)
def test_a_grade_that_several_markers_may_make_is_left_alone(moodle, version, markers, is_written):
    moodle.lms.become(version)
    assignment, assessment = marked(moodle, workflow=True, allocation=True, marker_count=markers)
    page = moodle.release(assessment)
    assert page.state(moodle.ada) == "Released"
    assert (bool(assignment.writes), "several markers" in page.text) == (is_written, not is_written)


def test_lateness_goes_by_overrides_and_extensions(moodle):
    assignment = submitted(moodle, due=NOON - 60)
    assignment.submit(moodle.cy, "Text").modified = NOON
    assignment.extensions[moodle.ben] = assignment.due_overrides[moodle.cy] = NOON + 60
    moodle.pull("Essay")
    rows = [
        [
            one and one.timestamp() - NOON
            for one in (row.submitted_at, row.due_at, row.extended_until)
        ]
        + [row.is_late]
        for row in Submission.objects.all()
    ]
    assert rows == [[0, -60, None, True], [0, -60, 60, False], [0, 60, 60, False]]


def test_a_service_with_the_first_releases_functions_still_works(moodle):
    moodle.lms.functions -= ADDED_SINCE
    _, assessment = marked(moodle, due=NOON - 60)
    assert not Submission.objects.filter(is_late=True).exists()
    assert "Released: 2" in moodle.release(assessment).text
    assert "7 / 20" in moodle.seen_by(moodle.ada)
    assert moodle.check()["Functions"][1].endswith(f": {', '.join(sorted(ADDED_SINCE))}.")


@pytest.mark.parametrize("is_closed", [False, True])
def test_the_question_has_the_instructions_and_the_brief(moodle, is_closed):
    briefs = {"brief.txt": b"Cite a source."}
    submitted(
        moodle, intro="Why?", instructions="<p>Be brief.</p>", briefs=briefs, is_closed=is_closed
    )
    assert moodle.pull("Essay").questions.get().text == "Why?\n\nBe brief.\n\nCite a source."


def test_a_student_whom_a_restriction_shuts_out_is_not_said_to_be_off_the_roster(moodle):
    submitted(moodle).shut_out.add(moodle.ben)
    assert list(texts(moodle.pull("Essay"))) == [moodle.ada.name]
    assert "Moodle does not list them for this assignment now: 1" in moodle.home()


def test_the_workflow_stops_at_ready_for_release_and_moves_nobody_back(moodle):
    assignment, assessment = marked(moodle, workflow=True)
    assert "Released: 2" in moodle.release(assessment).text
    assert set(assignment.states.values()) == {"readyforrelease"}
    assert NOTHING in moodle.seen_by(moodle.ada)

    assignment.move(moodle.ada, "released")
    assert "Clear." in moodle.seen_by(moodle.ada)
    assert "Already released: 2" in moodle.preview(assessment).text
    for person in (moodle.ada, moodle.ben):
        moodle.mark(assessment, person, 7, "Very clear.")
    assert "Released: 2" in moodle.release(assessment).text
    assert assignment.states == {moodle.ada: "released", moodle.ben: "readyforrelease"}

    moodle.release(assessment, state="released")
    assert assignment.comment_seen_by(moodle.ben) == "<p>Very clear.</p>"
    assert assignment.writes == {moodle.ada: 2, moodle.ben: 3}


def test_a_held_comment_that_a_reviewer_may_have_edited_is_asked_about(moodle):
    assignment, assessment = marked(moodle, workflow=True)
    moodle.release(assessment, state="readyforreview")
    assignment.grade(moodle.ada, 7, "Clear, I agree.", state="inreview")
    assert moodle.preview(assessment).state(moodle.ada) == "Already released"
    moodle.mark(assessment, moodle.ada, 8, "Clear.")
    assert "it will be lost" in moodle.release(assessment).row(moodle.ada)
    assert assignment.grades[moodle.ada, 0].comment == "Clear, I agree."


def test_a_held_comment_is_sent_again_if_its_write_was_lost(moodle, settings):
    assignment, assessment = marked(moodle, workflow=True)
    moodle.release(assessment)
    moodle.mark(assessment, moodle.ada, 7, "Very clear.")
    settings.LMS_TIMEOUT = 0.4
    moodle.lms.inject(faults.fail_before(), calling("mod_assign_save_grade"), times=1)
    assert moodle.release(assessment).state(moodle.ada) == "Released"
    assert assignment.grades[moodle.ada, 0].comment == "<p>Very clear.</p>"


def test_a_comment_waits_with_its_grade_until_identities_are_revealed(moodle):
    assignment, assessment = marked(moodle, anonymous=True)
    assert "release again to send them" in moodle.release(assessment).text
    assert (assignment.grades[moodle.ada, 0].value, assignment.comment_seen_by(moodle.ada)) == (
        7,
        "",
    )
    assignment.reveal()
    assert "Released: 2" in moodle.release(assessment).text
    assert assignment.comment_seen_by(moodle.ada) == "<p>Clear.</p>"


def test_an_anonymous_grade_that_moodle_shows_has_its_comment(moodle):
    assignment, assessment = marked(moodle, anonymous=True, workflow=True, shows_anonymous=True)
    moodle.release(assessment, state="released")
    assert assignment.comment_seen_by(moodle.ada) and "7 / 20" in moodle.seen_by(moodle.ada)


def test_a_students_page_follows_each_way_of_hiding_a_grade(moodle):
    assignment, assessment = marked(moodle, workflow=True)
    moodle.release(assessment, state="released")
    ada, cell = moodle.launch(moodle.ada), assignment.gradebook[moodle.ada]

    def is_shown(target, **changes):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in changes.items():
                patch.setattr(target, name, value)
            return b"Clear." in ada.get(ada.landing.request["PATH_INFO"]).content

    def restricted(condition, is_greyed=False):
        return {"op": "&", "c": [condition], "showc": [is_greyed]}

    until, group = {"type": "date", "d": "<", "t": int(time.time())}, {"type": "group", "id": 1}
    assert is_shown(cell)
    assert not is_shown(cell, hidden=True)
    assert not is_shown(assignment, visible=False)
    assert not is_shown(assignment, availability=restricted(until))
    assert is_shown(assignment, availability=restricted(until, is_greyed=True))
    assert is_shown(assignment, availability=restricted(group))
    assert not is_shown(assignment, availability=restricted(group), shut_out={moodle.ada})
    assignment.move(moodle.ada, "inreview")
    assert not is_shown(cell)
    assert not is_shown(cell, overridden=True, value=3)
