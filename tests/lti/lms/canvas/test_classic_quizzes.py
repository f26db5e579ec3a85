"""A Classic Quiz's attempts and versions, from the pull to the score that Canvas keeps."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from essaygrade.grading.decisions.marks import mark_answers, standing_marks
from essaygrade.grading.models import Delivery
from lti.models import Submission
from tests.support.clients.school import answers_of
from tests.support.lms.canvas import choice, essay, short_answer, upload


class Quiz:
    """An essay of 4 points and a choice of 2. Each essay's text is the mark that it deserves."""

    def __init__(self, canvas, *more, **settings):
        self.canvas = canvas
        self.why, self.pick = essay("Why?", 4), choice("Pick.", "a", "b", points=2)
        self.lms = canvas.lms.add_quiz(canvas.course, [self.why, self.pick, *more], **settings)
        self.assignment = self.lms.assignment

    def sit(self, deserved, picked="a", person=None, **more):
        answers = {self.why: str(deserved), self.pick: picked}
        return self.lms.attempt(person or self.canvas.ada, answers, **more)

    def pull_and_mark(self):
        self.ours = self.canvas.pull("Quiz")
        grader = self.canvas.ours.memberships.get(role="instructor").user
        marked = standing_marks().values("answer")
        for answer in answers_of(self.ours).exclude(pk__in=marked):
            mark_answers(grader, answer.question, [answer.pk], Decimal(answer.text), "")
        return self.ours

    @property
    def essay_marks(self):
        return [one.marks[self.why]["points"] for one in self.lms.sittings[self.canvas.ada]]

    @property
    def kept(self):
        return self.assignment[self.canvas.ada].score


@pytest.mark.parametrize(
    ("keep", "anonymous", "marks", "kept"),
    [("highest", False, [4, 1], 6), ("average", True, [4, 1], 3.5), ("latest", False, [0, 1], 1)],
)
def test_after_regrades_each_attempts_marks_reach_its_newest_version(
    canvas, keep, anonymous, marks, kept
):
    quiz = Quiz(canvas, keep=keep, anonymous=anonymous)
    quiz.sit(4, "a")
    quiz.lms.regrade(quiz.pick, "b")
    quiz.sit(1, "b")
    ours = quiz.pull_and_mark()
    quiz.lms.regrade(quiz.pick, "a")
    assert f"{kept} / 6 Released" in canvas.release(ours).text
    assert (quiz.essay_marks, quiz.kept) == (marks, kept)
    assert set(canvas.preview(ours).states.values()) == {"Already released"}


def test_a_mark_given_by_hand_after_a_regrade_is_asked_about(canvas):
    quiz = Quiz(canvas)
    quiz.sit(4)
    quiz.lms.regrade(quiz.pick, "b")
    quiz.lms.mark(canvas.ada, quiz.why, 2)
    assert canvas.release(quiz.pull_and_mark()).state(canvas.ada) == "Needs your decision"
    assert quiz.essay_marks == [2]


def test_a_typed_total_stays_with_its_own_attempt_and_the_highest_is_kept(canvas):
    quiz = Quiz(canvas)
    quiz.sit(1), quiz.sit(0, "b")
    ours = quiz.pull_and_mark()
    canvas.release(ours)
    quiz.assignment.grade(canvas.ada, 1)
    first = answers_of(ours).get(attempt=1)
    mark_answers(canvas.ours.memberships.get().user, first.question, [first.pk], Decimal(4), "")
    page = canvas.preview(ours)
    assert "changed by 1 in Canvas" in page.row(canvas.ada)
    assert page.send(overwrite=[canvas.ada]).state(canvas.ada) == "Released"
    assert ([one.score for one in quiz.lms.sittings[canvas.ada]], quiz.kept) == ([6, 1], 6)


def test_a_change_of_policy_asks_only_for_attempts_that_now_count(canvas):
    quiz = Quiz(canvas, keep="latest")
    quiz.sit(4), quiz.sit(1)
    ours = quiz.pull_and_mark()
    canvas.release(ours)
    quiz.lms.keep = "highest"
    assert "can count and is not here" in canvas.preview(ours).row(canvas.ada)
    assert canvas.release(quiz.pull_and_mark()).state(canvas.ada) == "Released"
    assert (quiz.essay_marks, quiz.kept) == ([4, 1], 6)

    # No mark changes, but Canvas goes on showing the highest until one is saved.
    quiz.lms.keep = "latest"
    page = canvas.preview(ours)
    assert "submitted again" not in page.row(canvas.ada)
    assert (page.send(overwrite=[canvas.ada]).state(canvas.ada), quiz.kept) == ("Released", 3)


def test_what_the_first_release_wrote_to_a_later_attempt_is_no_conflict(canvas):
    quiz = Quiz(canvas, keep="latest")
    quiz.sit(4), quiz.sit(1)
    ours = quiz.pull_and_mark()
    stored = Submission.objects.get()
    Submission.objects.update(attempt=stored.attempt | {"finished": 2})
    canvas.release(ours)
    Delivery.objects.update(fields={f"Points for question {quiz.why.id}": "1"})
    assert canvas.preview(ours).state(canvas.ada) == "Already released"

    quiz.lms.keep = "highest"
    assert canvas.preview(ours).state(canvas.ada) == "Held back"
    assert canvas.release(quiz.pull_and_mark()).state(canvas.ada) == "Released"
    assert (quiz.essay_marks, quiz.kept) == ([4, 1], 6)
    assert canvas.preview(ours).state(canvas.ada) == "Already released"


def test_each_student_is_marked_out_of_the_points_of_their_own_sitting(canvas):
    quiz = Quiz(canvas)
    quiz.sit(8)
    quiz.why.points, quiz.assignment.points = 8, 10
    quiz.sit(8, person=canvas.ben)
    page = canvas.release(quiz.pull_and_mark())
    assert "6 / 10 Released" in page.row(canvas.ada) and "10 / 10" in page.row(canvas.ben)
    assert (quiz.kept, quiz.assignment[canvas.ben].score) == (6, 10)
    assert "another total, which Canvas does not scale: 1" in canvas.home()


def test_only_an_unmarked_upload_holds_a_student_and_only_until_it_is_marked(canvas):
    remarks, scan = essay("Any comments?", 0), upload("Scan it.", 3)
    quiz = Quiz(canvas, remarks, scan)
    sitting = quiz.lms.attempt(canvas.ada, {quiz.why: "4", remarks: "Hard."})
    quiz.lms.attempt(canvas.ben, {quiz.why: "4", scan: "a.pdf"})
    ours = quiz.pull_and_mark()
    assert canvas.release(ours).state(canvas.ben) == "Held back"
    assert (quiz.kept, sitting.state) == (4, "complete")
    quiz.lms.mark(canvas.ben, scan, 3)
    assert "7 / 9 Released" in canvas.release(ours).row(canvas.ben)


def test_what_canvas_knows_arrives_with_the_answers(canvas):
    gap, due = short_answer("By what?", "osmosis"), datetime(2026, 3, 1, tzinfo=UTC)
    quiz, day = Quiz(canvas, gap, due_at=due), timedelta(days=1)
    quiz.why.note, quiz.assignment.overrides[canvas.ben] = "Look for the salt.", due + 2 * day
    quiz.lms.attempt(canvas.ada, {gap: "osmoses"}, at=due - day)
    for person in (canvas.ada, canvas.ben, canvas.cy):
        quiz.lms.attempt(person, {gap: "Osmosis"}, at=due + day)
    quiz.lms.mark(canvas.cy, gap, 0)
    ours = canvas.pull("Quiz")
    assert ours.questions.get(text="Why?").note == "Look for the salt."
    right = standing_marks().filter(answer__question__text="By what?")
    assert {(str(one.answer.student), one.answer.attempt) for one in right} == {
        (canvas.ada.name, 2),
        (canvas.ben.name, 1),
    }
    stored = Submission.objects.values_list("submitted_at", "due_at", "extended_until", "is_late")
    assert list(stored)[:3] == [
        (due - day, due, None, False),
        (due + day, due, None, True),
        (due + day, due + 2 * day, due + 2 * day, False),
    ]


def test_a_student_sees_no_mark_that_the_quiz_hides(canvas):
    quiz = Quiz(canvas, allowed_attempts=2)
    quiz.sit(3)
    canvas.release(quiz.pull_and_mark())
    quiz.lms.hide_results = "until_after_last_attempt"
    assert "Why?" not in canvas.seen_by(canvas.ada)
    quiz.assignment.allowed_attempts = 1
    assert "Why?" in canvas.seen_by(canvas.ada)
    quiz.lms.hide_results = "always"
    assert "Why?" not in canvas.seen_by(canvas.ada)
    quiz.lms.hide_results, quiz.lms.one_time_results = None, True
    assert "Why?" not in canvas.seen_by(canvas.ada)
