"""A short-answer class with its marks, and the lines in which its identical answers are shown."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from essaygrade.analysis.api import load_current_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import first_groups_of, short_answers_of
from essaygrade.answers.models import Answer, Document, Question
from essaygrade.answers.points import format_points
from essaygrade.core.wording import chance
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.decisions.rubric import listed_items
from essaygrade.grading.decisions.scope import scope_of
from essaygrade.grading.learning.predictions import Prediction, Predictions, predictions
from essaygrade.grading.models import INDIVIDUAL, Mark, RubricItem


class MarkValue(NamedTuple):
    """What a mark says, without who gave it or when. Equal for answers that were marked alike."""

    points: Decimal
    feedback: str
    items: tuple[int, ...]
    adjustment: Decimal
    how: str
    start: str
    """What was given outright, as the panel posts it: "full", points, or nothing."""

    @property
    def is_individual(self) -> bool:
        return self.how in INDIVIDUAL

    @property
    def item_ids(self) -> str:
        return comma_ids(self.items)


class MarkedClass:
    """A question's analysed answers, by their rows in `stored`. It holds no model per answer.

    `rows` are the current ones in the question's scope, and only their marks are read.
    A page that was opened before the second stage ended `keeps_first_groups`.
    """

    def __init__(
        self, question: Question, analysis: Analysis, *, keeps_first_groups: bool = False
    ) -> None:
        self.question, self._keeps_first_groups = question, keeps_first_groups
        self.analysis, self.stored = load_current_analysis(question, analysis, short_answers_of)
        self.ids: list[int] = self.stored.answer_ids.tolist()
        self.twins: list[int] = self.stored.twins.tolist()
        self.superseded: set[int] = set()
        if inventory_of(question).has_superseded:
            superseded = question.answers.filter(is_current=False).order_by()
            self.superseded = set(superseded.values_list("pk", flat=True))
        self.rows = self.rows_of(pk for pk in self.ids if pk not in self.superseded)
        self.items = {item.pk: item for item in listed_items(question)}
        self.marks: dict[int, MarkValue] = {}
        self.decided_in: dict[int, int] = {}
        self.notes: dict[int, str] = {}
        """The feedback of ungraded answers."""
        self.unseen: set[int] = set()
        """The rows that were marked without being on screen."""
        self._read_marks()

    def _read_marks(self) -> None:
        # A class has few different marks, so they are read as text and each is parsed once.
        @cache
        def parsed(is_full: bool, how: str, feedback: str, *numbers: str) -> MarkValue:
            points, items, adjustment, base = numbers
            live = tuple(item for item in json.loads(items) if item in self.items)
            start = "full" if is_full else format_points(Decimal(base)) if base else ""
            return MarkValue(Decimal(points), feedback, live, Decimal(adjustment), how, start)

        marks = Mark.objects.filter(answer__question=self.question, is_current=True).order_by()
        numbers = (Cast(name, TextField()) for name in ("points", "items", "adjustment", "base"))
        plain = ("answer", "decided_in", "was_shown", "is_full", "how", "feedback")
        current = set(self.rows)
        for pk, action, was_shown, is_full, how, feedback, points, *rest in marks.values_list(
            *plain, *numbers
        ):
            if (row := self.stored.row_of.get(pk, -1)) not in current:
                continue
            if points is not None:
                self.marks[row] = parsed(is_full, how, feedback, points, *rest)
                self.decided_in[row] = action or 0
                if not was_shown and self.stored.texts[row]:
                    self.unseen.add(row)
            elif feedback:
                self.notes[row] = feedback

    @cached_property
    def predicted(self) -> Predictions:
        return predictions(self.question, self.analysis)

    @cached_property
    def suggested(self) -> tuple[list[int], list[int]]:
        """By row, the groups and the subgroups before any move."""
        if self._keeps_first_groups and self.analysis.cross_encoder:
            first = first_groups_of(self.analysis)
            if first.keys() >= set(self.ids):
                return [first[pk][0] for pk in self.ids], [first[pk][1] for pk in self.ids]
        return self.stored.groups.tolist(), self.stored.subgroups.tolist()

    @cached_property
    def near_twins(self) -> list[int]:
        numbers: list[int] = self.stored.near_twins.tolist()
        return numbers

    @cached_property
    def inconsistent(self) -> set[int]:
        """The sets of near twins in which not all marks have the same points."""
        given = {(self.near_twins[row], mark.points) for row, mark in self.marks.items()}
        return {number for number, kinds in Counter(n for n, _p in given).items() if kinds > 1}

    def rows_of(self, answer_ids: Iterable[int]) -> list[int]:
        """The rows of those that have been analysed and are in the scope."""
        row_of, scope = self.stored.row_of, scope_of(self.question)
        return [row_of[pk] for pk in answer_ids if pk in row_of and scope.has(self.question, pk)]

    def identical(self, rows: Iterable[int]) -> list[list[int]]:
        """The rows in sets of twins, the commonest first."""
        return sorted(rows_by_number(rows, self.twins).values(), key=len, reverse=True)

    def lines(self, twins: list[int]) -> list["AnswerLine"]:
        """The lines for a set of identical answers: one for each mark that they were given."""
        alike = defaultdict(list)
        for row in twins:
            alike[self.marks.get(row), self.notes.get(row)].append(row)
        return [AnswerLine(self, rows) for rows in alike.values()]


@dataclass(eq=False)
class AnswerLine:
    """Identical answers with the same mark, shown once."""

    marked_class: MarkedClass
    rows: list[int]
    has_original = False

    @cached_property
    def pk(self) -> int:
        return self.marked_class.ids[self.rows[0]]

    @property
    def text(self) -> str:
        return self.marked_class.stored.texts[self.rows[0]]

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def ids(self) -> list[int]:
        return [self.marked_class.ids[row] for row in self.rows]

    @property
    def answer_ids(self) -> str:
        return comma_ids(self.ids)

    @cached_property
    def first(self) -> Answer:
        """Its first answer, with the author. `fetch_authors` loads it for many lines at once."""
        return Answer.objects.select_related("student").get(pk=self.pk)

    @cached_property
    def mark(self) -> MarkValue | None:
        return self.marked_class.marks.get(self.rows[0])

    @property
    def feedback(self) -> str:
        return self.mark.feedback if self.mark else self.marked_class.notes.get(self.rows[0], "")

    @property
    def items(self) -> list[RubricItem]:
        return [self.marked_class.items[pk] for pk in self.mark.items] if self.mark else []

    @cached_property
    def prediction(self) -> Prediction | None:
        return self.marked_class.predicted.get(self.pk)

    @property
    def chip(self) -> "Chip":
        return chip_of(self.prediction)

    @property
    def is_flagged(self) -> bool:
        return (
            bool(self.mark)
            and self.marked_class.near_twins[self.rows[0]] in self.marked_class.inconsistent
        )


class Chip(NamedTuple):
    verdict: str
    label: str


def chip_of(prediction: Prediction | None) -> Chip:
    """The likeliest mark in a few words, with its chance."""
    if prediction is None:
        return Chip("", "")
    verdict, points, most = prediction.verdict, prediction.points, prediction.most
    if prediction.is_mixed:
        return Chip(verdict, _("Unsure: the answers differ"))
    if verdict == "correct":
        label = _("Likely correct (%(chance)s chance)")
    elif verdict == "incorrect":
        label = _("Likely incorrect (%(chance)s chance)")
    elif verdict == "partly":
        label = _("Likely %(points)s / %(most)s (%(chance)s chance)")
    else:
        label = _("Unsure, perhaps %(points)s / %(most)s")
    facts = {"points": format_points(points), "most": format_points(most)}
    return Chip(verdict, label % (facts | {"chance": chance(prediction.chance)}))


def fetch_authors(lines: Iterable[AnswerLine]) -> None:
    """Load the lines' authors in one query. Only a line of one answer names its author."""
    by_id = {line.pk: line for line in lines if line.size == 1}
    answers = Answer.objects.filter(pk__in=by_id).select_related("student").order_by()
    has_original = Exists(Document.objects.filter(answer=OuterRef("pk")))
    for answer in answers.annotate(has_original=has_original):
        by_id[answer.pk].first, by_id[answer.pk].has_original = answer, answer.has_original


def rows_by_number(rows: Iterable[int], numbers: list[int]) -> dict[int, list[int]]:
    """The rows, collected under the number that `numbers` gives each."""
    together = defaultdict(list)
    for row in rows:
        together[numbers[row]].append(row)
    return together


def comma_ids(ids: Iterable[int]) -> str:
    return ",".join(map(str, ids))
