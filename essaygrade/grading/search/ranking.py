"""Ranking a class's essays against a reference answer or one of them, and comparing two."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from essaygrade.analysis.api import encoded, reference_sentences
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import StoredSentences, sentences_of
from essaygrade.answers.models import Answer, Question
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.scope import answers_in_scope, current_in_scope
from essaygrade.grading.models import Mark
from ml.arguments.alignment import SCALES, align, overlaps
from ml.encoders import Vectors


@dataclass(frozen=True)
class NumberedSentence:
    """A sentence of either side. A reference answer's has no passage."""

    number: int
    text: str
    passage: Passage | None = None


@dataclass(frozen=True)
class Side:
    """The sentences of one text in a comparison, with their vectors."""

    sentences: list[NumberedSentence]
    vectors: Vectors


@dataclass(frozen=True)
class Counterpart:
    """An essay's sentence that is like one of the query's."""

    sentence: NumberedSentence
    similarity: float
    level: int
    """From 1 to 3."""

    @property
    def strength(self) -> str:
        return (_("Loosely related"), _("Similar"), _("Very similar"))[self.level - 1]


@dataclass(frozen=True)
class Comparison:
    answer: Answer
    mark: Mark | None
    overlap: float
    rows: list[tuple[NumberedSentence, list[Counterpart]]]
    """Each sentence that the class is ranked against, with those like it in this essay."""
    own: list[NumberedSentence]
    """This essay's sentences that match none of them."""

    @property
    def matched(self) -> int:
        return sum(bool(counterparts) for _sentence, counterparts in self.rows)

    @property
    def strongest(self) -> Counterpart | None:
        every = (one for _sentence, counterparts in self.rows for one in counterparts)
        return max(every, key=lambda one: one.similarity, default=None)


def essay_side(stored: StoredSentences, answer_id: int) -> Side:
    rows = stored.rows_of(answer_id)
    sentences = [
        NumberedSentence(number, stored.text(row), Passage.at(stored, row))
        for number, row in enumerate(rows, start=1)
    ]
    return Side(sentences, _vectors_of(stored, answer_id))


def reference_side(question: Question, analysis: Analysis, index: int) -> Side | None:
    """A reference answer's side of a comparison, or None until the worker has encoded it."""
    texts = reference_sentences(question, analysis)[index]
    vectors = encoded(analysis, texts)
    if not vectors.keys() >= set(texts):
        return None
    sentences = [NumberedSentence(number, text) for number, text in enumerate(texts, start=1)]
    return Side(sentences, np.array([vectors[text] for text in texts]))


class Ranking:
    """The current essays that have sentences, the one that covers most of the query first."""

    def __init__(
        self, question: Question, analysis: Analysis, query: Side, without: Answer | None = None
    ) -> None:
        self._question, self._stored, self._query = question, sentences_of(analysis), query
        self._space = analysis.space
        current = current_in_scope(question).values_list("pk", flat=True)
        others = [pk for pk in current if not (without and pk == without.pk)]
        ranked = [pk for pk in others if self._stored.rows_of(pk)]
        essays = [_vectors_of(self._stored, pk) for pk in ranked]
        scores = overlaps(query.vectors, essays, self._space)
        self._overlap = dict(zip(ranked, scores.tolist(), strict=True))
        self.answer_ids = sorted(ranked, key=lambda pk: -self._overlap[pk])
        self.left_out = len(others) - len(ranked)

    def compare(self, answer_ids: Sequence[int]) -> list[Comparison]:
        answers = answers_in_scope(self._question).select_related("student").in_bulk(answer_ids)
        marks = {mark.answer_id: mark for mark in standing_marks().filter(answer__in=answer_ids)}
        return [self._comparison(answers[pk], marks.get(pk)) for pk in answer_ids]

    def _comparison(self, answer: Answer, mark: Mark | None) -> Comparison:
        essay = essay_side(self._stored, answer.pk)
        pairs = align(self._query.vectors, essay.vectors, self._space)
        scale, counterparts = SCALES[self._space], defaultdict(list)
        for left, right, similarity in pairs:
            level = 1 + (similarity >= scale.similar) + (similarity >= scale.close)
            counterparts[left].append(Counterpart(essay.sentences[right], similarity, level))
        paired = {pair.essay for pair in pairs}
        return Comparison(
            answer,
            mark,
            self._overlap[answer.pk],
            [
                (sentence, counterparts[place])
                for place, sentence in enumerate(self._query.sentences)
            ],
            [sentence for place, sentence in enumerate(essay.sentences) if place not in paired],
        )


def _vectors_of(stored: StoredSentences, answer_id: int) -> Vectors:
    rows = stored.rows_of(answer_id)
    return stored.vectors[rows.start : rows.stop]
