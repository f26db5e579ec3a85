"""A new maximum keeps each mark's share, whatever parts the mark is made of."""

from dataclasses import replace
from decimal import Decimal

import pytest

from essaygrade.grading.api import QuestionForm, change_question, marks_by_answer
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.marks import mark_essay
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
