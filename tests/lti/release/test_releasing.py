"""Releasing an assignment's grades to either LMS."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from bs4 import BeautifulSoup

from essaygrade.courses.models import User
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.essays import arguments, marks
from tests.support.clients.pages import html, text_of
from tests.support.clients.school import ReleasePage, answers_of, page_text
from tests.support.lms import faults
from tests.support.lms.moodle_rest import calling

ESSAY = "Water leaves the cell. <b>It shrinks.</b> Penguins huddle."


def is_write(request):
    return request.method == "PUT" or calling("mod_assign_save_grade")(request)


class Graded:
    """An assignment out of 10, with Ada's and Ben's work marked and Cy's not."""

    def __init__(self, school, **settings):
        self.school = school
        points = {"maximum" if school.is_moodle else "points": 10}
        self.lms = school.lms.add_assignment(school.course, **points | settings)
        for person in (school.ada, school.ben, school.cy):
            school.submit(self.lms, person, ESSAY.replace("<", "&lt;"))
        self.ours = school.pull("Essay")
        school.mark(self.ours, school.ada, 7.5, "Clear.")
        school.mark(self.ours, school.ben, 0)

    def grade(self, person):
        if self.school.is_moodle:
            return self.lms.gradebook[person].value
        return self.lms[person].entered_score

    def comments(self, person):
        if self.school.is_moodle:
            feedback = BeautifulSoup(self.lms.gradebook[person].feedback, "html.parser").get_text()
            return [feedback] if feedback else []
        return self.lms[person].comment_texts

    def writes(self, person):
        return (self.lms.writes if self.school.is_moodle else self.lms.grade_writes)[person]


@pytest.fixture
def graded(school):
    return Graded(school)


def test_a_preview_changes_nothing(school, graded):
    preview = school.preview(graded.ours)
    assert preview.states == {
        school.ada.name: "Ready",
        school.ben.name: "Ready",
        school.cy.name: "Held back",
    }
    assert "Grade: 7.5" in preview.row(school.ada)
    assert school.lms.requests(is_write) == []
    assert "Nothing to see here yet" in school.seen_by(school.ada)


def test_a_release_sends_only_complete_totals(school, graded):
    assert "Released: 2" in school.release(graded.ours).text
    assert [graded.grade(one) for one in (school.ada, school.ben, school.cy)] == [7.5, 0, None]
    assert (graded.comments(school.ada), graded.comments(school.ben)) == (["Clear."], [])
    assert "released to 2 students" in school.home()


def test_a_student_sees_only_their_own_released_marks(school, graded):
    school.release(graded.ours)
    school.mark(graded.ours, school.ada, 3, "Unreleased.")
    seen = school.seen_by(school.ada)
    assert "7.5 / 10" in seen and "Clear." in seen and "Unreleased" not in seen
    assert "Clear." not in school.seen_by(school.ben)
    assert "Nothing to see here yet" in school.seen_by(school.cy)


def test_each_comment_stands_beside_its_sentence_and_text_stays_text(school, graded):
    answer, grader = answers_of(graded.ours).last(), User.objects.get(display_name="Tess Teacher")
    argument = arguments.create_argument(grader, answer.question, "Size <i>& shape", Decimal(2))
    arguments.decide(grader, argument, [Passage(answer.pk, 23, 41)], True)
    marks.mark_essay(grader, answer.question, answer.pk, None)
    assert school.release(graded.ours).state(school.cy) == "Released"

    stretches = html(school.launch(school.cy).landing).select(".stretch")
    assert [[text_of(part) for part in one.select("p, li")] for one in stretches] == [
        ["Water leaves the cell."],
        ["<b>It shrinks.</b>", "Size <i>& shape (+2)"],
        ["Penguins huddle."],
    ]
    [comment] = graded.comments(school.cy)
    assert comment.replace("< ", "<") == "Size <i>& shape (+2): “<b>It shrinks.</b>”"


def test_releasing_again_sends_only_what_changed(school, graded):
    school.release(graded.ours)
    assert school.preview(graded.ours).state(school.ada) == "Already released"
    school.mark(graded.ours, school.ada, 8, "Clear.")
    school.release(graded.ours)
    assert (graded.grade(school.ada), graded.comments(school.ada)) == (8, ["Clear."])
    assert graded.writes(school.ben) == 1

    for feedback in ("Other.", "Clear."):
        school.mark(graded.ours, school.ada, 8, feedback)
        school.release(graded.ours)
        assert graded.comments(school.ada)[-1] == feedback


def test_a_mark_changed_after_the_preview_is_not_sent(school, graded):
    preview = school.preview(graded.ours)
    school.mark(graded.ours, school.ada, 1)
    assert "Nothing was sent; preview again" in preview.send().text
    school.preview(graded.ours)
    assert "There is a newer preview" in preview.send().text
    assert school.lms.requests(is_write) == []


@pytest.mark.parametrize("when", ["before the preview", "after the preview", "after a release"])
def test_a_grade_changed_in_the_lms_is_overwritten_only_when_asked(school, graded, when):
    if when == "after a release":
        school.release(graded.ours)
    if when != "after the preview":
        graded.lms.grade(school.ada, 4)
    page = school.preview(graded.ours)
    if when == "after the preview":
        graded.lms.grade(school.ada, 4)
    page = page.send()
    assert page.state(school.ada) == "Needs your decision"
    assert "Grade: 4 → 7.5" in page.row(school.ada)
    assert (graded.grade(school.ada), graded.grade(school.ben)) == (4, 0)

    # Agreeing to overwrite 4 is not agreeing to overwrite 5.
    graded.lms.grade(school.ada, 5)
    page = page.send(overwrite=[school.ada])
    assert graded.grade(school.ada) == 5
    assert page.send(overwrite=[school.ada]).state(school.ada) == "Released"
    assert graded.grade(school.ada) == 7.5


def test_having_no_comment_erases_nobody_elses(school, graded):
    graded.lms.grade(school.ben, -1 if school.is_moodle else None, "See me.")
    assert school.release(graded.ours).state(school.ben) == "Released"
    assert (graded.grade(school.ben), graded.comments(school.ben)) == (0, ["See me."])


def test_work_submitted_again_since_the_pull_is_asked_about(school, graded):
    school.submit(graded.lms, school.ada, "Better.")
    row = school.release(graded.ours).row(school.ada)
    assert "submitted again" in row and "press Pull again" in row
    assert graded.grade(school.ada) is None


@pytest.mark.parametrize(
    "fault",
    [
        faults.throttle(429),
        faults.fail_before(),
        faults.fail_after(),
        faults.drop_after(),
        faults.delay(1.8),
    ],
    ids=["throttled", "500 before", "500 after", "dropped", "lands after the timeout"],
)
def test_a_grade_arrives_exactly_once(school, graded, fault):
    rule = school.lms.inject(fault, is_write, times=1)
    page = school.release(graded.ours)
    school.lms.settle()
    assert (rule.fired, page.state(school.ada)) == (1, "Released")
    assert (graded.writes(school.ada), graded.comments(school.ada)) == (1, ["Clear."])


def test_one_students_failure_stops_no_other_and_can_be_retried(school, graded, settings):
    def is_for_ada(request):
        about = (request.path.rpartition("/")[2], request.params.get("userid"))
        return is_write(request) and str(school.ada.id) in about

    preview = school.preview(graded.ours)
    settings.LMS_TIMEOUT = 0.4
    rule = school.lms.inject(faults.fail_before(), is_for_ada)
    page = preview.send()
    assert (page.state(school.ada), page.state(school.ben)) == ("Failed", "Released")
    assert "error 500" in page.row(school.ada) and "Retry" in page.text
    assert "Nothing to see here yet" in school.seen_by(school.ada)

    school.lms.rules.remove(rule)
    assert page.send().state(school.ada) == "Released"
    assert (graded.writes(school.ada), graded.writes(school.ben)) == (1, 1)


def test_a_credential_that_stops_working_fails_every_row_with_the_reason(school, graded):
    preview = school.preview(graded.ours)
    if school.is_moodle:
        school.lms.token = "another"
    else:
        school.lms.revoke_tokens()
    page = preview.send()
    assert "Failed: 2" in page.text
    assert ("token" if school.is_moodle else "permission") in page.row(school.ben)


def test_marks_are_scaled_to_the_lmss_maximum_but_never_unseen(school, graded):
    preview = school.preview(graded.ours)
    graded.lms.maximum = graded.lms.points = 4
    assert "settings have changed" in preview.send().row(school.ada)
    school.release(graded.ours)
    assert graded.grade(school.ada) == 3


def test_each_member_of_a_group_gets_its_grade_and_comment_once(school):
    members = [school.ada, school.ben, school.cy]
    graded = Graded(school, **{"teams" if school.is_moodle else "groups": [members]})
    school.mark(graded.ours, school.ada, 6, "Yours.")
    assert "Released: 3" in school.release(graded.ours).text
    assert [(graded.grade(one), graded.comments(one)) for one in members] == [(6, ["Yours."])] * 3


def test_a_canvas_groups_grade_does_not_spread_over_one_changed_by_hand(canvas):
    graded = Graded(canvas, groups=[[canvas.ada, canvas.ben]])
    graded.lms[canvas.ben].set_score(2)
    assert "Needs your decision: 2" in canvas.release(graded.ours).text
    assert graded.grade(canvas.ben) == 2


def test_a_hidden_grade_is_said_to_be_and_stays_hidden_here(school):
    graded = Graded(school, anonymous=True)
    assert "still hides 2 released grades" in school.release(graded.ours).text
    assert "Nothing to see here yet" in school.seen_by(school.ada)

    graded.lms.reveal() if school.is_moodle else graded.lms.post_grades()
    assert "still hides" not in school.release(graded.ours).text
    assert "7.5 / 10" in school.seen_by(school.ada)
    assert graded.writes(school.ada) == 1 + school.is_moodle  # whose comment had waited


def test_a_rubric_grade_is_never_erased(moodle):
    graded = Graded(moodle, rubric=True)
    graded.lms.grade(moodle.ada, 9)
    page = moodle.preview(graded.ours)
    assert "graded by a rubric" in page.text and "has the grade 9" in page.row(moodle.ada)
    page.send(overwrite=[moodle.ada])
    assert (graded.grade(moodle.ada), moodle.lms.requests(is_write)) == (9, [])
    assert moodle.lms.column(moodle.course.line_items[0])[moodle.ada].value == 7.5


def test_comments_that_moodle_would_lose_are_said_to_stay_here(moodle):
    graded = Graded(moodle, comments=False)
    page = moodle.release(graded.ours)
    assert "Feedback comments are off" in page.text and page.state(moodle.ada) == "Released"
    assert "Clear." in moodle.seen_by(moodle.ada)


def test_the_marking_workflow_is_released_but_work_in_review_is_asked_about(moodle):
    graded = Graded(moodle, workflow=True)
    graded.lms.grade(moodle.ben, 3, state="inreview")
    page = moodle.release(graded.ours, state="released")
    assert (graded.grade(moodle.ada), graded.grade(moodle.ben)) == (7.5, None)
    assert "Grade: 3 → 0" in page.row(moodle.ben) and "In review" in page.row(moodle.ben)


@pytest.mark.parametrize("flag", ["locked", "overridden"])
def test_a_grade_that_moodle_would_discard_is_held_back(moodle, flag):
    graded = Graded(moodle)
    setattr(graded.lms.gradebook[moodle.ada], flag, True)
    assert f"Held back This grade is {flag}" in moodle.release(graded.ours).row(moodle.ada)
    assert graded.writes(moodle.ada) == 0


def test_a_write_that_moodle_discards_in_silence_is_caught_by_reading_back(moodle):
    graded = Graded(moodle)
    lower = faults.call(lambda _: setattr(graded.lms, "maximum", 5), applied=False)
    moodle.lms.inject(lower, is_write, times=1)
    assert "did not keep: Grade" in moodle.release(graded.ours).row(moodle.ada)


@pytest.mark.parametrize("teams", [False, True])
def test_a_failing_grade_spends_one_attempt_however_often_it_is_released(moodle, teams):
    team = [[moodle.ada, moodle.ben]] if teams else None
    graded = Graded(moodle, attempts=5, pass_grade=5, teams=team)
    moodle.lms.inject(faults.drop_after(), is_write, times=2)
    assert "Released: 2" in moodle.release(graded.ours).text
    assert graded.grade(moodle.ben) == 0
    moodle.mark(graded.ours, moodle.ben, 1)
    assert "Moodle's gradebook shows 0" in moodle.release(graded.ours).text
    assert len(graded.lms.submissions[moodle.ben]) == 2


def test_canvass_late_penalty_is_neither_a_failure_nor_a_conflict(canvas):
    due = datetime.now(UTC) - timedelta(hours=1)
    graded = Graded(canvas, due_at=due, late_percent_per_day=10)
    row = canvas.release(graded.ours).row(canvas.ada)
    assert "Released Canvas takes off 1 for lateness, which leaves 6.5" in row
    assert canvas.preview(graded.ours).state(canvas.ada) == "Already released"


def test_an_excused_student_stays_excused_and_a_closed_period_shows_its_reason(canvas):
    graded = Graded(canvas)
    graded.lms.excuse(canvas.ada)
    graded.lms[canvas.ben].locked = True
    page = canvas.release(graded.ours)
    assert "excused → 7.5" in page.row(canvas.ada) and graded.lms[canvas.ada].excused
    assert "Failed" in page.row(canvas.ben) and "not authorized" in page.row(canvas.ben)


@pytest.mark.parametrize("settings_", [{"grading_type": "pass_fail"}, {"moderated": True}])
def test_an_assignment_that_takes_no_plain_points_is_left_alone(canvas, settings_):
    graded = Graded(canvas, **settings_)
    canvas.release(graded.ours)
    column = canvas.lms.columns[canvas.course.line_items[0]]
    assert (graded.grade(canvas.ada), column[canvas.ada].score) == (None, 7.5)

    # A new score keeps its comment from being appended again, and a teacher's edit is seen.
    canvas.mark(graded.ours, canvas.ada, 8, "Clear.")
    column.grade(canvas.ben, 3)
    assert canvas.release(graded.ours).state(canvas.ben) == "Needs your decision"
    assert (column[canvas.ada].score, column[canvas.ada].comment_texts) == (8, ["Clear."])


def test_without_include_parameters_no_comment_is_risked(canvas):
    graded = Graded(canvas)
    canvas.api_key.allow_includes = False
    assert "Allow Include Parameters" in canvas.preview(graded.ours).text


@pytest.mark.parametrize("change", ["moves", "joins"])
def test_a_canvas_groups_grade_does_not_spread_to_members_that_the_pull_did_not_see(canvas, change):
    [dee] = canvas.enrol("Dee Dunn")
    groups = [[canvas.ada, canvas.ben], [canvas.cy]]
    graded = Graded(canvas, groups=groups)
    graded.lms.grade(canvas.cy, 9), graded.lms.grade(dee, 9)
    if change == "moves":
        groups[1].append(groups[0].pop())
    else:
        groups[0].append(dee)
    assert "other members now" in canvas.release(graded.ours).text
    assert (graded.grade(canvas.cy), graded.grade(dee)) == (9, 9)

    canvas.pull("Essay")
    teams = [one.student.people.count() for one in answers_of(graded.ours)]
    assert teams == [len(group) for group in groups]
    assert "other members now" not in canvas.release(graded.ours).text
    assert (graded.grade(canvas.cy), graded.grade(dee)) == (9, 9)


def test_a_comment_that_moodles_workflow_conceals_is_not_replaced_unasked(moodle):
    graded = Graded(moodle, workflow=True)
    graded.lms.grade(moodle.ben, -1, "My notes.", state="")
    assert "it will be lost" in moodle.release(graded.ours).row(moodle.ben)
    assert graded.lms.grades[moodle.ben, 0].comment == "My notes."


def test_superseded_work_is_asked_about_when_the_grade_goes_to_a_column(school):
    graded = Graded(school, **{"rubric" if school.is_moodle else "moderated": True})
    school.submit(graded.lms, school.ada, "Better.")
    page = school.release(graded.ours)
    assert (page.state(school.ada), page.state(school.ben)) == ("Needs your decision", "Released")


def test_work_reverted_to_a_draft_is_asked_about(moodle):
    graded = Graded(moodle)
    graded.lms.submit(moodle.ada, "Rewriting.", draft=True)
    assert moodle.preview(graded.ours).state(moodle.ada) == "Needs your decision"


def test_waiting_out_throttling_does_not_shorten_the_wait_for_a_slow_write(canvas):
    graded = Graded(canvas)
    canvas.lms.inject(faults.throttle(retry_after=2), is_write, times=1)
    canvas.lms.inject(faults.delay(2.4), is_write, times=1)
    canvas.release(graded.ours), canvas.lms.settle()
    assert graded.comments(canvas.ada) == ["Clear."]


def test_an_old_preview_says_when_a_held_student_has_been_graded_since(school, graded):
    assert "have changed since" not in school.release(graded.ours).text
    school.mark(graded.ours, school.cy, 1)
    assert "of 1 student have changed since" in ReleasePage(school, graded.ours).text


def test_deleting_a_released_assessment_says_what_stays_in_the_lms(moodle):
    graded = Graded(moodle)
    moodle.release(graded.ours)
    page = moodle.teacher.get(moodle.url("delete-assessment", graded.ours.pk))
    assert "2 students will no longer see" in page_text(page)
    moodle.teacher.post(moodle.url("delete-assessment", graded.ours.pk))
    assert "No questions yet" in moodle.home() and graded.grade(moodle.ada) == 7.5
