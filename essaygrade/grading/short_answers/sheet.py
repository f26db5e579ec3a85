"""The sheet on which short answers are looked over: by mark, and the most doubtful first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

import numpy as np

from essaygrade.courses.models import User
from essaygrade.grading.decisions.totals import ZERO, item_points
from essaygrade.grading.models import How, RubricItem
from essaygrade.grading.short_answers.lines import AnswerLine, MarkedClass, comma_ids
from essaygrade.grading.web.undone_sheets import undone_corrections

KEYS = "1234567890qwetisdgzv"
"""A key for each line of a sheet. None is a letter that marks or types on another page."""
_PART_MARKS = 4


class Choice(NamedTuple):
    """A mark that a line can be given."""

    points: Decimal
    items: tuple[RubricItem, ...] = ()

    @property
    def value(self) -> str:
        return f"{self.points:.2f}:{comma_ids(item.pk for item in self.items)}"


@dataclass(frozen=True)
class SheetLine:
    line: AnswerLine
    key: str
    offered: Choice
    choices: list[Choice]
    chosen: Choice | None
    """The one that it starts with. None is to take it out."""
    like: AnswerLine | None
    """The nearest answer that a person gave the same points."""

    @property
    def reference(self) -> str:
        """What to compare it with, for want of a marked answer."""
        question = self.line.marked_class.question
        is_full = self.offered.points == question.max_points
        return question.references[0] if is_full and question.references else ""


@dataclass(frozen=True)
class Pile:
    """A sheet's lines with one mark."""

    offered: Choice
    lines: list[SheetLine]
    total: int
    """How many lines have this mark, on this sheet and on later ones."""


def sheet_of(grader: User, marked: MarkedClass, lines: Sequence[AnswerLine]) -> list[Pile]:
    """The first sheet of these lines, from the highest mark down."""
    offered = {line: _offered(line) for line in lines}
    ordered = sorted(
        lines, key=lambda line: (-offered[line].points, offered[line].value, _chance(line))
    )
    totals, usual = Counter(offered.values()), _usual_choices(marked)
    first, shown = ordered[: len(KEYS)], []
    corrections = undone_corrections(grader, marked.question, [line.pk for line in first])
    for key, line in zip(KEYS, first, strict=False):
        choice = offered[line]
        # Every line has its buttons in the same places.
        others = [one for one in usual if one.points != choice.points]
        choices = sorted([choice, *others], key=lambda one: -one.points)
        points = corrections.get(line.pk, choice).points
        chosen = next((one for one in choices if one.points == points), None)
        shown.append(SheetLine(line, key, choice, choices, chosen, _like(line, choice.points)))
    piles = groupby(shown, key=lambda one: one.offered)
    return [Pile(choice, list(its), totals[choice]) for choice, its in piles]


def _offered(line: AnswerLine) -> Choice:
    if line.mark:
        return Choice(line.mark.points, tuple(line.items))
    assert line.prediction
    return Choice(line.prediction.points, line.marked_class.predicted.items_to_give(line.pk))


def _chance(line: AnswerLine) -> float:
    """That the offered mark is right. One that the model disagrees with comes first."""
    found = line.prediction
    if found is None:
        return 0.5
    return 1 - found.chance if line.mark and line.mark.points != found.points else found.chance


def _usual_choices(marked: MarkedClass) -> list[Choice]:
    """Full marks, none, and the commonest part marks, each as it is usually given."""
    question = marked.question
    by_points: dict[Decimal, Choice] = {}
    uses = Counter((mark.points, mark.items) for mark in marked.marks.values())
    for (points, _items), _count in uses.most_common():
        if 0 < points < question.max_points and len(by_points) < _PART_MARKS:
            # Items say why. Where they have differed, only a reading can tell which apply.
            ways = [its for given, its in uses if given == points and its]
            items = tuple(marked.items[pk] for pk in ways[0]) if len(ways) == 1 else ()
            is_their_sum = items and item_points(question, items) == points
            by_points.setdefault(points, Choice(points, items if is_their_sum else ()))
    return [Choice(question.max_points), *by_points.values(), Choice(ZERO)]


def _like(line: AnswerLine, points: Decimal) -> AnswerLine | None:
    marked = line.marked_class
    rows = [
        row
        for row, mark in marked.marks.items()
        if mark.points == points and mark.how != How.PREDICTED and row not in marked.unseen
    ]
    if not rows or not line.text:
        return None
    vectors = marked.stored.vectors
    return AnswerLine(marked, [rows[int(np.argmax(vectors[rows] @ vectors[line.rows[0]]))]])
