"""A reply of the wrong shape is the LMS's fault, and a bug of ours is not."""

import json
from urllib.parse import urlencode

import pytest

from essaygrade.grading.models import Delivery
from essaygrade.jobs.models import Job
from lti.lms.moodle import replies, rubric_replies
from lti.models import Platform, Submission
from lti.protocol.replies import parse
from tests.support.clients.school import administrator, browser, invitation, page_text, texts
from tests.support.lms import faults
from tests.support.lms.canvas import choice, essay
from tests.support.lms.messages import Reply
from tests.support.lms.moodle import FakeMoodle
from tests.support.lms.moodle_quiz import Question
from tests.support.lms.moodle_rest import calling
from tests.support.samples.classes import shared_file

PRIVATE = "My mother was ill"
BLAME = "The LMS's reply was not as expected"


def marked(school, **settings):
    """An assignment in the LMS and its assessment here, with Ada's and Ben's work marked."""
    assignment = school.lms.add_assignment(school.course, **settings)
    for person in (school.ada, school.ben):
        school.submit(assignment, person, "Text")
    assessment = school.pull("Essay")
    for person in (school.ada, school.ben):
        school.mark(assessment, person, 7, "Clear.")
    return assignment, assessment


def spoiling(*path):
    """A fault that puts private words in this place of a reply."""

    def change(body):
        for step in path[:-1]:
            body = body[step]
        body[path[-1]] = [{PRIVATE: PRIVATE}, PRIVATE]

    return faults.altered(change)


def is_write(request):
    return request.method == "PUT" or calling("mod_assign_save_grade")(request)


def recorded_anywhere(caplog):
    return caplog.text + str([*Job.objects.values(), *Delivery.objects.values()])


def test_an_odd_submission_fails_the_pull_by_its_path(school, caplog):
    school.submit(school.lms.add_assignment(school.course), school.ada, "Text")
    if school.is_moodle:
        fault = spoiling("assignments", 0, "submissions", 0, "attemptnumber")
        school.lms.inject(fault, calling("mod_assign_get_submissions"))
        path = "assignments[0].submissions[0].attemptnumber"
    else:
        school.lms.inject(spoiling(0, "body"), faults.matching("GET", "/submissions"))
        path = "[0].body"
    assert texts(school.pull("Essay")) == {}
    assert f"{BLAME} ({path})." in school.home() and path in caplog.text
    assert PRIVATE not in school.home() + recorded_anywhere(caplog)


def test_one_students_odd_reply_holds_only_that_student(school, caplog):
    _, assessment = marked(school)

    def is_about_ada(request):
        if school.is_moodle:
            is_status = calling("mod_assign_get_submission_status")(request)
            return is_status and request.params["userid"] == str(school.ada.id)
        return request.path.endswith(f"/submissions/{school.ada.id}")

    school.lms.inject(spoiling("lastattempt" if school.is_moodle else "score"), is_about_ada)
    page = school.release(assessment)
    assert (page.state(school.ada), page.state(school.ben)) == ("Held back", "Released")
    assert BLAME in page.row(school.ada)
    assert PRIVATE not in page.text + recorded_anywhere(caplog)


def test_a_grade_that_canvas_leaves_out_does_not_pass_for_none(canvas):
    assignment, assessment = marked(canvas)
    assignment.grade(canvas.ada, 4)
    without = faults.altered(lambda body: body.__delitem__("entered_score"))
    canvas.lms.inject(without, faults.matching("GET", f"/submissions/{canvas.ada.id}"))
    assert f"{BLAME} (entered_score)" in canvas.release(assessment).row(canvas.ada)
    assert assignment[canvas.ada].entered_score == 4


def test_a_write_with_an_odd_reply_is_judged_by_reading_back(school):
    _, assessment = marked(school)
    school.lms.inject(faults.altered(lambda body: [PRIVATE]), is_write)
    assert "Released: 2" in school.release(assessment).text
    assert len(school.lms.requests(is_write)) == 2


@pytest.mark.parametrize("body", ["<p>Notice</p>", {"warnings": PRIVATE}])
def test_a_write_whose_reply_cannot_be_read_is_not_sent_twice(moodle, body):
    assignment, assessment = marked(moodle)
    moodle.lms.inject(lambda request, apply: apply() and Reply(body), is_write, times=1)
    page = moodle.release(assessment)
    assert (page.state(moodle.ada), page.state(moodle.ben)) == ("Failed", "Released")
    assert (page.send().state(moodle.ada), assignment.writes[moodle.ada]) == ("Released", 1)


def test_an_odd_result_in_the_column_holds_only_that_student(moodle):
    _, assessment = marked(moodle, rubric=True)
    moodle.release(assessment)
    moodle.lms.inject(
        faults.altered(lambda body: body[0].update(resultMaximum=0)),
        lambda request: request.query.get("user_id") == moodle.ada.sub,
    )
    page = moodle.preview(assessment)
    assert f"{BLAME} (resultMaximum)" in page.row(moodle.ada)
    assert page.state(moodle.ben) == "Already released"


def test_a_quiz_mark_that_is_no_number_holds_its_student_but_not_the_pull(moodle, caplog):
    why, pick = Question("Why?"), Question("Pick.", "multichoice", 2, "a")
    moodle.lms.add_quiz(moodle.course, [why, pick]).attempt(moodle.ada, {why: "Salt", pick: "a"})

    def change(body):
        next(one for one in body["questions"] if one["type"] == "multichoice")["mark"] = "2٫00"

    moodle.lms.inject(faults.altered(change), calling("mod_quiz_get_attempt_review"))
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 1)
    assert f"{BLAME} (mark)" in moodle.preview(assessment).row(moodle.ada)
    assert "2٫00" not in caplog.text


@pytest.mark.parametrize(
    ("report", "path"),
    [
        (b"\xff", "report"),
        (b"ID,Attempt,PointsPossible,ItemID,Type,Why,Earned,Status\n1,1,5,2", "ItemID"),
        (f"ID,Attempt,PointsPossible,ItemID\n1,{PRIVATE},5,2".encode(), "Attempt"),
    ],
)
def test_an_odd_new_quiz_report_fails_the_pull(canvas, caplog, report, path):
    canvas.lms.add_quiz(canvas.course, [essay("Why?")], new=True)
    canvas.lms.report_polls = 0
    canvas.lms.inject(lambda request, apply: Reply(report), faults.matching("GET", "/download"))
    canvas.pull("Quiz")
    assert f"{BLAME} ({path})" in canvas.home()
    assert PRIVATE not in recorded_anywhere(caplog)


def test_the_check_names_an_odd_roster_and_an_odd_token(moodle):
    rule = moodle.lms.inject(spoiling("members", 1, "roles"), faults.matching("GET", "member"))
    assert f"{BLAME} (members[1].roles[0])" in moodle.check()["Roster"][1]
    moodle.lms.rules.remove(rule)
    moodle.lms.inject(spoiling("access_token"), faults.matching("POST", "token"))
    assert f"{BLAME} (access_token)" in moodle.check()["LTI access token"][1]


def test_an_odd_permission_is_refused(canvas):
    canvas.lms.revoke_tokens()
    canvas.lms.inject(spoiling("user"), faults.matching("POST", "oauth2/token", "code="))
    assert f"{BLAME} (user)" in page_text(canvas.allow())


def test_an_odd_configuration_registers_nothing_and_leaves_the_invitation(db):
    with FakeMoodle() as lms:
        link = f"{invitation(administrator())}&{urlencode(lms.registration_params())}"
        lms.inject(spoiling("jwks_uri"), times=1)
        assert f"{BLAME} (jwks_uri)" in page_text(browser().get(link))
        assert (Platform.objects.count(), len(lms.tools)) == (0, 0)
        assert browser().get(link).status_code == 200


def as_text(given):
    """The same JSON with every number as text, and an unknown field in every object."""
    if isinstance(given, dict):
        return {key: as_text(value) for key, value in given.items()} | {"novelty": [None]}
    if isinstance(given, list):
        return [as_text(one) for one in given]
    return str(given) if type(given) in (int, float) else given


def answer_in_text(school):
    def is_api(request):
        return "/api/v1/" in request.path or "wsfunction" in request.params

    school.lms.inject(faults.altered(as_text), is_api)


def test_numbers_as_text_and_unknown_fields_change_nothing(school):
    assignment, assessment = marked(school)
    stored = list(Submission.objects.order_by("pk").values())
    answer_in_text(school)
    school.pull("Essay")
    assert list(Submission.objects.order_by("pk").values()) == stored
    assert "Released: 2" in school.release(assessment).text


@pytest.mark.parametrize("in_text", [False, True])
def test_a_classic_quizs_attempt_is_stored_in_one_form(canvas, in_text):
    why, pick = essay("Why?", 4), choice("Pick.", "a", "b", points=2)
    quiz = canvas.lms.add_quiz(canvas.course, [why, pick])
    quiz.attempt(canvas.ada, {why: "Salt", pick: "a"})
    if in_text:
        answer_in_text(canvas)
    canvas.pull("Quiz")
    stored = Submission.objects.get()
    assert stored.attempt == {"id": quiz.submission_ids[canvas.ada], "number": 1}
    assert stored.parts == [
        {"question_key": str(why.id), "worth": "4.0", "mark": None},
        {"question_key": str(pick.id), "worth": "2.0", "mark": "2.0"},
    ]


@pytest.mark.parametrize(
    ("name", "shape", "value_of", "value"),
    [
        ("core_webservice_get_site_info", replies.SiteInfo, lambda r: r.downloadfiles, True),
        (
            "core_grading_get_definitions",
            rubric_replies.GradingAreas,
            lambda r: r.areas[0].activemethod,
            "rubric",
        ),
        (
            "gradereport_user_get_grade_items",
            replies.GradeReport,
            lambda r: r.usergrades[0].gradeitems[0].graderaw,
            17.5,
        ),
        (
            "mod_assign_get_assignments",
            replies.Courses,
            lambda r: parse(replies.Assignment, r.courses[0].assignments[0]).cmid,
            "6",
        ),
        (
            "mod_assign_get_grades",
            replies.Grades,
            lambda r: r.assignments[0].grades[0].grade,
            "17.50000",
        ),
        (
            "mod_assign_get_submission_status.as-student",
            replies.SubmissionStatus,
            lambda r: r.latest.status,
            "submitted",
        ),
        (
            "mod_assign_get_submissions",
            replies.Submissions,
            lambda r: r.assignments[0].submissions[0].userid,
            4,
        ),
        (
            "mod_assign_list_participants.anonymous",
            list[replies.Participant],
            lambda r: r[0].recordid,
            "7",
        ),
        (
            "mod_quiz_get_quizzes_by_courses",
            replies.Quizzes,
            lambda r: parse(replies.ListedActivity, r.quizzes[0]).grade,
            10,
        ),
        ("mod_quiz_get_user_quiz_attempts.s1", replies.QuizAttempts, lambda r: r.attempts[0].id, 1),
    ],
)
def test_a_real_moodles_replies_fit(name, shape, value_of, value):
    recorded = json.loads(shared_file(f"lms/moodle-replies/{name}.json").read_text())
    assert value_of(parse(shape, recorded["reply"])) == value


def bug(*arguments):
    raise KeyError("ours")


def test_a_bug_in_our_totals_is_not_blamed_on_the_lms(moodle, monkeypatch, caplog):
    _, assessment = marked(moodle)
    monkeypatch.setattr("essaygrade.grading.release.totals.Totals._scaled", bug)
    shown = moodle.preview(assessment).text
    assert "KeyError" in shown and "failed with KeyError" in caplog.text
    assert BLAME not in shown + recorded_anywhere(caplog)


def test_nor_is_one_after_a_write_and_releasing_again_repeats_nothing(moodle, monkeypatch, caplog):
    assignment, assessment = marked(moodle)
    preview = moodle.preview(assessment)
    with monkeypatch.context() as patch:
        patch.setattr("essaygrade.grading.release.deliveries.deliver", bug)
        page = preview.send()
    assert "KeyError" in page.text and BLAME not in page.text + recorded_anywhere(caplog)
    assert "Released: 2" in page.send().text
    assert (assignment.writes[moodle.ada], assignment.writes[moodle.ben]) == (1, 1)
