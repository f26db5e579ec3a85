"""Two graders, or two tabs, on one question."""

from contextlib import nullcontext
from decimal import Decimal
from itertools import count

import pytest

from essaygrade.grading.decisions.actions import decision_revision
from essaygrade.grading.decisions.conflicts import Conflict, Seen, unless_changed
from essaygrade.grading.decisions.marks import mark_answers, mark_group, marks_by_answer
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays.arguments import (
    create_argument,
    decide,
    delete_argument,
    update_argument,
)
from essaygrade.grading.essays.marks import mark_essay
from essaygrade.grading.short_answers.moves import place_answers
from essaygrade.grading.short_answers.rubric_items import create_item, update_item
from tests.support.ledger import Ledger
from tests.support.samples.questions import add_grader, add_question, placements_of

ONE, TWO = Decimal(1), Decimal(2)
_pages = count()


class Page:
    """Opened now, and never reloaded."""

    def __init__(self, grader, question):
        self.grader, self.question = grader, question
        self.revision, self.name = decision_revision(question.pk), f"page{next(_pages)}"

    def does(self, write, *given, overrules=False, conflict=None, **more):
        before = Ledger.read(self.question), decision_revision(self.question.pk)
        outcome = pytest.raises(Conflict, match=conflict) if conflict else nullcontext()
        seen = Seen(self.told_at if overrules else self.revision, self.name)
        with outcome as raised, unless_changed(self.question, seen):
            write(self.grader, *given, **more)
        if conflict:
            self.told_at = int(raised.value.headers["Revision"])
            assert (Ledger.read(self.question), decision_revision(self.question.pk)) == before


@pytest.fixture
def bo(course):
    return add_grader(course, "bo")


@pytest.fixture
def short(course):
    return add_question(course, "short")


@pytest.fixture
def long(course):
    return add_question(course)


def ids(question):
    return list(question.answers.values_list("pk", flat=True))


def test_an_unseen_mark_is_a_conflict_until_it_is_overruled(instructor, bo, short):
    ada, ben, *_ = ids(short)
    mine, other_tab = Page(instructor, short), Page(instructor, short)
    Page(bo, short).does(mark_answers, short, [ada], TWO)
    mine.does(mark_answers, short, [ben, ada], ONE, conflict="bo gave an answer here 2 / 5 just")
    mine.does(mark_answers, short, [ada], None, conflict="bo gave")
    mine.does(mark_group, short, [ada, ben], [], ONE)
    assert [mark.points for mark in marks_by_answer(short).values()] == [2, 1]

    mine.does(mark_answers, short, [ada], ONE, overrules=True)
    mine.does(mark_answers, short, [ada], Decimal(3))
    other_tab.does(mark_answers, short, [ada], ONE, conflict="instructor gave an answer here 3 /")
    Page(bo, short).does(mark_answers, short, [ada], None)
    mine.does(mark_answers, short, [ada], ONE, conflict="bo changed this")
    assert [mark.points for mark in short.answers.get(pk=ada).marks.all()] == [2, 1, 3, None]


def test_overruling_does_not_overwrite_a_still_newer_mark(instructor, bo, short):
    ada, mine = ids(short)[0], Page(instructor, short)
    Page(bo, short).does(mark_answers, short, [ada], TWO)
    mine.does(mark_answers, short, [ada], ONE, conflict="here 2 / 5")
    Page(bo, short).does(mark_answers, short, [ada], Decimal(4))
    mine.does(mark_answers, short, [ada], ONE, overrules=True, conflict="here 4 / 5")
    mine.does(mark_answers, short, [ada], ONE, overrules=True)
    assert marks_by_answer(short)[ada].points == 1


def test_agreeing_is_no_conflict_and_outlasts_the_colleagues_undo(instructor, bo, short, long):
    ada, passages = ids(short)[0], [Passage(ids(long)[0], 0, 30)]
    argument = create_argument(instructor, long, "Air", ONE)
    for question, *write in (
        (short, mark_answers, short, [ada], Decimal("1.50")),
        (short, place_answers, short, [ada], ada),
        (long, decide, argument, passages, True),
    ):
        mine, before = Page(instructor, question), Ledger.read(question)
        Page(bo, question).does(*write)
        agreed = Ledger.read(question)
        mine.does(*write)
        undo(bo, question)
        assert Ledger.read(question) == agreed != before


def test_an_undo_conflicts_only_if_the_page_showed_what_it_took_back(instructor, bo, short):
    ada, ben, *_ = ids(short)
    earlier = Page(instructor, short)
    Page(bo, short).does(mark_answers, short, [ada, ben], TWO)
    later = Page(instructor, short)
    undo(bo, short)
    earlier.does(mark_answers, short, [ada], ONE)
    later.does(mark_answers, short, [ben], ONE, conflict="bo changed this")


def test_a_rubric_edit_conflicts_with_an_edit_but_not_with_the_marks_it_sums(instructor, bo, short):
    ada, ben, *_ = ids(short)
    item = create_item(instructor, short, "Axis", ONE)
    mark_answers(instructor, short, [ada, ben], None, items=[item.pk])
    mine, theirs = Page(instructor, short), Page(bo, short)
    mine.does(mark_answers, short, [ben], None, "Good.", items=[item.pk])
    theirs.does(update_item, item, "Axis", TWO, "")
    mine.does(mark_answers, short, [ada], Decimal(4))
    mine.does(mark_answers, short, [ben], None, "Fine.", items=[item.pk])
    mine.does(update_item, item, "Tilt", ONE, "", conflict="bo changed this")
    mine.does(update_item, item, "Tilt", TWO, "")
    mine.does(update_item, item, "Tilt", ONE, "", overrules=True)
    mine.does(update_item, item, "Tilt", Decimal(3), "")
    assert [mark.points for mark in marks_by_answer(short).values()] == [4, 3]


def test_passages_conflict_where_they_overlap_within_one_argument(instructor, bo, long):
    ada = ids(long)[0]
    air, shops = (create_argument(instructor, long, name, ONE) for name in ("Air", "Shops"))
    mark_essay(instructor, long, ada, None, may_earn_nothing=True)
    mine, theirs = Page(instructor, long), Page(bo, long)
    theirs.does(decide, air, [Passage(ada, 0, 30)], True)
    theirs.does(decide, shops, [Passage(ada, 60, 70)], False)
    mine.does(decide, air, [Passage(ada, 29, 40)], False, conflict="bo confirmed a passage")
    mine.does(decide, air, [Passage(ada, 0, 30)], None, conflict="bo confirmed a passage")
    mine.does(decide, shops, [Passage(ada, 60, 70)], True, conflict="bo rejected a passage")
    mine.does(decide, air, [Passage(ada, 30, 40)], False)
    mine.does(decide, shops, [Passage(ada, 0, 30)], True)
    mine.does(mark_essay, long, ada, None, "Good.")
    assert marks_by_answer(long)[ada].points == 2

    theirs.does(update_argument, air, "Fumes", ONE)
    mine.does(delete_argument, air, conflict="bo changed this")


def test_a_move_conflicts_with_another_move_of_that_answer(instructor, bo, short):
    ada, ben, cy, *_ = ids(short)
    mine = Page(instructor, short)
    Page(bo, short).does(place_answers, short, [ada], ben)
    for beside in (cy, None):
        mine.does(place_answers, short, [ada], beside, conflict="bo changed this")
    mine.does(place_answers, short, [ben], cy)
    mine.does(mark_answers, short, [ada], ONE)
    assert placements_of(short) == {ada: ben, ben: cy}
