"""Which of a Moodle quiz's attempts count, and what their marks are worth."""

from datetime import UTC, datetime

import pytest

from essaygrade.grading.decisions.marks import standing_marks
from lti.models import Submission
from tests.support.clients.school import answers_of
from tests.support.lms.moodle_quiz import Question

WHY = Question("Why does a cell swell?", mark=4)
PICK = Question("Pick.", "multichoice", 1, "a")
NOON = 1_790_000_000


def add_quiz(moodle, *questions, **settings):
    return moodle.lms.add_quiz(moodle.course, [WHY, *questions], **settings)


def marked(moodle, points, *people):
    assessment = moodle.pull("Quiz")
    for person in people:
        moodle.mark(assessment, person, points, question="Why")
    return assessment


@pytest.mark.parametrize("version", ["4.1", "4.5"])
def test_an_older_moodle_passes_the_check_and_gives_its_quizzes(moodle, version):
    moodle.lms.become(version)
    add_quiz(moodle, PICK).attempt(moodle.ada, {WHY: "Salt", PICK: "a"})
    findings = moodle.check()
    assert [name for name in findings if findings[name][0] != "Works"] == ["The Moodle plugin"]
    assert "8 / 10 Released" in moodle.release(marked(moodle, 3, moodle.ada)).row(moodle.ada)
    assert "8 / 10" in moodle.seen_by(moodle.ada)
    moodle.lms.functions.remove("mod_quiz_get_user_attempts")
    assert moodle.check()["Functions"][1].endswith(": mod_quiz_get_user_attempts.")


def test_the_highest_attempt_counts_although_one_was_deleted_to_allow_another(moodle):
    quiz = add_quiz(moodle)
    _, second = (quiz.attempt(moodle.ada, {WHY: text}) for text in ("Salt", "idk"))
    assessment = marked(moodle, 0, moodle.ada)
    quiz.delete(second)
    quiz.attempt(moodle.ada, {WHY: "Osmosis"})
    assert "Held back An attempt of theirs has been deleted" in (
        moodle.preview(assessment).row(moodle.ada)
    )
    moodle.pull("Quiz"), moodle.take_resubmissions(assessment)
    assert {one.text for one in answers_of(assessment)} == {"Salt", "Osmosis"}
    moodle.mark(assessment, moodle.ada, 4)
    assert "10 / 10 Ready" in moodle.preview(assessment).row(moodle.ada)
    for attempt in list(quiz.attempts[moodle.ada]):
        quiz.delete(attempt)
    assert "Their attempts have been deleted" in moodle.preview(assessment).row(moodle.ada)


def test_one_stored_attempt_of_two_is_enough_only_if_the_method_counts_it_alone(moodle):
    quiz = add_quiz(moodle, method="last")
    _, last = (quiz.attempt(moodle.ada, {WHY: text}) for text in ("Salt", "idk"))
    quiz.attempt(moodle.ada, {WHY: "Gone"}).state = "abandoned"
    assessment = marked(moodle, 0, moodle.ada)
    Submission.objects.update(attempt={"id": last.id, "finished": 2})  # as 0.1.0 stored it
    states = {}
    for quiz.method in ("last", "first", "highest", "average"):
        states[quiz.method] = moodle.preview(assessment).state(moodle.ada)
    assert list(states.values()) == ["Ready", "Needs your decision", "Held back", "Held back"]


def test_an_attempt_that_moodle_is_still_marking_is_waited_for(moodle):
    quiz = add_quiz(moodle)
    quiz.attempt(moodle.ada, {WHY: "Salt"})
    assessment = marked(moodle, 1, moodle.ada)
    quiz.attempt(moodle.ada, {WHY: "Osmosis"}).state = "submitted"
    assert answers_of(moodle.pull("Quiz")).count() == 1
    assert "Moodle is still marking their attempt: 1" in moodle.home()
    assert moodle.preview(assessment).state(moodle.ada) == "Held back"


def test_a_mark_given_in_the_quiz_needs_a_decision_if_it_differs(moodle):
    quiz = add_quiz(moodle)
    ada, ben = (quiz.attempt(one, {WHY: "Salt"}) for one in (moodle.ada, moodle.ben))
    assessment = marked(moodle, 3, moodle.ada, moodle.ben)
    moodle.release(assessment)
    ada.marks[WHY], ben.marks[WHY] = 1, 3
    page = moodle.preview(assessment)
    assert "Needs your decision" in page.row(moodle.ada)
    assert "1 points, and essaygrade 3" in page.row(moodle.ada)
    assert page.state(moodle.ben) == "Already released"


def test_a_rounded_mark_is_made_exact_or_holds_its_student(moodle):
    half = Question("True?", "truefalse", 0.5, "yes")
    match = Question("Match.", "match", 0.5)
    quiz = add_quiz(moodle, half, match, decimals=0, maximum=5)
    quiz.attempt(moodle.ada, {WHY: "Salt", half: "yes", match: "wrong"})
    quiz.attempt(moodle.ben, {match: "some"}).scored[match] = 0.25
    quiz.attempt(moodle.cy, {WHY: "Salt", match: "some"}).scored[match] = 0.25
    assessment = marked(moodle, 0, moodle.ada, moodle.ben, moodle.cy)
    page = moodle.preview(assessment)
    assert "0.5 / 5 Ready" in page.row(moodle.ada)  # by the questions' states
    assert "0.25 / 5 Ready" in page.row(moodle.ben)  # by the attempt's own total
    assert "Held back Moodle gives their marks rounded" in page.row(moodle.cy)
    quiz.decimals = 2
    assert "0.25 / 5 Ready" in moodle.preview(assessment).row(moodle.cy)


def test_a_question_of_no_points_holds_nobody(moodle):
    remarks = Question("Any remarks?", mark=0)
    quiz = add_quiz(moodle, remarks)
    quiz.attempt(moodle.ada, {WHY: "Salt", remarks: "Fun."})
    quiz.attempt(moodle.ben, {WHY: "Salt"})
    page = moodle.preview(marked(moodle, 2, moodle.ada, moodle.ben))
    assert all("5 / 10 Ready" in page.row(one) for one in (moodle.ada, moodle.ben))


def test_only_a_short_answer_with_full_marks_arrives_marked(moodle):
    gap = Question("By what?", "shortanswer", 2, "osmosis")
    quiz = add_quiz(moodle, gap)
    quiz.attempt(moodle.ada, {gap: "Osmosis"}, marks={WHY: 4})
    quiz.attempt(moodle.ben, {gap: "osmoses"})
    quiz.attempt(moodle.cy, {gap: "diffusion"}).scored[gap] = 1
    moodle.pull("Quiz")
    assert [(one.answer.text, one.points) for one in standing_marks()] == [("Osmosis", 2)]


def test_a_quizs_dates_are_kept_where_they_are_surely_the_students(moodle):
    quiz = add_quiz(moodle, closes=NOON)
    for person in (moodle.ada, moodle.ben):
        quiz.attempt(person, {WHY: "Salt"}).time = NOON - 60
    quiz.overrides[moodle.ben] = NOON + 3600

    def dates():
        moodle.pull("Quiz")
        return list(Submission.objects.values_list("submitted_at", "due_at", "extended_until"))

    before, noon, later = (datetime.fromtimestamp(NOON + one, UTC) for one in (-60, 0, 3600))
    assert dates() == [(before, noon, None), (before, noon, later)]
    quiz.overrides[7] = NOON + 60  # a group's
    assert dates() == [(before, None, None), (before, noon, later)]
    moodle.lms.denied.add("mod/quiz:viewoverrides")
    assert dates() == [(before, None, None)] * 2
