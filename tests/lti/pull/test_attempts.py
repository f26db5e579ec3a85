"""Quizzes that a student has attempted several times."""

from decimal import Decimal

import pytest

from essaygrade.grading.api import merge_questions
from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from essaygrade.grading.release.export import marks_table
from tests.support.clients.school import answers_of
from tests.support.lms.moodle_quiz import Question
from tests.support.samples.quizzes import CanvasQuiz, MoodleQuiz


class Sat:
    """Ada's good first attempt and her careless second, at a quiz out of 10."""

    def __init__(self, request, kind, rule):
        self.kind = kind
        self.school = school = request.getfixturevalue("moodle" if kind == "moodle" else "canvas")
        school.lms.report_every_attempt = True
        if kind == "moodle":
            self.q = q = MoodleQuiz(school, rule)
        else:
            self.q = q = CanvasQuiz(school, rule.replace("last", "latest"), kind == "new")
        q.attempt(school.ada, {q.why: "Good", q.gap: "osmosis", q.pool[0]: "Good", q.choice: "a"})
        q.attempt(school.ada, {q.why: "idk", q.pool[1]: "idk", q.choice: "b"})
        self.ours = school.pull("Quiz")

    def mark(self, *texts):
        grader = self.school.ours.memberships.get(role="instructor").user
        for answer in answers_of(self.ours).filter(text__in=texts):
            is_right = answer.text in ("Good", "osmosis")
            points = answer.question.max_points if is_right else Decimal(0)
            mark_answers(grader, answer.question, [answer.pk], points, "")

    def set_rule(self, rule):
        setattr(self.q.quiz, "method" if self.kind == "moodle" else "keep", rule)

    @property
    def grade(self):
        if self.kind == "moodle":
            return self.school.lms.column(self.school.course.line_items[0])[self.school.ada].value
        return self.q.assignment[self.school.ada].score


@pytest.fixture(params=["moodle", "classic", "new"])
def sit(request):
    return lambda rule: Sat(request, request.param, rule)


@pytest.mark.parametrize(("rule", "grade"), [("highest", 10), ("average", 5), ("last", 0)])
def test_the_grade_follows_the_quizs_rule(sit, rule, grade):
    sat = sit(rule)
    school = sat.school
    sat.mark("idk", "")
    if rule != "last":
        row = school.preview(sat.ours).row(school.ada)
        assert "Held back" in row and "in attempt 1" in row
    sat.mark("Good", "osmosis")
    assert f"{grade} / 10 Released" in school.release(sat.ours).row(school.ada)
    assert sat.grade == grade
    assert ("Attempt 2: Why does a cell swell?" in school.seen_by(school.ada)) == (rule != "last")


def test_an_attempt_after_the_pull_holds_the_student_and_takes_no_mark_away(sit):
    sat = sit("highest")
    school = sat.school
    sat.mark("Good", "osmosis", "idk", "")
    marked = standing_marks().count()
    sat.q.attempt(school.ada, {sat.q.why: "Third"})
    assert "Held back They have an attempt" in school.preview(sat.ours).row(school.ada)
    school.pull("Quiz")
    assert standing_marks().filter(answer__is_current=True).count() == marked
    sat.mark("Third", "")
    assert "10 / 10 Ready" in school.preview(sat.ours).row(school.ada)


def test_marks_stay_with_their_attempt_when_the_rule_changes(sit):
    sat = sit("last")
    school = sat.school
    sat.mark("idk", "")
    sat.set_rule("highest")
    assert school.preview(sat.ours).state(school.ada) == "Held back"
    school.pull("Quiz")
    marked = standing_marks().filter(answer__is_current=True, answer__text="idk")
    assert [mark.answer.attempt for mark in marked] == [2, 2]
    sat.mark("Good", "osmosis")
    school.release(sat.ours)
    assert sat.grade == 10


def test_only_the_first_attempt_is_pulled_if_that_counts(request):
    sat = Sat(request, "moodle", "first")
    assert {answer.text for answer in answers_of(sat.ours)} == {"Good", "osmosis"}


def test_the_export_counts_the_attempt_that_is_highest_with_moodles_own_marks(moodle):
    why, *picks = Question("Why?", mark=4), *(Question("Pick", "multichoice", 3, "a") for _ in "12")
    quiz = moodle.lms.add_quiz(moodle.course, [why, *picks], shuffle=False)
    quiz.attempt(moodle.ada, {why: "Fair", picks[0]: "a", picks[1]: "b"})
    quiz.attempt(moodle.ada, {why: "Good", picks[0]: "b", picks[1]: "b"})
    assessment = moodle.pull("Quiz")
    grader = moodle.ours.memberships.get(role="instructor").user
    for answer in answers_of(assessment):
        mark_answers(grader, answer.question, [answer.pk], Decimal(1 + answer.attempt), "")
    header, row = marks_table(assessment)
    assert row[header.index("Total")] == 2
    assert "5 / 10 Ready" in moodle.preview(assessment).row(moodle.ada)


def test_a_merged_question_stays_one_at_the_next_pull_and_is_released(moodle):
    typo, mended = Question("Why do cels swell?"), Question("Why do cells swell?")
    quiz = moodle.lms.add_quiz(moodle.course, [[typo, mended]])
    quiz.attempt(moodle.ada, {typo: "Salt"})
    quiz.attempt(moodle.ben, {mended: "Sugar"})
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ben, 4)
    merge_questions(moodle.ours.memberships.get().user, *assessment.questions.all())
    quiz.attempt(moodle.cy, {mended: "Water"})
    moodle.pull("Quiz")
    assert (assessment.questions.count(), answers_of(assessment).count()) == (1, 3)
    assert "8 / 10 Released" in moodle.release(assessment).row(moodle.ben)


def test_a_mark_that_only_moodle_gave_does_not_hold_up_a_new_attempt(moodle):
    q = MoodleQuiz(moodle)
    q.attempt(moodle.ada, {q.gap: "osmosis"})
    assessment = moodle.pull("Quiz")
    assert standing_marks().count() == 1
    q.attempt(moodle.ada, {q.gap: "diffusion"})
    moodle.pull("Quiz")
    assert answers_of(assessment).filter(text="diffusion").exists()
    assert not standing_marks().filter(answer__is_current=True).exists()


def test_a_question_split_before_the_plugin_came_is_merged_and_loses_no_mark(moodle):
    typo, mended = Question("Why do cels swell?"), Question("Why do cells swell?")
    quiz = moodle.lms.add_quiz(moodle.course, [[typo, mended]])
    for person, question in ((moodle.ada, typo), (moodle.ben, mended)):
        quiz.attempt(person, {question: f"As {person.name} sees it"})
        assessment = moodle.pull("Quiz")
        moodle.mark(assessment, person, 4)
    moodle.lms.install_plugin()
    moodle.lms.corrects = {mended: typo}
    moodle.pull("Quiz")
    assert "are one question in the LMS" in moodle.home()
    merge_questions(moodle.ours.memberships.get().user, *assessment.questions.all())
    moodle.pull("Quiz")
    assert "Nothing was added" in moodle.home()
    assert set(moodle.release(assessment).states.values()) == {"Released"}


def test_a_question_whose_maximum_has_become_0_holds_up_no_other(moodle):
    moodle.lms.install_plugin()
    good, bad = Question("Why?", mark=4), Question("What?", mark=6)
    attempt = moodle.lms.add_quiz(moodle.course, [good, bad]).attempt(
        moodle.ada, {good: "Salt", bad: "Hm"}
    )
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 3)
    bad.mark = 0
    assert "7.5 / 10 Released" in moodle.release(assessment).row(moodle.ada)
    assert attempt.marks == {good: 3}


def test_a_graded_attempt_that_was_deleted_is_reviewed_and_then_no_longer_counts(request):
    request.getfixturevalue("moodle").lms.install_plugin()
    sat = Sat(request, "moodle", "highest")
    school = sat.school
    sat.mark("Good", "osmosis", "idk", "")
    del sat.q.quiz.attempts[school.ada][0]
    school.pull("Quiz")
    assert "Press Review" in school.preview(sat.ours).row(school.ada)
    school.take_resubmissions(sat.ours)
    assert "0 / 10 Ready" in school.preview(sat.ours).row(school.ada)
