"""What is encoded: each sentence of an essay, and the whole of a short answer."""

from collections.abc import Iterable, Mapping

from essaygrade.analysis.models import Analysis, Sentence
from essaygrade.answers.models import Answer, Question
from ml import split_sentences
from ml.text.sentences import Span

Passages = Mapping[Answer, list[Span]]


def passages_of(
    question: Question, answers: Iterable[Answer], language: str, most: float
) -> Passages | None:
    """Each essay's sentences, or each short answer whole. None if there are more than `most`."""
    passages, count = {}, 0
    for answer in answers:
        text = answer.text
        spans = split_sentences(text, language) if question.is_essay else [Span(0, len(text))]
        passages[answer] = spans
        if (count := count + len(spans)) > most:
            return None
    return passages


def texts_of(passages: Passages) -> list[list[str]]:
    return [[answer.text[slice(*span)] for span in spans] for answer, spans in passages.items()]


def sentences_in(analysis: Analysis, passages: Passages, first_row: int = 0) -> list[Sentence]:
    """An unsaved `Sentence` for each passage, numbered from `first_row`."""
    located = [(answer, span) for answer in passages for span in passages[answer]]
    return [
        Sentence(analysis=analysis, answer=answer, row=row, start=span.start, end=span.end)
        for row, (answer, span) in enumerate(located, first_row)
    ]
