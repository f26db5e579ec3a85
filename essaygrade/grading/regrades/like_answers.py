"""The answers that may deserve the same correction: like the contested one, and marked the same."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from essaygrade.analysis.api import current_analysis
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import sentences_of, short_answers_of
from essaygrade.answers.models import Answer
from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.decisions.totals import scaled
from essaygrade.grading.models import Mark
from essaygrade.grading.release.results import MarkedAnswer

_MOST_NEAR_ANSWERS, _MOST_NEAR_ESSAYS = 20, 5
_NEAR = 0.75
"""The cosine from which an answer is offered. It only shortens the list: a person decides."""


@dataclass(frozen=True)
class LikeAnswers:
    identical: list[Mark]
    near: list[Mark]
    """The closest first."""


def with_old_mark(answer: Answer, contested: MarkedAnswer) -> dict[int, Mark]:
    """By answer, the grader's other marks that have the contested points."""
    question, points = answer.question, Decimal(contested["points"])
    # A new maximum may have scaled the points since, or kept them.
    rescaled = scaled(points, float(question.max_points / Decimal(contested["out_of"])))
    marks = marks_in_scope(question).filter(points__in={points, rescaled}, answer__is_readable=True)
    others = marks.exclude(answer=answer).select_related("answer__student")
    return {mark.answer_id: mark for mark in others.order_by("answer_id")}


def like_answers(answer: Answer, contested: MarkedAnswer) -> LikeAnswers:
    if not answer.is_readable:
        return LikeAnswers([], [])
    marks, words = with_old_mark(answer, contested), answer.text.split()
    # Not without case: "Co" and "CO" differ, and such answers come first among the near ones.
    identical = [marks.pop(pk) for pk in list(marks) if marks[pk].answer.text.split() == words]
    analysis, near = current_analysis(answer.question), []
    if analysis and words:
        find = _near_essays if answer.question.is_essay else _near_answers
        near = [marks[pk] for pk in find(analysis, answer.pk, marks)]
    return LikeAnswers(identical, near)


def _near_answers(analysis: Analysis, answer_id: int, others: Collection[int]) -> list[int]:
    stored = short_answers_of(analysis)
    if (own := stored.row_of.get(answer_id)) is None:
        return []
    rows = np.array([stored.row_of[pk] for pk in others if pk in stored.row_of], int)
    cosines = stored.vectors[rows] @ stored.vectors[own]
    is_twin = stored.near_twins[rows] == stored.near_twins[own]
    is_near = is_twin | (stored.groups[rows] == stored.groups[own]) | (cosines >= _NEAR)
    order = np.lexsort((-cosines, ~is_twin))
    # No limit keeps out one that differs only in its spelling.
    most = int(is_twin.sum()) + _MOST_NEAR_ANSWERS
    return [int(pk) for pk in stored.answer_ids[rows[order[is_near[order]]][:most]]]


def _near_essays(analysis: Analysis, answer_id: int, others: Collection[int]) -> list[int]:
    """By how well the other essay matches each of this one's sentences, on average."""
    stored = sentences_of(analysis)
    if not (own := stored.rows_of(answer_id)):
        return []
    ours = stored.vectors[own.start : own.stop]
    likeness = {
        pk: float((ours @ stored.vectors[rows.start : rows.stop].T).max(axis=1).mean())
        for pk in others
        if (rows := stored.rows_of(pk))
    }
    return sorted(likeness, key=lambda pk: -likeness[pk])[:_MOST_NEAR_ESSAYS]
