"""An essay question's class: the decisions on it, and what is suggested beyond them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from django.db.models import Count, Q, QuerySet
from numpy.typing import NDArray

from essaygrade.analysis.api import load_current_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import sentences_of
from essaygrade.answers.models import Answer, Question
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.decisions.marks import current_marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.quotes import Match, Quote
from essaygrade.grading.decisions.ratings import Ratings
from essaygrade.grading.decisions.rubric import live_criteria, outline
from essaygrade.grading.decisions.scope import answers_in_scope, current_in_scope, in_scope
from essaygrade.grading.decisions.totals import (
    ZERO,
    standing_evidence,
    total_points,
)
from essaygrade.grading.learning.sentence_job import UnreadSentences, unread_in
from essaygrade.grading.learning.suggestions import Matches, sentence_learner_of
from essaygrade.grading.models import Argument, Criterion, Evidence, Mark, Stance
from ml.arguments.matching import SUGGESTED
from ml.encoders.base import Numbers, Scores


@dataclass(frozen=True)
class ArgumentSummary:
    """How many essays have an argument, and how many more probably make it."""

    argument: Argument
    essays: int
    suggested: int
    """Essays that do not have the argument yet, and probably make it."""
    is_sought: bool
    """Whether the worker has yet to look for its sentences."""


@dataclass(frozen=True)
class EssayRow:
    """An essay with its arguments, suggestions and mark."""

    answer: Answer
    arguments: list[Argument]
    suggested: list[Argument]
    earned: Decimal
    mark: Mark | None
    remarks: Mark | None
    """The latest mark row, which keeps a comment and an adjustment even while it is ungraded."""


class Essays:
    """An essay question's class, with its arguments and suggestions.

    Made once per request. It works on arrays, and loads only the essays that are quoted. It
    keeps to the question's scope, though the suggestions have learnt from the whole class.
    """

    def __init__(self, question: Question, analysis: Analysis) -> None:
        self.question = question
        self.analysis, self.stored = load_current_analysis(question, analysis, sentences_of)
        self.arguments = outline(question)
        self._loaded: dict[int, Answer] = {}

    @cached_property
    def author_ids(self) -> dict[int, int]:
        """By essay. A student has one for each attempt."""
        return {pk: student for pk, student, _is_readable in self._current}

    @cached_property
    def unreadable(self) -> set[int]:
        """As `marks.unreadable_ids` gives them."""
        return {pk for pk, _student, is_readable in self._current if not is_readable}

    @cached_property
    def criteria(self) -> list[Criterion]:
        return (
            list(live_criteria(self.question)) if inventory_of(self.question).has_criteria else []
        )

    @cached_property
    def answer_ids(self) -> list[int]:
        return list(self.author_ids)

    @cached_property
    def is_listed(self) -> NDArray[np.bool_]:
        """By sentence, whether its essay is in the scope and has not been superseded."""
        return np.isin(self.stored.answer_ids, self.answer_ids)

    def load(self, answer_ids: Sequence[int]) -> list[Answer]:
        missing = set(answer_ids) - self._loaded.keys()
        self._loaded |= answers_in_scope(self.question).select_related("student").in_bulk(missing)
        return [self._loaded[pk] for pk in answer_ids]

    def passage(self, row: int) -> Passage:
        return Passage.at(self.stored, row)

    def quotes(self, passages: Iterable[Passage]) -> list[Quote]:
        passages = list(passages)
        return list(map(Quote, self.load([one.answer_id for one in passages]), passages))

    def summaries(
        self, suggestions: Mapping[Argument, Sized] | None = None
    ) -> list[ArgumentSummary]:
        """With `suggestions`, only those are counted."""
        counted, unencoded = suggestions or self.suggestions, self.matched.unencoded
        return [
            ArgumentSummary(one, len(self._makers[one.pk]), len(counted[one]), one.pk in unencoded)
            for one in self.arguments
        ]

    def evidence(self, argument: Argument) -> QuerySet[Evidence]:
        """The argument's confirmations and rejections, the latest first."""
        return self._evidence().filter(argument=argument).reverse()

    def evidence_counts(self, argument: Argument) -> dict[tuple[bool | None, bool], int]:
        """How many decisions there are, by (is present, was accepted unseen)."""
        kinds = self.evidence(argument).order_by().values_list("present", "is_accepted")
        return {(present, unseen): n for present, unseen, n in kinds.annotate(Count("pk"))}

    def matches(self, rows: Iterable[Evidence]) -> list[Match]:
        arguments = {argument.pk: argument for argument in self.arguments}
        rows = [row for row in rows if row.argument_id in arguments]
        return [
            Match(arguments[row.argument_id], quote, row.present, is_accepted=row.is_accepted)
            for row, quote in zip(rows, self.quotes(map(Passage.of, rows)), strict=True)
        ]

    @cached_property
    def matched(self) -> Matches:
        return sentence_learner_of(self.analysis).matches(self.question, self.arguments)

    @cached_property
    def unread(self) -> UnreadSentences | None:
        """What the second model has yet to read. Asking sets the worker to it."""
        return unread_in(self.analysis, self.matched)

    def open_scores(self, argument: Argument) -> Scores:
        """By sentence, how likely it is to make the argument; 0 where that is settled."""
        return self._open_scores[argument.pk]

    def candidates(
        self, argument: Argument, count: int, among: Collection[int] | None = None
    ) -> list[Match]:
        """Undecided sentences, the likeliest first.

        An argument counts once, so `among` some essays there is one for each that lacks it.
        """
        scores = self.open_scores(argument)
        if among is None:
            ranked = np.argsort(-scores, kind="stable")
        else:
            ranked = self._best_rows(argument, 0)
            ranked = ranked[np.isin(self.stored.answer_ids[ranked], list(among))]
        rows = [row for row in ranked[:count] if scores[row] > 0]
        return self._open_matches(argument, rows)

    def still_suggested(
        self, argument: Argument, passages: Iterable[Passage], *, only_new: bool = False
    ) -> list[Match]:
        """The sentences that a page listed and that are still suggested, in the same order."""
        scores, done = self.open_scores(argument), self._makers[argument.pk] if only_new else ()
        rows = [
            row
            for one in passages
            if one.answer_id not in done
            for row in self.stored.rows_of(one.answer_id)
            if self.passage(row) == one and scores[row] > SUGGESTED
        ]
        return self._open_matches(argument, rows)

    def _open_matches(self, argument: Argument, rows: Sequence[int]) -> list[Match]:
        scores, quotes = self.open_scores(argument), self.quotes(map(self.passage, rows))
        return [
            Match(argument, quote, None, float(scores[row]))
            for row, quote in zip(rows, quotes, strict=True)
        ]

    @cached_property
    def suggestions(self) -> dict[Argument, dict[int, int]]:
        """By argument and essay that lacks it, the row of the sentence most likely to make it."""
        best = {}
        for argument in self.arguments:
            rows = self._best_rows(argument, SUGGESTED)
            essays = self.stored.answer_ids[rows].tolist()
            best[argument] = dict(zip(essays, rows.tolist(), strict=True))
        return best

    @cached_property
    def sure(self) -> dict[Argument, dict[int, int]]:
        """The suggestions that may score unconfirmed. A deduction always needs a person."""
        found = {}
        for one, rows in self.suggestions.items():
            match = self.matched.of[one.pk]
            # Without a claim, there was nothing to read its sentences against.
            if one.points > 0 and match.claim:
                found[one] = {essay: row for essay, row in rows.items() if match.is_sure[row]}
        return found

    def rows(self, answer_ids: Sequence[int]) -> list[EssayRow]:
        made = {pk: sorted(self.made_by(pk), key=lambda one: one.pk) for pk in answer_ids}
        marks = current_marks(answer_ids)
        rows, ratings = [], Ratings(self.question, answer_ids, self.criteria)
        for answer in self.load(answer_ids):
            mark = marks.get(answer.pk)
            adjustment = mark.adjustment if mark else ZERO
            is_blank = answer.is_readable and not answer.text
            rows.append(
                EssayRow(
                    answer,
                    made[answer.pk],
                    [one for one, essays in self.suggestions.items() if answer.pk in essays],
                    max(adjustment, ZERO)
                    if is_blank
                    else total_points(
                        self.question, made[answer.pk], adjustment, ratings.so_far(answer.pk)
                    ),
                    mark if mark and mark.points is not None else None,
                    mark,
                )
            )
        return rows

    def matches_in(self, answer: Answer) -> list[Match]:
        """The essay's decided passages, and each argument's open sentences, in the text's order."""
        self._loaded[answer.pk] = answer
        found = self.matches(self._evidence().filter(answer=answer))
        for row in self.stored.rows_of(answer.pk):
            quote = Quote(answer, self.passage(row))
            for argument in self.arguments:
                if score := float(self.open_scores(argument)[row]):
                    found.append(Match(argument, quote, None, score))
        return sorted(found, key=lambda match: match.quote.passage)

    def made_by(self, answer_id: int) -> list[Argument]:
        """The arguments that are confirmed or accepted in an essay."""
        return list(self._made[answer_id])

    def _evidence(self) -> QuerySet[Evidence]:
        return in_scope(self.question, standing_evidence())

    def _best_rows(self, argument: Argument, above: float) -> Numbers:
        """The best open sentence of each essay that lacks the argument, best first."""
        scores, essays = self.open_scores(argument), self.stored.answer_ids
        rows = np.flatnonzero(scores > above)
        rows = rows[~np.isin(essays[rows], list(self._makers[argument.pk]))]
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        return rows[np.sort(np.unique(essays[rows], return_index=True)[1])]

    @cached_property
    def _current(self) -> list[tuple[int, int, bool]]:
        return list(current_in_scope(self.question).values_list("pk", "student", "is_readable"))

    @cached_property
    def _counted(self) -> list[tuple[int, int, int, int, bool | None, bool]]:
        """The passages that are confirmed or were accepted unseen."""
        either = Q(present=True) | Q(is_accepted=True)
        rows = self._evidence().filter(either, argument__in=self.arguments).order_by()
        return list(
            rows.values_list("argument", "answer", "start", "end", "present", "is_accepted")
        )

    @cached_property
    def _makers(self) -> defaultdict[int, set[int]]:
        """By argument, the essays that are credited with it."""
        makers: defaultdict[int, set[int]] = defaultdict(set)
        for argument_id, answer_id, _start, _end, present, _is_accepted in self._counted:
            if present:
                makers[argument_id].add(answer_id)
        return makers

    @cached_property
    def _made(self) -> defaultdict[int, list[Argument]]:
        return by_essay({one: self._makers[one.pk] for one in self.arguments})

    @cached_property
    def _open_scores(self) -> dict[int, Scores]:
        # The model scores a decided sentence exactly 0 or 1, and no other.
        scores = {
            pk: np.where(self.is_listed & (match.scores < 1), match.scores, 0)
            for pk, match in self.matched.of.items()
        }
        for heading in {one.parent for one in self.arguments if one.parent}:
            if heading.stance == Stance.NEUTRAL and not heading.description:
                scores[heading.pk][:] = 0
        for pk, answer_id, start, end, _present, is_accepted in self._counted:
            if is_accepted:
                scores[pk][self.stored.rows_under(answer_id, start, end)] = 0
        return scores


def by_essay(essays_of: Mapping[Argument, Iterable[int]]) -> defaultdict[int, list[Argument]]:
    """Each essay's arguments, in the order given."""
    arguments = defaultdict(list)
    for argument, essays in essays_of.items():
        for essay in essays:
            arguments[essay].append(argument)
    return arguments
