"""A new maximum keeps each mark's share, whatever parts the mark is made of."""

from dataclasses import replace
from decimal import Decimal

import pytest

from essaygrade.grading.api import QuestionForm, change_question, marks_by_answer
from essaygrade.grading.criteria.pulled import offer_rubric, use_pulled_rubric
from essaygrade.grading.criteria.rating import rate
from essaygrade.grading.criteria.records import CriterionRecord, LevelRecord
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.grading.learning.given_marks import given_marks, scoring_of, teaching_marks
from essaygrade.grading.models import Rating
from essaygrade.grading.short_answers.rubric_items import create_item
from tests.support.samples.questions import add_question


def scale_to(grader, question, most):
    record = replace(QuestionForm.for_stored(question).record, max_points=Decimal(most))
    change_question(grader, question, record, scales=True)


@pytest.mark.parametrize(("most", "expected"), [(20, "4"), (10, "2"), (7, "1.4")])
def test_equal_marks_stay_equal_there_and_back(instructor, course, most, expected):
    question = add_question(course, "short", {"ada": "One", "ben": "Two", "cy": "Three"})
    scale_to(instructor, question, 15)
    small = [create_item(instructor, question, name, Decimal(1)).pk for name in "abc"]
    large = create_item(instructor, question, "all", Decimal(3)).pk
    ada, ben, cy = question.answers.values_list("pk", flat=True)
    mark_answers(instructor, question, [ada], None, items=small)
    mark_answers(instructor, question, [ben], None, items=[large])
    mark_answers(instructor, question, [cy], Decimal(3))

    def points():
        return {mark.points for mark in marks_by_answer(question).values()}

    scale_to(instructor, question, most)
    assert points() == {Decimal(expected)}
    scale_to(instructor, question, 15)
    assert (points(), question.rubric_items.get(name="a").points) == ({3}, 1)
    undo(instructor, question)
    assert points() == {Decimal(expected)}


def test_levels_keep_their_share_too(instructor, course):
    question = add_question(course, "essay", {"ada": "One."})
    scale_to(instructor, question, 3)
    answer = question.answers.get()
    for name in "abc":
        criterion = question.criteria.create(name=name)
        level = criterion.levels.create(name="Good", points=1)
        Rating.objects.create(
            action=question.actions.last(), answer=answer, criterion=criterion, level=level
        )
    mark_essay(instructor, question, answer.pk, None, may_earn_nothing=True)
    scale_to(instructor, question, 10)
    assert marks_by_answer(question)[answer.pk].points == 10


def test_points_typed_for_criteria_keep_their_share_when_a_remark_is_added(instructor, course):
    question = add_question(course, "essay", {"ada": "One."}, max_points=6)
    answer = question.answers.get()
    criteria = [question.criteria.create(name=name, points=2) for name in "abc"]
    for criterion in criteria:
        rate(instructor, question, answer.pk, criterion.pk, points=Decimal(1))
    mark_essay(instructor, question, answer.pk, None, may_earn_nothing=True)
    scale_to(instructor, question, 20)
    for criterion in criteria:
        rate(instructor, question, answer.pk, criterion.pk, remark="Half way.")
        assert marks_by_answer(question)[answer.pk].points == 10
    scale_to(instructor, question, 600)
    assert marks_by_answer(question)[answer.pk].points == 300


def test_a_reworded_lms_rubric_changes_no_points_that_were_typed(instructor, course):
    question = add_question(course, "essay", {"ada": "One."}, max_points=8)
    answer, style = question.answers.get(), question.criteria.create(name="Style", points=8)
    rate(instructor, question, answer.pk, style.pk, points=Decimal(4))
    mark_essay(instructor, question, answer.pk, None, may_earn_nothing=True)
    for wording in ("Clear.", "Clear and brief."):
        theirs = CriterionRecord("Style", wording, Decimal(10), key="1")
        offer_rubric(instructor, question, [theirs], Decimal(10))
        use_pulled_rubric(instructor, question)
        assert marks_by_answer(question)[answer.pk].points == 5
        scale_to(instructor, question, 30)


def test_an_lms_rubric_keeps_no_exact_points_from_the_scaling_before_it(instructor, course):
    question = add_question(course, "essay", {"ada": "One."}, max_points=3)
    answer = question.answers.get()
    for name in "abc":
        criterion = question.criteria.create(name=name)
        level = criterion.levels.create(name="Good", points=1)
        rate(instructor, question, answer.pk, criterion.pk, level_id=level.pk)
    mark_essay(instructor, question, answer.pk, None, may_earn_nothing=True)
    good = LevelRecord("Good", Decimal("3.33"), key="1")
    theirs = [CriterionRecord(name, levels=(good,), key=name) for name in "abc"]
    offer_rubric(instructor, question, theirs, Decimal(10))
    use_pulled_rubric(instructor, question)
    assert marks_by_answer(question)[answer.pk].points == Decimal("9.99")


def test_the_learner_sums_scaled_items_as_marks_do(instructor, course):
    question = add_question(course, "short", dict(zip("abc", "xyz", strict=True)), max_points=3)
    ids = [create_item(instructor, question, name, Decimal(1)).pk for name in "abc"]
    for count, answer in enumerate(question.answers.all(), 1):
        mark_answers(instructor, question, [answer.pk], None, items=ids[:count])
    scale_to(instructor, question, 10)
    items, place = list(live_items(question)), {pk: n for n, pk in enumerate(ids)}
    scoring, marks = scoring_of(question, items), given_marks(question, items, teaching_marks())
    explained = [scoring.explains(one.as_learnt(Decimal(10), place)) for one in marks.values()]
    assert scoring.spans_all and explained == [True] * 3
