"""Searching a class's sentences or short answers, by meaning and by exact words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from essaygrade.analysis.api import encoded
from essaygrade.analysis.cache import AnalysisCache
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import (
    StoredAnswers,
    StoredSentences,
    sentences_of,
    short_answers_of,
)
from essaygrade.answers.models import Matching, Question
from essaygrade.answers.records import Kind
from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.quotes import Quote
from essaygrade.grading.decisions.scope import answers_in_scope, current_in_scope
from essaygrade.grading.search.terms import TermIndex, Terms
from ml.arguments.space import ARGUMENT_SPACE
from ml.encoders.spaces import LIKENESS
from ml.short_answers.twins import BLANK

# A few words score lower against a sentence than a sentence does. In each space, this finds about
# four in five of the sentences that make a key point in ArgKP's training cohorts.
_RELATED = {ARGUMENT_SPACE: 0.25} | {space: 0.3 + likeness for space, likeness in LIKENESS.items()}
_WEIGHT_OF_WORDS = 0.25

Pieces = list[tuple[str, bool]]


@dataclass(frozen=True)
class SentenceHit:
    quote: Quote
    pieces: Pieces
    is_exact: bool

    @property
    def answer_id(self) -> int:
        return self.quote.answer.pk


@dataclass(frozen=True)
class AnswerHit:
    """All the answers that have one wording."""

    answer_id: int
    pieces: Pieces
    is_exact: bool
    count: int
    marks: list[tuple[Decimal, int]]
    """Points, the highest first, and how many got them."""

    @property
    def ungraded(self) -> int:
        return self.count - sum(count for _points, count in self.marks)


class Search:
    """One search of a class.

    `rows` are the results, best first. A text with all the words is always among them. While the
    worker has yet to encode the query, they are all that there is.
    """

    def __init__(self, question: Question, analysis: Analysis, query: str) -> None:
        self._question, self._analysis = question, analysis
        self._terms = Terms(query, analysis.language)
        stored = _stored(analysis)
        current = list(current_in_scope(question).values_list("pk", flat=True))
        self._is_searched = np.isin(stored.answer_ids, current)
        shares = _index(analysis).shares(self._terms)
        self._is_exact = shares == 1

        by_meaning = question.matching != Matching.TERMS and len(stored) > 0
        vector = encoded(analysis, [query]).get(query) if by_meaning else None
        self.is_waiting = by_meaning and vector is None
        if vector is None:
            scores, is_found = shares, self._is_exact if by_meaning else shares > 0
        else:
            similarity = stored.vectors @ vector.ravel()
            weight = _WEIGHT_OF_WORDS if question.matching == Matching.BOTH else 0
            scores = similarity + weight * shares
            is_found = self._is_exact | (similarity >= _RELATED[analysis.space])

        rows = np.flatnonzero(is_found & self._is_searched)
        if isinstance(stored, StoredAnswers):
            rows = rows[stored.kinds[rows] != BLANK]
            rows = rows[np.unique(stored.twins[rows], return_index=True)[1]]
        self.rows: list[int] = rows[np.argsort(-scores[rows], kind="stable")].tolist()
        self.exact_rows = [row for row in self.rows if self._is_exact[row]]

    def sentences(self, rows: Sequence[int]) -> list[SentenceHit]:
        passages = [Passage.at(sentences_of(self._analysis), row) for row in rows]
        answers = answers_in_scope(self._question).select_related("student")
        loaded = answers.in_bulk({passage.answer_id for passage in passages})
        quotes = [Quote(loaded[passage.answer_id], passage) for passage in passages]
        return [
            SentenceHit(quote, self._terms.marked(quote.text), self._is_exact[row])
            for row, quote in zip(rows, quotes, strict=True)
        ]

    def answers(self, rows: Sequence[int]) -> list[AnswerHit]:
        stored = short_answers_of(self._analysis)
        marks = marks_in_scope(self._question).order_by()
        points = dict(marks.values_list("answer", "points"))
        hits = []
        for row in rows:
            alike = stored.answer_ids[self._is_searched & (stored.twins == stored.twins[row])]
            given = Counter(one for pk in alike.tolist() if (one := points.get(pk)) is not None)
            hits.append(
                AnswerHit(
                    int(stored.answer_ids[row]),
                    self._terms.marked(stored.texts[row]),
                    self._is_exact[row],
                    len(alike),
                    sorted(given.items(), reverse=True),
                )
            )
        return hits


def _stored(analysis: Analysis) -> StoredSentences | StoredAnswers:
    return sentences_of(analysis) if analysis.kind == Kind.ESSAY else short_answers_of(analysis)


@AnalysisCache
def _index(analysis: Analysis) -> TermIndex:
    stored = _stored(analysis)
    if isinstance(stored, StoredAnswers):
        return TermIndex(stored.texts, analysis.language)
    return TermIndex(map(stored.text, range(len(stored))), analysis.language)
