"""Predictions after the latest decisions, from stored vectors. No encoder is loaded here.

Results are cached by the analysis and the question's decision revision.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from uuid import UUID

from essaygrade.analysis.models import Analysis
from essaygrade.analysis.vectors import unpack
from essaygrade.answers.models import Question
from essaygrade.grading.actions import decision_revision
from essaygrade.grading.arguments import Passage
from essaygrade.grading.essay_marks import standing_evidence
from essaygrade.grading.marks import marks_by_answer
from essaygrade.grading.models import Argument, Example
from ml import ArgumentModel, ShortAnswerModel

_CONFIDENT = 0.4


@dataclass(frozen=True)
class Prediction:
    credit: float
    confidence: float

    @property
    def verdict(self) -> str:
        if self.confidence < _CONFIDENT:
            return "unsure"
        if 0.3 < self.credit < 0.7:
            return "partly"
        return "correct" if self.credit > 0.5 else "incorrect"


def predictions(question: Question, analysis: Analysis) -> Mapping[int, Prediction]:
    """By answer. Empty while there is neither a reference answer nor a mark to learn from."""
    return _predictions(analysis.pk, decision_revision(question.pk))


def argument_scores(
    analysis: Analysis, arguments: Iterable[Argument]
) -> dict[int, dict[Passage, float]]:
    """By argument and sentence, how likely the sentence is to make the argument."""
    argument_ids = tuple(argument.pk for argument in arguments)
    return _argument_scores(analysis.pk, argument_ids, decision_revision(analysis.question_id))


@lru_cache(maxsize=32)
def _predictions(analysis_id: UUID, revision: int) -> dict[int, Prediction]:
    analysis = Analysis.objects.select_related("question").get(pk=analysis_id)
    question = analysis.question
    rows = list(analysis.suggestions.values_list("answer", "answer__text", "prior"))
    model = ShortAnswerModel(
        question.text,
        question.references,
        [text for _, text, _ in rows],
        language=analysis.language,
        vectors=unpack(analysis.vectors),
        priors=[prior for _, _, prior in rows],
    )
    marks = marks_by_answer(question)
    has_basis = analysis.has_reference
    for row, (answer_id, text, _) in enumerate(rows):
        mark = marks.get(answer_id)
        if mark and mark.was_shown and mark.points is not None:
            model.record(row, min(1.0, float(mark.points / question.max_points)))
            has_basis = has_basis or bool(text)
    if not has_basis:
        return {}
    estimates = map(Prediction, model.predict(), model.confidence())
    return {row[0]: estimate for row, estimate in zip(rows, estimates, strict=True)}


@lru_cache(maxsize=8)
def _argument_scores(
    analysis_id: UUID, argument_ids: tuple[int, ...], revision: int
) -> dict[int, dict[Passage, float]]:
    if not argument_ids:
        return {}
    analysis = Analysis.objects.select_related("question").get(pk=analysis_id)
    sentences = [Passage(*row) for row in analysis.sentences.values_list("answer", "start", "end")]
    texts = dict(analysis.question.answers.values_list("pk", "text"))
    essays = [list(essay) for _, essay in groupby(sentences, key=lambda one: one.answer_id)]
    model = ArgumentModel(
        analysis.question.text,
        [[texts[answer_id][start:end] for answer_id, start, end in essay] for essay in essays],
        language=analysis.language,
        vectors=unpack(analysis.vectors),
    )
    essay_of = {essay[0].answer_id: number for number, essay in enumerate(essays)}

    def places(passage: Passage) -> list[tuple[int, int]]:
        number = essay_of.get(passage.answer_id)
        if number is None:
            return []
        return [(number, n) for n, one in enumerate(essays[number]) if one.overlaps(passage)]

    examples: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for example in Example.objects.filter(argument__in=argument_ids):
        examples[example.argument_id] += places(Passage.of(example))
    for argument_id in argument_ids:
        model.describe(str(argument_id), "", examples=examples[argument_id])
    for evidence in standing_evidence().filter(argument__in=argument_ids):
        for place in places(Passage.of(evidence)):
            model.decide(*place, str(evidence.argument_id), bool(evidence.present))
    return {pk: dict(zip(sentences, model.scores(str(pk)), strict=True)) for pk in argument_ids}
