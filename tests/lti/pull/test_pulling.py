"""Assignments from either LMS."""

from datetime import timedelta

import pytest
from django.db.models import F

from essaygrade.answers.models import Answer, Assessment
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.jobs.models import Job
from lti.models import Submission
from tests.support.clients.school import answers_of, page_text, texts
from tests.support.lms import faults
from tests.support.lms.messages import Reply
from tests.support.lms.moodle_rest import calling
from tests.support.lms.records import LTI

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(40)


def is_download(request):
    return "pluginfile" in request.path or "/download" in request.path


@pytest.fixture
def assignment(school):
    return school.lms.add_assignment(school.course)


def test_text_and_files_arrive_as_text(school, assignment):
    school.submit(assignment, school.ada, "<p>It is <b>osmosis</b>.</p><p>1 &lt; 2 &amp; 3.</p>")
    files = {
        "b ñ.txt": b"Second file.",
        "a.html": b"<h1>Ben O'Neil-Garc&iacute;a</h1>Mine.",
    }
    school.submit(assignment, school.ben, files=files)
    assert texts(school.pull("Essay")) == {
        "Ada Okafor": "It is osmosis.\n\n1 < 2 & 3.",
        "Ben O'Neil-García": "Mine.\n\nSecond file.",
    }
    assert "Added 2 answers." in school.home()


def test_a_scan_is_kept_with_its_reason_and_pulled_only_once(school, assignment):
    school.submit(assignment, school.ada, files={"scan.png": PICTURE})
    school.pull("Essay"), school.pull("Essay")
    document = Answer.objects.get().documents.get()
    assert (bytes(document.content), bool(document.problem)) == (PICTURE, True)


@pytest.fixture
def resubmitted(school, assignment):
    """The assessment, pulled again after Ada's marked work and Ben's unmarked work changed."""
    for person in (school.ada, school.ben):
        school.submit(assignment, person, "First.")
    assessment = school.pull("Essay")
    school.mark(assessment, school.ada, 7)
    for person in (school.ada, school.ben, school.cy):
        school.submit(assignment, person, "Second.")
    return school.pull("Essay")


def test_pulling_again_adds_late_work_and_asks_before_superseding_a_mark(school, resubmitted):
    assert list(texts(resubmitted).values()) == ["First.", "Second.", "Second."]
    assert standing_marks().get().points == 7
    assert "since you graded them: 1 submission" in school.home()


def test_work_kept_as_graded_is_not_asked_about_again_but_can_still_be_taken(school, resubmitted):
    school.teacher.post(school.url("pull-again", resubmitted.pk), {"reviewed": "", "keep": ""})
    school.pull("Essay")
    assert "since you graded" not in school.home() and "Kept as graded" in school.home()

    school.take_resubmissions(resubmitted)
    assert set(texts(resubmitted).values()) == {"Second."}
    assert not standing_marks().exists()
    assert Answer.objects.get(text="First.", student__name="Ada Okafor").marks.get().points == 7
    assert "since you graded" not in school.home()


def test_work_that_older_readers_stored_keeps_its_text_until_it_is_resubmitted(school, assignment):
    for person in (school.ada, school.ben):
        school.submit(assignment, person, "It is 2<sup>3</sup>.")
    assessment = school.pull("Essay")
    Answer.objects.update(text="It is 23.", readers=1)
    school.mark(assessment, school.ada, 7)
    Submission.objects.filter(student__name=school.ben.name).update(
        submitted_at=F("submitted_at") - timedelta(days=1)
    )
    assert list(texts(school.pull("Essay")).values()) == ["It is 23.", "It is 2³."]
    assert "since you graded" not in school.home()


def test_going_back_to_an_earlier_text_is_a_resubmission_too(school, assignment, resubmitted):
    school.submit(assignment, school.ben, "First.")
    assert texts(school.pull("Essay"))["Ben O'Neil-García"] == "First."
    assert Assessment.objects.count() == 1


def test_only_the_launched_course_can_be_listed_or_pulled(school):
    other = school.lms.add_course("Other")
    other.roles.update(school.course.roles)
    theirs = school.lms.add_assignment(other, "Secret")
    school.submit(theirs, school.ada, "Secret")
    ids = {"course_id": other.id, "canvas_course_id": other.id, "canvas_user_id": school.tess.id}
    client = school.launch(school.tess, claims={f"{LTI}custom": ids})
    assert "no assignments or quizzes" in page_text(client.get(school.url("activities")))
    wanted = {"kind": "assignment", "activity": theirs.id}
    assert "not in this course" in page_text(client.post(school.url("pull"), wanted, follow=True))
    assert not Assessment.objects.exists()


def test_passing_faults_and_expired_tokens_do_not_stop_a_pull(school, assignment):
    for number, person in enumerate(school.enrol(*(f"Student {n}" for n in range(120)))):
        school.submit(assignment, person, files={"a.txt": f"Essay {number}.".encode()})
    lms = school.lms
    rules = [
        lms.inject(faults.throttle(429, retry_after=0), is_download, every=25),
        lms.inject(faults.throttle(403), is_download, every=50),
        lms.inject(faults.fail_before(502), is_download, every=40),
        lms.inject(faults.delay(1.2), is_download, times=1),
        lms.inject(
            faults.call(lambda _: lms.expire_service_tokens()), faults.matching("GET"), times=1
        ),
    ]
    if not school.is_moodle:
        rules.append(lms.inject(faults.call(lambda _: lms.expire_tokens()), is_download, every=70))
    assert sorted(texts(school.pull("Essay")).values()) == sorted(f"Essay {n}." for n in range(120))
    assert all(rule.fired for rule in rules)


def test_a_file_that_cannot_be_downloaded_is_no_blank_and_replaces_nothing(school, assignment):
    school.submit(assignment, school.ada, files={"a.txt": b"Ada's."})
    assessment = school.pull("Essay")
    school.submit(assignment, school.ben, files={"b.txt": b"Ben's."})
    rule = school.lms.inject(faults.fail_before(404), is_download)
    school.pull("Essay")
    assert texts(assessment)["Ada Okafor"] == "Ada's."
    assert "404" in answers_of(assessment).last().documents.get().problem

    school.lms.rules.remove(rule)
    assert list(texts(school.pull("Essay")).values()) == ["Ada's.", "Ben's."]


def test_a_file_with_the_same_text_and_another_figure_is_a_new_version(school, assignment):
    for figure in (b"<!-- one -->", b"<!-- two -->"):
        school.submit(assignment, school.ada, files={"a.html": b"<p>Text.</p>" + figure})
        assessment = school.pull("Essay")
    assert bytes(answers_of(assessment).get().documents.get().content).endswith(figure)


def test_an_oversized_resubmission_is_not_taken_for_the_draft(school, assignment, monkeypatch):
    monkeypatch.setattr("lti.lms.attachments.MAX_DOCUMENT_BYTES", 10)
    for content in (b"Draft.", b"The final version."):
        school.submit(assignment, school.ada, files={"a.txt": content})
        assessment = school.pull("Essay")
    assert "larger than the limit" in answers_of(assessment).get().documents.get().problem


def test_a_pulled_text_file_that_is_not_unicode_goes_to_a_person(school, assignment):
    school.submit(assignment, school.ada, files={"a.txt": "летом ось наклонена".encode("cp1251")})
    answer = answers_of(school.pull("Essay")).get()
    assert (answer.text, answer.is_readable) == ("летом ось наклонена", False)


def test_a_group_is_graded_once(school):
    teams = {"teams" if school.is_moodle else "groups": [[school.ada, school.ben], [school.cy]]}
    assignment = school.lms.add_assignment(school.course, **teams)
    school.submit(assignment, school.ben, "Ours.")
    answer = answers_of(school.pull("Essay")).get()
    assert [str(one) for one in answer.student.people.all()] == [school.ada.name, school.ben.name]


def test_anonymous_work_is_never_shown_with_a_name(school):
    assignment = school.lms.add_assignment(school.course, anonymous=True)
    school.submit(assignment, school.ada, files={"essay.html": b"<h1>Ada Okafor</h1><p>Mine.</p>"})
    assessment = school.pull("Essay")
    school.mark(assessment, school.ada, 7)
    shown = str(school.release(assessment).page) + str(texts(assessment))
    shown += school.teacher.get(school.url("marks-csv", assessment.pk)).text
    assert "Released: 1" in shown
    assert "Okafor" not in shown and school.ada.email not in shown

    assignment.anonymous = False
    assert texts(school.pull("Essay")) == {"Ada Okafor": "Mine."}
    assert standing_marks().get().points == 7


def test_the_work_of_someone_who_has_left_is_not_pulled(moodle):
    assignment = moodle.lms.add_assignment(moodle.course)
    for person in (moodle.ada, moodle.ben):
        assignment.submit(person, "Text")
    assignment.submit(moodle.cy, "Unfinished", draft=True)
    del moodle.course.roles[moodle.ben]
    assert texts(moodle.pull("Essay")) == {"Ada Okafor": "Text"}
    assert "as a draft that was not submitted: 1" in moodle.home()


def test_moodles_quiet_refusals_fail_the_pull_in_words(moodle, caplog):
    lms = moodle.lms
    lms.add_assignment(moodle.course).submit(moodle.ada, files={"a.txt": b"Text"})
    lms.downloads = False
    assessment = moodle.pull("Essay")
    assert "Can download files" in moodle.home()

    lms.downloads = True
    denial = {"assignments": [], "warnings": [{"warningcode": "1", "message": "No access rights"}]}
    lms.inject(lambda request, apply: Reply(denial), calling("mod_assign_get_submissions"), times=1)
    moodle.pull("Essay")
    assert "No access rights" in moodle.home()

    token = lms.token
    lms.inject(
        faults.call(lambda _: setattr(lms, "token", "new")), calling("mod_assign_get_submissions")
    )
    moodle.pull("Essay")
    assert "refused the web-service token" in moodle.home()
    assert not answers_of(assessment).exists()
    assert token not in caplog.text + str(list(Job.objects.values()))


def test_canvass_token_stays_off_the_file_store(canvas):
    canvas.submit(canvas.lms.add_assignment(canvas.course), canvas.ada, files={"a.txt": b"Text"})
    assert texts(canvas.pull("Essay")) == {"Ada Okafor": "Text"}
    assert [request.headers.get("Authorization") for request in canvas.lms.file_store.log] == [None]


def test_a_pasted_picture_or_a_link_is_not_a_blank(canvas):
    assignment = canvas.lms.add_assignment(canvas.course)
    canvas.submit(assignment, canvas.ada, '<p><img src="/files/1/preview"></p>')
    assignment.hand_in(canvas.ben, "online_url")
    problems = [one.documents.get().problem for one in answers_of(canvas.pull("Essay"))]
    assert ["it in " in problem for problem in problems] == [True, True]


def test_a_withdrawn_permission_is_asked_for_again_of_the_same_person(canvas):
    canvas.lms.add_assignment(canvas.course)
    canvas.lms.revoke_tokens()
    assert "did not give" in page_text(canvas.allow(accept=False))
    assert "Another Canvas account" in page_text(canvas.allow(person=canvas.ada))
    forged = canvas.teacher.get("/lti/canvas/authorised", {"code": "1", "state": "1"})
    assert "wrong or has expired" in page_text(forged)
    assert canvas.allow().status_code == 200
    assert canvas.pull("Essay")
