"""A question's marks in the form that they are learnt from."""

import json
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, Min, Q, QuerySet, TextField
from django.db.models.functions import Cast

from essaygrade.answers.models import Question
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.totals import item_points
from essaygrade.grading.models import Edit, How, Mark, RubricItem
from ml.short_answers.rubric.scoring import ItemMark, Scoring


class GivenMark(NamedTuple):
    points: Decimal
    items: tuple[int, ...]
    unseen: tuple[int, ...]
    """Items that were made after it."""

    def as_learnt(self, most: Decimal, place: Mapping[int, int]) -> ItemMark:
        """`place` has each item's place in the rubric."""
        return ItemMark(
            min(1.0, max(0.0, float(self.points / most))),
            frozenset(place[pk] for pk in self.items if pk in place),
            frozenset(place[pk] for pk in self.unseen),
        )


def teaching_marks() -> QuerySet[Mark]:
    """Those that a person gave to an answer that they were shown."""
    # A prediction that was let stand would only confirm itself.
    return standing_marks().filter(was_shown=True).exclude(how=How.PREDICTED)


def given_marks(
    question: Question, items: list[RubricItem], marks: QuerySet[Mark]
) -> dict[int, GivenMark]:
    """By answer, those of the marks that are the question's."""
    edits = Edit.objects.filter(
        action__question=question,
        model=RubricItem._meta.label,
        row_id__in=[i.pk for i in items],
    )
    made_in = dict(edits.order_by().values_list("row_id").annotate(Min("action")))
    newest = max(made_in.values(), default=0)

    # A class has few different marks, so they are read as text and each is parsed once.
    @cache
    def parsed(points: str, used: str, is_outright: bool, action: int) -> GivenMark:
        unseen = tuple(pk for pk, made in made_in.items() if made > action)
        ticked = [item for item in items if item.pk in json.loads(used)]
        # A comment on full marks does not say that the answer lacks the items that earn them.
        if is_outright and item_points(question, ticked) != Decimal(points):
            ticked = []
        return GivenMark(Decimal(points), tuple(item.pk for item in ticked), unseen)

    as_text = (Cast(name, TextField()) for name in ("points", "items"))
    outright = ExpressionWrapper(Q(is_full=True) | ~Q(base=None), BooleanField())
    marks = marks.filter(answer__question=question).order_by()
    return {
        pk: parsed(points, used, is_outright, min(action or newest, newest))
        for pk, action, is_outright, points, used in marks.values_list(
            "answer", "decided_in", outright, *as_text
        )
    }


def scoring_of(question: Question, items: list[RubricItem]) -> Scoring:
    """As `totals.item_points` sums."""
    most = float(question.max_points)
    return Scoring(
        tuple(float(item.worth) for item in items),
        most,
        start=most if question.starts_from_full else 0,
        floor=float(question.floor),
        cap=None if question.cap is None else float(question.cap),
        decimals=2,
    )
