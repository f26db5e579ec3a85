"""A rubric item's wording: where it comes from, and what the cross-encoder finds of it."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ml.encoders import CachingEncoder, Encoder
from ml.encoders.base import Numbers, Scores
from ml.entailment import CONTRADICTION, SUPPORT, CrossEncoder, chances
from ml.short_answers.findings import item_chance
from ml.short_answers.pairs import answer_pair
from ml.short_answers.twins import twins_of
from ml.text.sentences import Span, split_sentences

EARNS, SILENT, CONTRADICTS = 1, 0, -1

# Marks may raise a chance from here to over a half, and a sentence should then be at hand.
_MAY_EARN = 0.2
# The model also calls some answers contradictions that are merely about something else.
_CONTRADICTED = 0.8
_SENTENCES_READ = 3
_SENTENCES_ENCODED = 40

_BETWEEN_POINTS = re.compile(
    r";\s+|；|(?:^|\s)(?:\(?[1-9a-h]\)|[•▪◦●])\s+|^(?:[-*–—]|\d{1,2}\.)\s+"
)
_BETWEEN_CLAUSES = re.compile(r",\s+")
_AND = re.compile(r"^(?:and|ja|und|och) ")
_CLAUSE_WORDS = 3


class ItemFindings(NamedTuple):
    """What the cross-encoder found of one rubric item, with a value per answer."""

    chance: Scores
    """That it says what the wording says."""
    stance: Numbers
    """What the sentence from `start` to `end` does: EARNS or CONTRADICTS. SILENT if none does."""
    start: Numbers
    end: Numbers


class ItemReader:
    """Reads each answer whole, and then those of its sentences that are nearest the wording."""

    def __init__(
        self,
        question: str,
        answers: Sequence[str],
        language: str,
        encoder: Encoder,
        cross_encoder: CrossEncoder,
    ) -> None:
        self._question, self._answers, self._language = question, answers, language
        self._encoder, self._cross_encoder = CachingEncoder(encoder), cross_encoder

    def read(self, wording: str) -> ItemFindings:
        size = len(self._answers)
        found = ItemFindings(np.zeros(size), *np.zeros((3, size), int))
        if not (written := [row for row, text in enumerate(self._answers) if text.strip()]):
            return found
        texts = [self._answers[row] for row in written]
        twins = twins_of(texts, self._language)
        _, first, twins = np.unique(twins, return_index=True, return_inverse=True)
        pairs = [answer_pair(self._question, texts[row], wording) for row in first]
        readings = self._cross_encoder.read(pairs, tuned=True)[twins]
        found.chance[written] = chance = item_chance(readings)
        is_opposed = (chances(readings)[:, CONTRADICTION] > _CONTRADICTED) & (chance < 0.5)
        found.stance[written] = np.select([is_opposed, chance > _MAY_EARN], [CONTRADICTS, EARNS])

        rows = np.flatnonzero(found.stance).tolist()
        stances = {self._answers[row]: int(found.stance[row]) for row in rows}
        sentences = self._deciding_sentences(stances, wording)
        for row in rows:
            found.start[row], found.end[row] = sentences[self._answers[row]]
        # A real contradiction holds both ways.
        opposed = np.flatnonzero(found.stance == CONTRADICTS)
        texts = [self._answers[row] for row in opposed.tolist()]
        quoted = [text[slice(*sentences[text])] for text in texts]
        turned = self._cross_encoder.read([(wording, " ".join(one.split())) for one in quoted])
        found.stance[opposed[chances(turned)[:, CONTRADICTION] <= 0.5]] = SILENT
        return found

    @cached_property
    def _sentences(self) -> dict[str, list[Span]]:
        return {
            text: split_sentences(text, self._language)[:_SENTENCES_ENCODED] or [Span(0, len(text))]
            for text in set(self._answers)
        }

    def _deciding_sentences(self, stances: dict[str, int], wording: str) -> dict[str, Span]:
        nearest = self._nearest(list(stances), wording)
        several = {text: spans for text, spans in nearest.items() if len(spans) > 1}
        parts = [text[slice(*span)] for text, spans in several.items() for span in spans]
        parts = list(dict.fromkeys(parts))
        readings = self._cross_encoder.read([(part, wording) for part in parts])
        of_part = dict(zip(parts, chances(readings), strict=True)) if parts else {}
        chosen = {text: spans[0] for text, spans in nearest.items()}
        for text, spans in several.items():
            column = SUPPORT if stances[text] == EARNS else CONTRADICTION
            strengths = [of_part[text[slice(*span)]][column] for span in spans]
            chosen[text] = spans[int(np.argmax(strengths))]
        return chosen

    def _nearest(self, texts: list[str], wording: str) -> dict[str, list[Span]]:
        nearest = {text: self._sentences[text] for text in texts}
        long = {
            text: [text[slice(*span)] for span in spans]
            for text, spans in nearest.items()
            if len(spans) > _SENTENCES_READ
        }
        if long:
            # In one call, which the encoder can batch.
            every = [part for parts in long.values() for part in parts]
            wanted = self._encoder.encode([wording, *every])[0]
            for text, parts in long.items():
                order = np.argsort(-(self._encoder.encode(parts) @ wanted), kind="stable")
                nearest[text] = [nearest[text][place] for place in order[:_SENTENCES_READ]]
        return nearest


def split_reference(reference: str, language: str | None = None) -> list[str]:
    """The points that a reference answer makes: its sentences and list entries, or its clauses."""
    sentences = [reference[slice(*span)] for span in split_sentences(reference, language)]
    points = [point for sentence in sentences for point in _pieces(sentence)]
    if len(points) == 1:
        first, *later = _clauses(points[0])
        points = [first, *(_AND.sub("", clause) for clause in later)]
    cleaned = (" ".join(point.split()).strip(" ,;") for point in points)
    # A lead-in such as "Three reasons:" is no point.
    return list(dict.fromkeys(point for point in cleaned if point and not point.endswith(":")))


def _pieces(sentence: str) -> list[str]:
    pieces: list[str] = []
    start = 0
    for found in _BETWEEN_POINTS.finditer(sentence):
        # "(x + 1) is even" has no list in it.
        if _is_closed(piece := sentence[start : found.start()]):
            pieces.append(piece)
            start = found.end()
    return [piece for piece in [*pieces, sentence[start:]] if piece.strip()]


def _clauses(sentence: str) -> list[str]:
    clauses: list[str] = []
    for piece in _BETWEEN_CLAUSES.split(sentence):
        is_short = clauses and min(len(one.split()) for one in (piece, clauses[-1])) < _CLAUSE_WORDS
        if clauses and (is_short or not _is_closed(clauses[-1])):
            clauses[-1] += f", {piece}"
        else:
            clauses.append(piece)
    return clauses


def _is_closed(text: str) -> bool:
    return sum(map(text.count, "([")) <= sum(map(text.count, ")]"))
