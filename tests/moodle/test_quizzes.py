"""Quizzes in a real Moodle where the plugin is absent, or must give the same grade."""

import pytest

from tests.moodle.moodle import needs_moodle
from tests.moodle.samples import AVERAGE, COLUMN, HIGHEST, NOTHING, WHY, choice, essay
from tests.support.clients.pages import form_values, html, question_url

pytestmark = needs_moodle


@pytest.mark.parametrize(
    ("method", "total"), [(HIGHEST, 15), (AVERAGE, 10)], ids=["highest", "average"]
)
def test_a_student_is_held_until_each_attempt_that_can_count_is_graded(school, method, total):
    questions = {"why": essay("Why?", 10), "pick": choice("Made of?", 5, "Lipids", "DNA")}
    quiz = school.add_quiz(questions, settings={"grade": 15, "grademethod": method})
    for student, text in ((school.ada, "Good"), (school.ada, "idk"), (school.jose, "idk")):
        school.attempt(quiz, student, {"why": text, "pick": "Lipids"})
    assessment = school.pull("Quiz")
    school.mark_texts(assessment, {"idk": 0})
    page = school.release_quiz(assessment)
    assert "Held back" in page.row(school.ada) and "in attempt 1" in page.row(school.ada)
    assert (school.total(school.ada), school.total(school.jose)) == ("-", "5.00")
    assert NOTHING in school.seen_by(school.ada)

    school.mark_texts(assessment, {"Good": 10})
    assert f"{total} / 15 Released" in school.release_quiz(assessment).row(school.ada)
    assert school.total(school.ada) == f"{total}.00"
    assert f"{total} / 15" in school.seen_by(school.ada)


def test_a_mark_given_in_the_quiz_after_a_release_needs_a_decision(without_plugin, moodle):
    school = without_plugin
    quiz = school.add_quiz({"why": WHY})
    ada, jose = (school.attempt(quiz, one, {"why": "Salt"}) for one in (school.ada, school.jose))
    assessment = school.pull("Quiz")
    school.mark_texts(assessment, {"Salt": 4})
    school.release_quiz(assessment)
    for attempt, mark in ((ada, 2), (jose, 4)):
        moodle.do("mark_by_hand", attempt=attempt, slot=1, teacher=school.theo, mark=mark)
    page = school.preview(assessment)
    assert "Needs your decision" in page.row(school.ada)
    assert "2 points, and essaygrade 4" in page.row(school.ada)
    assert page.state(school.jose) == "Already released"

    school.mark(assessment, school.ada, 2)
    assert school.release_quiz(assessment).state(school.ada) == "Released"
    assert school.grades(school.ada) == {"Quiz": "4.00", COLUMN: "4.00", "Course total": "4.00"}
    assert "4 / 10" in school.seen_by(school.ada)


def test_a_question_that_a_correction_split_is_merged_and_stays_one(without_plugin, moodle):
    school = without_plugin
    quiz = school.add_quiz({"why": essay("Why does a cel shrink?", 5)})
    school.attempt(quiz, school.ada, {"why": "Salt"})
    moodle.do("reword", id=quiz.questions["why"], text="Why does a cell shrink?")
    school.attempt(quiz, school.jose, {"why": "Sugar"})
    assessment = school.pull("Quiz")
    school.mark_texts(assessment, {"Salt": 4, "Sugar": 2})
    typo, mended = (assessment.questions.get(text__contains=word) for word in ("cel ", "cell"))
    url = question_url("merge-question", mended)
    plan = html(school.teacher.get(url, {"other": typo.pk})).select_one("main form[method=post]")
    assert school.teacher.post(url, form_values(plan)).status_code == 302

    school.attempt(quiz, school.mei, {"why": "Water"})
    assert school.pull("Quiz").questions.get().answers.count() == 3
    school.mark_texts(assessment, {"Water": 5})
    school.release_quiz(assessment)
    students = school.ada, school.jose, school.mei
    assert [school.total(one) for one in students] == ["8.00", "4.00", "10.00"]
    assert "8 / 10" in school.seen_by(school.ada)


def test_marks_that_moodle_shows_rounded_count_exactly(school):
    questions = {"why": essay("Why?", 9)} | {key: choice("So?", 0.5, "Yes", "No") for key in "ab"}
    quiz = school.add_quiz(questions, settings={"questiondecimalpoints": 0})
    school.attempt(quiz, school.ada, {"why": "Salt", "a": "Yes", "b": "Yes"})
    school.attempt(quiz, school.jose, {"a": "Yes", "b": "No"})
    assessment = school.pull("Quiz")
    school.mark_texts(assessment, {"Salt": 6, "": 0})
    school.release_quiz(assessment)
    assert (school.total(school.ada), school.total(school.jose)) == ("7.00", "0.50")
    assert "7 / 10" in school.seen_by(school.ada)


def test_an_essay_of_no_points_holds_nobody(school):
    quiz = school.add_quiz({"why": WHY, "remarks": essay("Any remarks?", 0)})
    school.attempt(quiz, school.ada, {"why": "Salt", "remarks": "Fun."})
    school.attempt(quiz, school.jose, {"why": "Salt"})
    assessment = school.pull("Quiz")
    school.mark_texts(assessment, {"Salt": 4})
    assert set(school.release_quiz(assessment).states.values()) == {"Released"}
    assert (school.total(school.ada), school.total(school.jose)) == ("8.00", "8.00")
    assert "8 / 10" in school.seen_by(school.ada)
