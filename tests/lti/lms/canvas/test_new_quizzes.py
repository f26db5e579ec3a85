"""A New Quiz's report, and its total in the quiz's own column."""

from decimal import Decimal

import pytest

from essaygrade.grading.decisions.marks import mark_answers
from lti.models import Submission
from tests.support.clients.school import answers_of
from tests.support.lms import faults
from tests.support.lms.canvas import Draw, choice, essay, upload
from tests.support.lms.messages import Reply


class Quiz:
    def __init__(self, canvas, *more, **settings):
        canvas.lms.report_polls = 0
        self.why, self.pick = essay("Why?", 4), choice("Pick.", "a", "b", points=2)
        entries = [self.why, self.pick, *more]
        self.lms = canvas.lms.add_quiz(canvas.course, entries, new=True, **settings)
        self.assignment = self.lms.assignment

    def sit(self, person, text="Salt", picked="a"):
        return self.lms.attempt(person, {self.why: text, self.pick: picked})


def mark_by_text(canvas, assessment, points):
    grader = canvas.ours.memberships.get(role="instructor").user
    for answer in answers_of(assessment):
        mark_answers(grader, answer.question, [answer.pk], Decimal(points[answer.text]), "")


def test_the_total_replaces_the_quizs_partial_score_but_not_a_persons(canvas):
    quiz, people = Quiz(canvas), (canvas.ada, canvas.ben, canvas.cy)
    sitting, *_ = [quiz.sit(person, picked="b") for person in people]
    ours = canvas.pull("Quiz")
    for person in people:
        canvas.mark(ours, person, 3, "Fair.")
    sitting.fudge = 0.5
    quiz.lms.regrade(quiz.pick, "b")
    quiz.assignment.grade(canvas.ben, 1, by=canvas.tess)
    quiz.lms.mark(canvas.cy, quiz.why, 1)
    page = canvas.release(ours)
    assert list(map(page.state, people)) == ["Released", *["Needs your decision"] * 2]
    assert [quiz.assignment[person].score for person in people] == [5.5, 1, 3]
    assert canvas.course.line_items == [] and "Fair." in canvas.seen_by(canvas.ada)

    quiz.lms.update_gradebook(canvas.ada)
    page = canvas.preview(ours)
    assert "changed since the last release" in page.row(canvas.ada)
    page.send(overwrite=[canvas.ada])
    submission = quiz.assignment[canvas.ada]
    assert (submission.score, len(submission.attempts), len(submission.comments)) == (5.5, 1, 1)


@pytest.mark.parametrize(
    ("keep", "kept", "after_another"),
    [
        ("highest", 6, "Held back"),
        ("average", 4.5, "Held back"),
        ("first", 6, "Already released"),
        ("latest", 3, "Needs your decision"),
    ],
)
def test_the_quizs_policy_makes_the_total(canvas, keep, kept, after_another):
    canvas.lms.report_every_attempt = True
    quiz = Quiz(canvas, keep=keep)
    quiz.sit(canvas.ada, "Salt"), quiz.sit(canvas.ada, "idk")
    ours = canvas.pull("Quiz")
    mark_by_text(canvas, ours, {"Salt": 4, "idk": 1})
    canvas.release(ours)
    assert quiz.assignment[canvas.ada].score == kept
    quiz.sit(canvas.ada, "Again")
    if keep == "first":
        quiz.assignment.grade(canvas.ada, kept)
    assert canvas.preview(ours).state(canvas.ada) == after_another


def test_an_attempt_that_the_report_lacks_holds_the_student_with_the_reason(canvas):
    quiz = Quiz(canvas)
    quiz.sit(canvas.ada, "Salt"), quiz.sit(canvas.ada, "idk")
    ours = canvas.pull("Quiz")
    canvas.mark(ours, canvas.ada, 0)
    assert "Held back Canvas's report lacks an attempt" in canvas.preview(ours).row(canvas.ada)


def test_what_the_first_release_stored_is_released_only_if_its_attempt_is_known(canvas):
    quiz = Quiz(canvas, keep="latest")
    quiz.sit(canvas.ada), quiz.sit(canvas.ben), quiz.sit(canvas.ben)
    ours = canvas.pull("Quiz")
    for person, count in ((canvas.ada, 1), (canvas.ben, 2)):
        canvas.mark(ours, person, 3)
        stored = Submission.objects.filter(author_key=f"user:{person.id}")
        stored.update(attempt={str(person.id): count})
    page = canvas.release(ours)
    assert page.state(canvas.ada) == "Released" and "Pull again" in page.row(canvas.ben)
    assert canvas.release(canvas.pull("Quiz")).state(canvas.ben) == "Released"


@pytest.mark.parametrize("has_known_columns", [True, False])
def test_essays_of_one_wording_keep_their_own_points_and_notes(canvas, has_known_columns):
    again, scan = essay("Why?", 10, note="Look for the salt.", banked=True), upload("Scan it.")
    quiz = Quiz(canvas, again, scan)
    quiz.lms.attempt(canvas.ada, {quiz.why: "Short", again: "Long"})
    quiz.lms.attempt(canvas.ben, {quiz.why: "Short", again: "Long", scan: "a.pdf"})
    if not has_known_columns:
        is_download = faults.matching("GET", "/download")
        canvas.lms.inject(lambda request, apply: Reply(b"Nimi,Tunnus"), is_download, times=1)
    ours = canvas.pull("Quiz")
    found = answers_of(ours).values_list("text", "question__max_points", "question__note")
    assert set(found) == {("Short", 4, ""), ("Long", 10, "Look for the salt.")}
    mark_by_text(canvas, ours, {"Short": 4, "Long": 10})
    page = canvas.preview(ours)
    assert "14 / 21 Ready" in page.row(canvas.ada) and page.state(canvas.ben) == "Held back"


@pytest.mark.parametrize(("other", "is_guessed"), [(3, False), (5, True)])
def test_a_drawn_essay_has_its_banks_points_where_the_bank_is_clear(canvas, other, is_guessed):
    one, two = essay("Name one."), essay("Name two.")
    quiz = Quiz(canvas, Draw([one], points=3), Draw([two], points=other))
    quiz.lms.attempt(canvas.ada, {one: "This", two: "That"})
    question = canvas.pull("Quiz").questions.get(text="Name one.")
    assert (question.max_points == 3, question.is_max_guessed) == (not is_guessed, is_guessed)


def test_a_quiz_that_hides_its_results_gets_only_the_total(canvas):
    quiz = Quiz(canvas)
    quiz.sit(canvas.ada)
    quiz.lms.hide_results = "always"
    ours = canvas.pull("Quiz")
    canvas.mark(ours, canvas.ada, 3, "Fair.")
    canvas.release(ours)
    assert (quiz.assignment[canvas.ada].score, quiz.assignment[canvas.ada].comments) == (5, [])
    assert "Fair." not in canvas.seen_by(canvas.ada)


def test_an_earlier_column_is_emptied_but_not_deleted_with_a_typed_grade_in_it(canvas):
    quiz = Quiz(canvas, grading_type="pass_fail")
    quiz.sit(canvas.ada)
    ours = canvas.pull("Quiz")
    canvas.mark(ours, canvas.ada, 3)
    canvas.release(ours)
    [column] = canvas.lms.columns.values()
    column.grade(canvas.ben, 4, by=canvas.tess)
    quiz.assignment.grading_type, quiz.assignment.omit_from_final_grade = "points", True

    page = canvas.preview(ours)
    assert "edit “Quiz” and untick" in page.steps[0] and "Not done yet" in page.steps[0]
    quiz.assignment.omit_from_final_grade, column.omit_from_final_grade = False, True
    page.confirm_steps().send(arranged=False)
    assert (quiz.assignment[canvas.ada].score, column[canvas.ada].score) == (5, None)
    assert canvas.lms.course_total(canvas.course, canvas.ada) == 83.33
    assert column in canvas.lms.assignments

    column.grade(canvas.ben, None)
    canvas.mark(ours, canvas.ada, 4)
    canvas.release(ours)
    assert column not in canvas.lms.assignments
