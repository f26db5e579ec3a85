"""A short-answer question as the grader sees it: groups, each with marks and predictions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice, zip_longest

import numpy as np
from django.core.paginator import Page, Paginator

from essaygrade.grading.learning.predictions import Prediction
from essaygrade.grading.short_answers.group_membership import GroupMembership, group_membership_of
from essaygrade.grading.short_answers.lines import (
    AnswerLine,
    Chip,
    MarkedClass,
    MarkValue,
    chip_of,
    comma_ids,
    rows_by_number,
)

_LINES_SHOWN = 8
_WORDINGS_SHOWN = 20
_STUDENTS_SHOWN = 25
_ROWS_PER_PAGE = 60
# A head over two answers would cost a row to save one key.
_SMALLEST_SUBGROUP = 3


class Markable:
    """Lines that can be marked as one, of which the grader may be shown only some."""

    number: int
    lines: list[AnswerLine]
    shown: list[AnswerLine]

    @property
    def size(self) -> int:
        return sum(line.size for line in self.lines)

    @property
    def hidden(self) -> int:
        return self.size - sum(line.size for line in self.shown)

    @property
    def reached_unseen(self) -> int:
        """How many answers that are not shown would take a mark for the whole."""
        hidden = set(self.lines) - set(self.shown)
        return sum(line.size for line in hidden if not (line.mark and line.mark.is_individual))

    @property
    def has_twins(self) -> bool:
        return self.size > len(self.lines)

    @property
    def answer_ids(self) -> str:
        return _ids(self.lines)

    @property
    def shown_ids(self) -> str:
        return _ids(self.shown)

    @cached_property
    def unmarked(self) -> int:
        return sum(line.size for line in self.lines if not line.mark)

    @cached_property
    def own_marks(self) -> int:
        """How many answers a mark for the whole would pass over."""
        return sum(line.size for line in self.lines if line.mark and line.mark.is_individual)

    @cached_property
    def mark(self) -> MarkValue | None:
        """The mark that all its answers have, but for those with one of their own."""
        marks = {line.mark for line in self.lines if not (line.mark and line.mark.is_individual)}
        return marks.pop() if len(marks) == 1 else None

    @property
    def prediction(self) -> Prediction | None:
        """The unmarked answers' likeliest mark, and the share likely to deserve it."""
        each = [
            (one, line.size) for line in self.lines if not line.mark and (one := line.prediction)
        ]
        if not each:
            return None
        chances: defaultdict[Decimal, float] = defaultdict(float)
        for one, size in each:
            chances[one.points] += one.chance * size / self.unmarked
        points = max(chances, key=chances.__getitem__)
        credit = sum(one.credit * size for one, size in each) / self.unmarked
        is_mixed = len({one.points for one, _ in each if one.verdict != "unsure"}) > 1
        return Prediction(points, each[0][0].most, chances[points], credit, is_mixed=is_mixed)

    @property
    def chip(self) -> Chip:
        return chip_of(self.prediction)


@dataclass(eq=False)
class Subgroup(Markable):
    number: int
    lines: list[AnswerLine]
    shown: list[AnswerLine]
    has_head: bool
    """Whether marking it is neither marking the group nor marking one line."""


class Group(Markable):
    """A group of like answers.

    Its lines are worked out when they are first asked for, so `show_more` or `show_each` before.
    """

    wordings: range | None = None
    """If more than the first few different answers are shown, their places."""
    students: range | None = None
    """If identical answers have a line each, the places of those that are shown."""

    def __init__(
        self, number: int, rows: list[int], marked: MarkedClass, membership: GroupMembership
    ) -> None:
        self.number, self.rows, self._marked, self._membership = number, rows, marked, membership

    @property
    def size(self) -> int:
        return len(self.rows)

    @cached_property
    def unmarked(self) -> int:
        return sum(row not in self._marked.marks for row in self.rows)

    def show_more(self, place: int) -> None:
        """Show the page of different answers that holds this place."""
        self.wordings = _page_of(place, self.wording_count, _WORDINGS_SHOWN)

    def show_each(self, place: int) -> None:
        """Give each student a line, and show the page of them that holds this place."""
        self.students = _page_of(place, self.size, _STUDENTS_SHOWN)

    @cached_property
    def wording_count(self) -> int:
        return len(
            {(self._membership.subgroups[row], self._marked.twins[row]) for row in self.rows}
        )

    @property
    def moved_ids(self) -> set[int]:
        return {self._marked.ids[row] for row in self._membership.moved.intersection(self.rows)}

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        """Its subgroups, largest first.

        They take turns at the lines shown, so those span the whole group.
        """
        parts = sorted(
            rows_by_number(self.rows, self._membership.subgroups).items(), key=lambda p: -len(p[1])
        )
        texts = [self._marked.identical(rows) for _, rows in parts]
        chosen, subgroups = self._chosen(texts), []
        for (number, rows), sets in zip(parts, texts, strict=True):
            has_head = len(parts) > 1 and len(sets) > 1 and len(rows) >= _SMALLEST_SUBGROUP
            subgroup = Subgroup(number, [], [], has_head)
            for twins in sets:
                apart = [row for row in twins if row in chosen] if self.students else []
                lines = [AnswerLine(self._marked, [row]) for row in apart]
                lines += self._marked.lines([row for row in twins if row not in apart])
                subgroup.lines += lines
                subgroup.shown += [line for line in lines if line.rows[0] in chosen]
            subgroups.append(subgroup)
        return subgroups

    @cached_property
    def lines(self) -> list[AnswerLine]:  # type: ignore[override]
        return [line for subgroup in self.subgroups for line in subgroup.lines]

    @cached_property
    def shown(self) -> list[AnswerLine]:  # type: ignore[override]
        return [line for subgroup in self.subgroups for line in subgroup.shown]

    def _chosen(self, texts: list[list[list[int]]]) -> set[int]:
        """The rows to show, given each subgroup's sets of twins."""
        if self.students:
            rows = [row for sets in texts for twins in sets for row in twins]
            return set(rows[self.students.start : self.students.stop])
        in_turn = (twins for turn in zip_longest(*texts) for twins in turn if twins)
        places = self.wordings or range(_LINES_SHOWN)
        return {row for twins in islice(in_turn, places.start, places.stop) for row in twins}


class GroupPages(Paginator):  # type: ignore[type-arg]
    """Pages of about equal length, since it is the rows that take time to render and to read."""

    def __init__(self, groups: list[Group]) -> None:
        super().__init__(groups, _ROWS_PER_PAGE)
        self._pages: list[list[Group]] = [[]]
        rows = 0
        for group in groups:
            if rows >= _ROWS_PER_PAGE:
                self._pages.append([])
                rows = 0
            self._pages[-1].append(group)
            rows += min(group.size, _LINES_SHOWN) + 1

    @cached_property
    def num_pages(self) -> int:
        return len(self._pages)

    def page(self, number: int | str) -> "Page[Group]":
        number = self.validate_number(number)
        return Page(self._pages[number - 1], number, self)


def groups_in(marked: MarkedClass, ungraded_at: int | None = None) -> list[Group]:
    """The class's groups, largest first.

    With `ungraded_at`, a revision, answers marked by then are left out. Those marked since stay, so
    that nothing moves under the grader's hands.
    """
    membership, rows = group_membership_of(marked), marked.rows
    if ungraded_at is not None:
        rows = [row for row in rows if marked.decided_in.get(row, ungraded_at + 1) > ungraded_at]
    members = rows_by_number(rows, membership.groups)
    groups = [Group(number, rows, marked, membership) for number, rows in members.items()]
    return sorted(groups, key=lambda group: -group.size)


def destinations(marked: MarkedClass, row: int, words: str) -> list[tuple[Group, AnswerLine]]:
    """The other groups that an answer could join, each by its answer most like it, nearest first.

    Only answers that contain `words` are considered.
    """
    stored, wanted = marked.stored, words.casefold()
    group_of = {member: group for group in groups_in(marked) for member in group.rows}
    nearest: dict[Group, int] = {}
    for other in np.argsort(-(stored.vectors @ stored.vectors[row]), kind="stable").tolist():
        if other in group_of and wanted in stored.texts[other].casefold():
            nearest.setdefault(group_of[other], other)
    return [
        (group, AnswerLine(marked, [other]))
        for group, other in nearest.items()
        if group is not group_of.get(row)
    ]


def _page_of(place: int, count: int, length: int) -> range:
    start = min(place, count - 1) // length * length
    return range(start, min(start + length, count))


def _ids(lines: Iterable[AnswerLine]) -> str:
    return comma_ids(pk for line in lines for pk in line.ids)
