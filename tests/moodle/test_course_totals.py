"""A quiz counts once in a real Moodle's course total, and with its own weight."""

import pytest

from tests.moodle.moodle import needs_moodle
from tests.moodle.samples import COLUMN, choice, essay

pytestmark = needs_moodle

NATURAL, WEIGHTED_MEAN, SIMPLE_WEIGHTED_MEAN = 13, 10, 11


def graded_course(school):
    """Of the quiz's 15, Ada has all, and José, who left its essay blank, 5. Both have 10 of 20."""
    questions = {"why": essay("Why?", 10), "pick": choice("Made of?", 5, "Lipids", "DNA")}
    quiz = school.add_quiz(questions, settings={"grade": 15})
    school.attempt(quiz, school.ada, {"why": "Good", "pick": "Lipids"})
    school.attempt(quiz, school.jose, {"pick": "Lipids"})
    cmid = school.add_assignment(school.ada, school.jose).cmid
    for student in (school.ada, school.jose):
        school.lms.do("grade_by_hand", cmid=cmid, teacher=school.tess, student=student, grade=10)
    assessment = school.pull("Quiz")
    school.mark_texts(assessment, {"Good": 10, "": 0})
    return assessment


def weigh_categories(school, within):
    categories = {"Quizzes": (40, "Quiz"), "Essays": (60, "Essay")}
    school.do("weighted_categories", categories=categories, within=within)


def totals(school):
    return [school.total(one) for one in (school.ada, school.jose)]


def release_and_check(school, page, expected):
    assert page.steps == []
    assert set(page.send(arranged=False).states.values()) == {"Released"}
    assert totals(school) == expected
    assert "15 / 15" in school.seen_by(school.ada)
    assert "5 / 15" in school.seen_by(school.jose).replace("15 / 15", "")


@pytest.mark.parametrize(
    "within", [NATURAL, WEIGHTED_MEAN, SIMPLE_WEIGHTED_MEAN], ids=["natural", "weighted", "simple"]
)
def test_the_steps_shown_give_a_column_the_quizs_weight(without_plugin, within):
    school = without_plugin
    assessment = graded_course(school)
    weigh_categories(school, within)
    page = school.preview(assessment).make_column()
    move, _weigh, zero = page.steps
    assert f"move “{COLUMN}” into the category “Quizzes”" in move
    assert "“Not counted”" in zero and "move “Quiz” into it" in zero
    assert move.endswith("Not done yet") and zero.endswith("Not done yet")
    page.confirm_steps().send(arranged=False)
    assert school.grades(school.ada)[COLUMN] == "-", "Saying that they are done is not enough"

    school.do("move_item", item=COLUMN, category="Quizzes")
    if within == WEIGHTED_MEAN:
        school.do("weigh", item=COLUMN, weight=1)
    school.do("set_aside", item="Quiz")
    release_and_check(school, school.preview(assessment).confirm_steps(), ["70.00", "43.33"])


def test_a_grade_given_only_in_the_replaced_assignment_is_named_and_inflates_no_total(with_plugin):
    school = with_plugin
    quiz = school.add_quiz({"pick": choice("Made of?", 5, "Lipids", "DNA")})
    school.attempt(quiz, school.jose, {"pick": "DNA"})
    cmid = school.add_assignment(school.ada).cmid
    weigh_categories(school, NATURAL)
    assessment = school.pull("Essay")
    school.mark(assessment, school.ada, 10)
    school.lms.do("submit", cmid=cmid, user=school.jose, text="After the pull")
    school.lms.do("rubric", cmid=cmid, teacher=school.tess, student=school.jose)
    page = school.preview(assessment).make_column()
    assert f"which does not count: {school.jose.name}." in page.text
    school.do("move_item", item="Essay (essaygrade)", category="Essays")
    school.do("set_aside", item="Essay")
    page = school.preview(assessment).confirm_steps().send(arranged=False)
    assert page.state(school.ada) == "Released"
    assert totals(school) == ["50.00", "0.00"]


def test_blank_essays_do_not_count_twice_once_the_steps_are_done(without_plugin):
    school = without_plugin
    assessment = graded_course(school)
    page = school.preview(assessment).make_column()
    assert page.steps[0].endswith("Done") and page.steps[-1].endswith("Not done yet")
    page.send(arranged=False)
    assert totals(school) == ["10.00", "15.00"], "Nothing is released before the steps"
    school.do("set_aside", item="Quiz")
    release_and_check(school, school.preview(assessment).confirm_steps(), ["25.00", "15.00"])


def test_the_plugin_needs_no_steps_in_either_gradebook(with_plugin):
    school = with_plugin
    release_and_check(school, school.preview(graded_course(school)), ["25.00", "15.00"])
    assert COLUMN not in school.grades(school.ada)
    weigh_categories(school, NATURAL)
    assert totals(school) == ["70.00", "43.33"]
