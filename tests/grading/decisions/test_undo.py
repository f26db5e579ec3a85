from decimal import Decimal

import pytest

from essaygrade.grading.decisions.comments import add_comment, change_comment, standing_comments
from essaygrade.grading.decisions.marks import accept_predictions, mark_answers, marks_by_answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.rubric import outline
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.arguments import (
    add_examples,
    create_argument,
    decide,
    delete_argument,
    update_argument,
)
from essaygrade.grading.essays.marks import accept_suggestions, mark_essay
from essaygrade.grading.essays.merge_split import merge_arguments
from essaygrade.grading.short_answers.moves import place_answers
from essaygrade.grading.short_answers.rubric_items import create_item, delete_item
from tests.support.clients.pages import client_for, question_url, text_of
from tests.support.clients.tabs import Tab
from tests.support.samples.questions import add_grader, add_question, placements_of

ZERO, ONE, TWO = map(Decimal, range(3))


@pytest.fixture
def bo(course):
    return add_grader(course, "bo")


@pytest.fixture
def short(course):
    return add_question(course, "short")


@pytest.fixture
def long(course):
    return add_question(course)


def test_the_undo_button_takes_back_ones_own_actions_in_turn(teacher, instructor, bo, short):
    ada, ben, *_ = short.answers.values_list("pk", flat=True)

    def press(tab, **values):
        button = tab.page.select_one("#undo")
        return tab.post(question_url("undo", short), last=button["value"], **values)

    def points():
        return {pk: mark.points for pk, mark in marks_by_answer(short).items()}

    mark_answers(instructor, short, [ada, ben], ONE)
    stale = Tab(teacher, "question", short)
    mark_answers(instructor, short, [ada], TWO)
    mark_answers(bo, short, [ben], ZERO)
    assert "You have done more since" in press(stale).text

    tab = Tab(teacher, "question", short)
    assert press(tab, serving="true")["HX-Redirect"].endswith(f"answer={ada}")
    assert press(tab).status_code == 422 and points() == {ada: 1, ben: 0}
    tab = Tab(teacher, "question", short)
    assert "Undone: Mark an answer." in text_of(tab.page) and "left as" not in text_of(tab.page)
    assert press(tab)["HX-Refresh"] and points() == {ben: 0}
    tab = Tab(teacher, "question", short)
    assert "left as it is" in text_of(tab.page) and tab.page.select_one("#undo[disabled]")
    assert "nothing to undo" in press(tab).text
    assert Tab(client_for(bo), "question", short).page.select_one("#undo:not([disabled])")


@pytest.mark.parametrize("first", [None, ZERO])
def test_a_colleagues_undo_does_not_bring_back_an_undone_mark(instructor, bo, short, first):
    ada = short.answers.first().pk
    mark_answers(bo, short, [ada], first)
    mark_answers(instructor, short, [ada], ONE)
    mark_answers(bo, short, [ada], TWO)
    undo(instructor, short)
    assert marks_by_answer(short)[ada].points == TWO
    undo(bo, short)
    assert getattr(marks_by_answer(short).get(ada), "points", None) == first


def test_a_colleagues_undo_does_not_bring_back_an_undone_confirmation(instructor, bo, long):
    air = create_argument(instructor, long, "Air", ONE)
    passage = Passage(long.answers.first().pk, 0, 30)
    decide(instructor, air, [passage], True)
    decide(bo, air, [passage], False)
    undo(instructor, long)
    undo(bo, long)
    assert not standing_evidence().exists()


def test_a_deleted_comment_comes_back_beside_others_on_its_passage(instructor, bo, long):
    passage = Passage(long.answers.first().pk, 0, 30)

    def texts():
        return [one.text for one in standing_comments()]

    for text in ("First", "Second"):
        add_comment(instructor, long, passage, text)
    change_comment(instructor, long, standing_comments().first().pk, "")
    add_comment(bo, long, passage, "Third")
    assert undo(instructor, long)[1] == 0 and texts() == ["First", "Second", "Third"]

    change_comment(instructor, long, standing_comments().first().pk, "Mine")
    change_comment(bo, long, standing_comments().last().pk, "")
    assert undo(instructor, long)[1] == 1 and texts() == ["Second", "Third"]


def test_an_answer_that_a_colleague_moved_back_stays_there(instructor, bo, short):
    ada, ben, cy, *_ = short.answers.values_list("pk", flat=True)
    for grader, beside in ((instructor, ben), (instructor, cy), (bo, None)):
        place_answers(grader, short, [ada], beside)
    assert undo(instructor, short)[1] == 1 and placements_of(short) == {}


def test_an_argument_that_a_colleague_has_worked_on_stays(instructor, bo, long):
    edited, seeded, _unused = (create_argument(instructor, long, name, ONE) for name in "ABC")
    update_argument(bo, edited, "A", TWO)
    add_examples(bo, seeded, [Passage(long.answers.first().pk, 0, 30)])
    assert [undo(instructor, long)[1] for _ in range(3)] == [0, 1, 1]
    assert outline(long) == [edited, seeded]


def test_undo_gives_no_points_to_an_argument_since_made_neutral(instructor, bo, long):
    argument = create_argument(instructor, long, "A", TWO)
    update_argument(instructor, argument, "A", ZERO, stance="wanted")
    update_argument(bo, argument, "A", ZERO, stance="neutral")
    undo(instructor, long)
    assert [(one.stance, one.points) for one in outline(long)] == [("neutral", 0)]


def test_a_deleted_argument_comes_back_even_if_its_parent_has_gone(instructor, bo, long):
    parent = create_argument(instructor, long, "Parent", ZERO)
    child = create_argument(instructor, long, "Child", ONE, parent_id=parent.pk)
    delete_argument(instructor, child)
    delete_argument(bo, parent)
    assert undo(instructor, long)[1] == 1
    assert [(one, one.parent) for one in outline(long)] == [(child, None)]


def test_reading_an_essay_keeps_passages_that_a_merge_left_overlapping(instructor, long):
    ada = long.answers.first().pk
    kept, merged = (create_argument(instructor, long, name, ONE) for name in "AB")
    decide(instructor, kept, [Passage(ada, 0, 30)], True)
    accept_suggestions(instructor, long, {merged: [Passage(ada, 20, 40)]})
    merge_arguments(instructor, merged, kept)
    mark_essay(instructor, long, ada, None)
    assert list(standing_evidence().values_list("start", "is_accepted")) == [
        (0, False),
        (20, False),
    ]


def test_feedback_outlasts_its_marks_only_item_and_a_prediction(instructor, short):
    ada, item = short.answers.first().pk, create_item(instructor, short, "Axis", ONE)
    mark_answers(instructor, short, [ada], None, "See me.", items=[item.pk])
    delete_item(instructor, item)
    accept_predictions(instructor, short, {ada: TWO})
    assert marks_by_answer(short)[ada].feedback == "See me."
    undo(instructor, short)
    undo(instructor, short)
    assert marks_by_answer(short)[ada].points == 1


def test_a_name_that_was_taken_since_does_not_block_earlier_undoing(instructor, bo, long):
    create_argument(instructor, long, "Air", ONE)
    delete_argument(instructor, create_argument(instructor, long, "Noise", ONE))
    theirs = create_argument(bo, long, "noise", TWO)
    for _ in range(3):
        undo(instructor, long)
    assert outline(long) == [theirs]
