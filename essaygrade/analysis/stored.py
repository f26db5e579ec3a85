"""An analysis as arrays with a row per sentence or short answer, loaded once per process.

They are shared among requests, so they are read-only. They include answers superseded since.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from numpy.typing import ArrayLike, DTypeLike, NDArray

from essaygrade.analysis.cache import AnalysisCache, StageCache
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.vectors import unpack
from essaygrade.answers.models import Answer
from ml.arguments.clusters import NO_CLUSTER
from ml.encoders.base import Numbers, Scores, Vectors


@dataclass(frozen=True, eq=False)
class StoredSentences:
    """A class's sentences, a row each. An essay's are in consecutive rows, in order."""

    answer_ids: Numbers
    starts: Numbers
    ends: Numbers
    cluster_ids: Numbers
    typicality: Scores
    vectors: Vectors
    texts: dict[int, str]

    def __len__(self) -> int:
        return len(self.answer_ids)

    def text(self, row: int) -> str:
        return self.texts[int(self.answer_ids[row])][self.starts[row] : self.ends[row]]

    @cached_property
    def sentences(self) -> list[str]:
        return [self.text(row) for row in range(len(self))]

    def essays(self) -> list[list[str]]:
        """Each essay's sentences, in the order of the rows."""
        in_order = sorted(self._rows.values(), key=lambda rows: rows.start)
        return [[self.text(row) for row in rows] for rows in in_order]

    def rows_of(self, answer_id: int) -> range:
        return self._rows.get(answer_id, range(0))

    def rows_under(self, answer_id: int, start: int, end: int) -> list[int]:
        """The sentences that a passage overlaps."""
        rows = self.rows_of(answer_id)
        return [row for row in rows if self.starts[row] < end and start < self.ends[row]]

    def rows_under_each(
        self, answer_ids: Numbers, starts: Numbers, ends: Numbers
    ) -> tuple[Numbers, Numbers]:
        """`rows_under` for many passages: for each overlap, the passage's index and the row."""
        order, sorted_starts, sorted_ends = self._by_place
        first = np.searchsorted(sorted_ends, _places(answer_ids, starts), side="right")
        counts = np.maximum(np.searchsorted(sorted_starts, _places(answer_ids, ends)) - first, 0)
        passages = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(passages)) - (np.cumsum(counts) - counts)[passages]
        return passages, order[first[passages] + within]

    @cached_property
    def _by_place(self) -> tuple[Numbers, Numbers, Numbers]:
        starts, ends = _places(self.answer_ids, self.starts), _places(self.answer_ids, self.ends)
        order = np.argsort(starts)
        return order, starts[order], ends[order]

    @cached_property
    def _rows(self) -> dict[int, range]:
        found = np.unique(self.answer_ids, return_index=True, return_counts=True)
        return {
            answer_id: range(first, first + count)
            for answer_id, first, count in np.transpose(found).tolist()
        }


@dataclass(frozen=True, eq=False)
class StoredAnswers:
    """A class's short answers, a row each.

    See `ml.short_answers.groups.Grouping` for the levels. Their numbers are class-wide.
    """

    answer_ids: Numbers
    kinds: Numbers
    groups: Numbers
    subgroups: Numbers
    near_twins: Numbers
    twins: Numbers
    priors: Scores
    vectors: Vectors
    findings: Vectors | None
    """The second stage's, once it has ended. The levels and the priors are then its own too."""
    numbers: Numbers
    """The rows as they were stored, which differ once an answer has been deleted."""
    texts: list[str]
    row_of: dict[int, int]

    def __len__(self) -> int:
        return len(self.answer_ids)


@StageCache
def sentences_of(analysis: Analysis) -> StoredSentences:
    answers = Answer.objects.filter(pk__in=analysis.sentences.values("answer"))
    texts = dict(answers.order_by().values_list("pk", "text"))
    fields = ("answer", "start", "end", Coalesce("cluster", NO_CLUSTER), "typicality")
    (*numbers, typicality), vectors = _columns(analysis, analysis.sentences.all(), *fields)
    answer_ids, starts, ends, cluster_ids = map(_frozen, numbers)
    return StoredSentences(
        answer_ids, starts, ends, cluster_ids, _frozen(typicality, float), vectors, texts
    )


@StageCache
def short_answers_of(analysis: Analysis) -> StoredAnswers:
    """The analysis's short answers, as of the last stage that has ended."""
    if analysis.cross_encoder:
        return _short_answers(analysis, analysis.refined_suggestions.all(), "findings")
    return _short_answers(analysis, analysis.suggestions.all())


@AnalysisCache
def first_groups_of(analysis: Analysis) -> dict[int, tuple[int, int]]:
    """By answer, the group and the subgroup that the first stage gave it."""
    rows = analysis.suggestions.order_by().values_list("answer", "group", "subgroup")
    return {answer_id: (group, subgroup) for answer_id, group, subgroup in rows}


def _short_answers(analysis: Analysis, rows: QuerySet[Any], *findings: str) -> StoredAnswers:
    levels = ("kind", "group", "subgroup", "near_twin", "twin")
    fields = ("answer", "answer__text", "prior", "row", *levels, *findings)
    columns, vectors = _columns(analysis, rows, *fields)
    of = dict(zip(fields, columns, strict=True))
    found = [unpack(one) for one in of.get("findings", ())]
    return StoredAnswers(
        answer_ids=_frozen(of["answer"]),
        **{f"{level}s": _frozen(of[level]) for level in levels},
        priors=_frozen(of["prior"], float),
        vectors=vectors,
        findings=_frozen(found, np.float32) if found else None,
        numbers=_frozen(of["row"]),
        texts=of["answer__text"],
        row_of={answer_id: row for row, answer_id in enumerate(of["answer"])},
    )


def _columns(
    analysis: Analysis, rows: QuerySet[Any], *fields: Any
) -> tuple[list[list[Any]], Vectors]:
    """The rows' fields and vectors. There are none if a new analysis has just replaced this one."""
    values = list(rows.values_list("row", *fields))
    stored = Analysis.objects.filter(pk=analysis.pk).values_list("vectors", flat=True)
    packed = stored.first() if values else None
    if packed is None:
        return [[] for _ in fields], np.zeros((0, 0), np.float32)
    numbers, *columns = (list(column) for column in zip(*values, strict=True))
    # By number, since a deleted answer takes its rows with it and leaves its vectors.
    return columns, _frozen(unpack(packed)[numbers], np.float32)


def _places(answer_ids: Numbers, offsets: Numbers) -> Numbers:
    """One number that sorts by answer, then by offset."""
    return (answer_ids << 31) + offsets


def _frozen(values: ArrayLike, dtype: DTypeLike = int) -> NDArray[Any]:
    array = np.asarray(values, dtype)
    array.flags.writeable = False
    return array
