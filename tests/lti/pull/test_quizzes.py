"""Quizzes, from the pull to the gradebook."""

import json

import pytest

from essaygrade.answers.api import delete_question
from essaygrade.grading.decisions.marks import standing_marks
from tests.support.clients.pages import question_url, run_queued_jobs
from tests.support.clients.school import answers_of, page_text
from tests.support.lms import faults
from tests.support.lms.messages import Reply
from tests.support.lms.moodle_quiz import Question
from tests.support.samples.classes import shared_file
from tests.support.samples.quizzes import CanvasQuiz, MoodleQuiz


def by_student(assessment):
    answered = {}
    for answer in answers_of(assessment):
        answered.setdefault(str(answer.student), {})[answer.question.text] = answer.text
    return answered


def test_moodles_questions_are_told_by_text_and_an_undrawn_one_is_no_blank(moodle):
    q = MoodleQuiz(moodle)
    q.attempt(moodle.ada, {q.why: "<p>1 &lt; 2</p>", q.gap: "osmosis", q.pool[0]: "<it>"})
    q.attempt(moodle.ben, {q.pool[1]: "", q.choice: "a"})
    q.attempt(moodle.cy, {q.why: "Not yet"}, finished=False)
    assessment = moodle.pull("Quiz")
    why, gap = "Why does a cell swell?", "Water moves by _____ here."
    assert by_student(assessment) == {
        moodle.ada.name: {why: "1 < 2", gap: "osmosis", "Name one.": "<it>"},
        moodle.ben.name: {why: "", gap: "", "Name two.": ""},
    }
    question = assessment.questions.get(text=gap)
    assert (question.kind, question.max_points, question.references) == ("short", 1, ["osmosis"])


def test_a_moodle_essays_attachment_is_read(moodle):
    q = MoodleQuiz(moodle)
    q.attempt(moodle.ada, {q.why: "See it."}, files={q.why: {"notes.txt": b"Attached."}})
    assert "See it.\n\nAttached." in by_student(moodle.pull("Quiz"))[moodle.ada.name].values()


def test_a_new_attempt_replaces_the_old_one_whole_or_not_at_all(school):
    q = MoodleQuiz(school) if school.is_moodle else CanvasQuiz(school)
    q.attempt(school.ada, {q.why: "Old", q.pool[0]: "Old"})
    assessment = school.pull("Quiz")
    school.mark(assessment, school.ada, 1, question="Name one")
    q.attempt(school.ada, {q.why: "New", q.pool[1]: "New"})
    school.pull("Quiz")
    assert set(by_student(assessment)[school.ada.name].values()) == {"Old", ""}
    assert standing_marks().count() == 1

    school.take_resubmissions(assessment)
    answered = by_student(assessment)[school.ada.name]
    assert set(answered.values()) == {"New", ""} and "Name one." not in answered

    q.attempt(school.ada, {q.why: "Old", q.pool[0]: "Old"})
    answered = by_student(school.pull("Quiz"))[school.ada.name]
    assert answered["Name one."] == "Old" and "Name two." not in answered


@pytest.mark.parametrize("decimal_point", [".", ","])
def test_a_moodle_quizs_column_carries_the_whole_total(moodle, decimal_point):
    moodle.lms.decimal_point = decimal_point
    q = MoodleQuiz(moodle)
    attempt = q.attempt(moodle.ada, {q.why: "Salt", q.gap: "osmoses", q.choice: "b"})
    q.attempt(moodle.ben, {q.why: "Sugar"})
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 1)
    moodle.mark(assessment, moodle.ada, 3, "Name the process.", question="Why")
    moodle.mark(assessment, moodle.ben, 4, question="Why")
    attempt.marks[q.choice] = 1.5  # in Moodle, after the pull

    preview = moodle.preview(assessment)
    assert "stays ungraded" in preview.text and "move “Quiz” into it" in preview.text
    assert "Not graded yet" in preview.row(moodle.ben)
    assert moodle.course.line_items == []
    preview.send()
    [item] = moodle.course.line_items
    cell = moodle.lms.column(item)[moodle.ada]
    assert (cell.value, item.fields["scoreMaximum"]) == (8.13, 10)  # (3 + 1 + 1 + 1.5) / 8
    assert "Why does a cell swell? (3/4)\nName the process." in cell.feedback
    working = "The other questions, marked in the quiz itself: 1.5/2. 6.5/8 is scaled to 8.13/10."
    assert cell.feedback.endswith(working) and working in moodle.seen_by(moodle.ada)

    # Within the same second, which Moodle would refuse.
    moodle.mark(assessment, moodle.ada, 0, question="Why")
    assert moodle.release(assessment).state(moodle.ada) == "Released"
    assert (cell.value, len(moodle.course.line_items), len(item.history)) == (4.38, 1, 2)


def test_a_question_deleted_here_counts_by_moodles_own_mark_if_it_has_one(moodle):
    q = MoodleQuiz(moodle)
    q.attempt(moodle.ada, {q.why: "Salt", q.gap: "osmosis", q.pool[0]: "x"})
    assessment = moodle.pull("Quiz")
    delete_question(assessment.questions.get(text__contains="Water"))
    moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 1)
    assert "3.75 / 10" in moodle.preview(assessment).row(moodle.ada)
    delete_question(assessment.questions.get(text__contains="Why"))
    assert "no mark in the LMS either" in moodle.preview(assessment).row(moodle.ada)


def test_a_classic_quiz_is_marked_question_by_question(canvas):
    q = CanvasQuiz(canvas)
    answers = {q.why: "<p>Salt</p>", q.gap: "osmoses", q.pool[1]: "This", q.choice: "a"}
    sitting = q.attempt(canvas.ada, answers)
    q.quiz.in_progress.add(canvas.ada)
    assessment = canvas.pull("Quiz")
    assert by_student(assessment) == {
        canvas.ada.name: {
            "Why does a cell swell?": "Salt",
            "By what?": "osmoses",
            "Name two.": "This",
        }
    }
    assert assessment.questions.get(text="Name two.").max_points == 3
    canvas.mark(assessment, canvas.ada, 1)
    canvas.mark(assessment, canvas.ada, 2.5, "Say more.", question="Why")
    canvas.lms.inject(faults.drop_after(), faults.matching("PUT"), times=1)
    assert "6.5 / 10 Released" in canvas.release(assessment).row(canvas.ada)
    assert (sitting.marks[q.why]["more_comments"], sitting.state) == ("Say more.", "complete")
    assert (q.assignment[canvas.ada].score, len(q.assignment[canvas.ada].attempts)) == (6.5, 1)
    assert len(canvas.lms.requests(faults.matching("PUT"))) == 1


def test_marks_given_by_hand_in_a_classic_quiz_are_asked_about(canvas):
    q = CanvasQuiz(canvas)
    for person in (canvas.ada, canvas.ben, canvas.cy):
        q.attempt(person, {q.why: "Salt", q.gap: "osmoses"})
    q.quiz.mark(canvas.ada, q.why, 0)
    q.quiz.mark(canvas.ben, q.gap, 0.5)
    q.assignment.grade(canvas.cy, 9)
    assessment = canvas.pull("Quiz")
    for person in (canvas.ada, canvas.ben, canvas.cy):
        canvas.mark(assessment, person, 1)
    preview = canvas.preview(assessment)
    assert set(preview.states.values()) == {"Needs your decision"}
    assert "changed by 9 in Canvas" in preview.row(canvas.cy)


def test_a_key_without_include_parameters_is_named_rather_than_read_as_no_answers(canvas):
    q = CanvasQuiz(canvas)
    q.attempt(canvas.ada, {q.why: "Salt"})
    canvas.api_key.allow_includes = False
    canvas.pull("Quiz")
    assert "Allow Include Parameters" in canvas.home()


def test_a_new_quiz_takes_its_total_without_a_submission_or_a_repeated_comment(canvas):
    q = CanvasQuiz(canvas, new=True)
    q.attempt(
        canvas.ada, {q.why: "<p>Salt</p>", q.gap: "osmosis", q.pool[0]: "This", q.choice: "a"}
    )
    q.attempt(canvas.ben, {q.pool[1]: "That"})
    assessment = canvas.pull("Quiz")
    assert by_student(assessment) == {
        canvas.ada.name: {"Why does a cell swell?": "Salt", "Name one.": "This"},
        canvas.ben.name: {"Why does a cell swell?": "", "Name two.": "That"},
    }
    canvas.mark(assessment, canvas.ada, 1, "Fair.")
    canvas.lms.inject(faults.fail_after(), faults.matching("PUT"), times=1)
    assert "essays stay unmarked" in canvas.release(assessment).text
    canvas.release(assessment)
    submission = q.assignment[canvas.ada]
    assert (submission.score, len(submission.attempts), len(submission.comments)) == (5, 1, 1)


def test_a_report_that_canvas_cannot_make_fails_the_pull(canvas):
    CanvasQuiz(canvas, new=True)
    canvas.lms.reports_fail = True
    canvas.pull("Quiz")
    assert "did not finish the quiz's report" in canvas.home()


def test_moodle_questions_that_differ_only_in_letter_case_are_two(moodle):
    gas, metal = (Question(f"What is {name}?", "shortanswer", 1) for name in ("CO", "Co"))
    moodle.lms.add_quiz(moodle.course, [gas, metal]).attempt(
        moodle.ada, {gas: "gas", metal: "metal"}
    )
    answered = by_student(moodle.pull("Quiz"))[moodle.ada.name]
    assert answered == {"What is CO?": "gas", "What is Co?": "metal"}


def test_correcting_a_questions_wording_in_moodle_keeps_its_marks(moodle):
    q = MoodleQuiz(moodle)
    q.attempt(moodle.ada, {q.why: "Salt"})
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 1)
    q.why.text = "Why do cells swell?"
    assert "Pull again" in moodle.preview(assessment).row(moodle.ada)
    for wording in ("Why do cells swell?", "Why does a cell swell?"):
        q.why.text = wording
        moodle.pull("Quiz")
        assert (assessment.questions.count(), standing_marks().count()) == (3, 3)
        assert assessment.questions.filter(text=wording).exists()
        assert moodle.preview(assessment).state(moodle.ada) == "Ready"


def test_real_moodles_reviews_are_read(moodle):
    why = Question("Replaced by the recorded reply")
    quiz = moodle.lms.add_quiz(moodle.course, [why])
    for person, name in ((moodle.ada, "s1"), (moodle.ben, "s2"), (moodle.cy, "s3")):
        recorded = shared_file(f"lms/moodle-replies/mod_quiz_get_attempt_review.{name}.json")
        reply, attempt = Reply(json.loads(recorded.read_text())["reply"]), quiz.attempt(person, {})
        moodle.lms.inject(
            lambda request, apply, reply=reply: reply,
            lambda request, attempt=attempt: request.params.get("attemptid") == str(attempt.id),
        )
    assessment = moodle.pull("Quiz")
    ada, ben, cy = (list(answers.values()) for answers in by_student(assessment).values())
    assert ada[0].count("\n\n") == 1 and ada[0].endswith("1 < 2.")
    assert (ada[1], ben[1], cy) == ("mitochondria", "the mitocondria", ["", ""])
    assert [(one.max_points, one.references) for one in assessment.questions.all()] == [
        (4, []),
        (1, ["mitochondria"]),
    ]


def test_a_question_that_nobody_has_drawn_any_more_still_opens(moodle):
    q = MoodleQuiz(moodle)
    for drawn in q.pool:
        q.attempt(moodle.ada, {drawn: "that"})
        assessment = moodle.pull("Quiz")
    run_queued_jobs()
    emptied = assessment.questions.get(text="Name one.")
    assert "0 of 0" in page_text(moodle.teacher.get(question_url("question", emptied), follow=True))
    assert "failed" not in moodle.home()
