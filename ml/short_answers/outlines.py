"""What is left of an answer without all that is known to be harmless, and which ones clash.

Two answers in nearly the same words often differ in the one that decides the mark, and their
vectors are the nearest of all. No list could hold every such word, so any word counts.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ml.encoders.base import Numbers
from ml.short_answers.twins import MOST_COMPARED
from ml.text.details import is_label, is_unspaced, number, unpunctuated
from ml.text.languages import word_lists
from ml.text.quantities import MEASURES, UNITS
from ml.text.words import is_known, lemma

Outline = tuple[str, ...]

_CAUSAL = ("because", "koska", "weil", "eftersom")
_CAUSE_FIRST = re.compile(rf"\s*((?:{'|'.join(_CAUSAL)})\s[^,.]+),\s([^,.]+)\.?\s*", re.IGNORECASE)
_ELISION = re.compile(r"(?<=\w')(?=\w)")
_CORRECTED_LENGTHS = range(5, 30)
# With fewer known words, the class may write in a language that has no word lists.
_KNOWN_SHARE = 0.7

# Outlines clash if neither has more than so many words that the other lacks: always, and per word
# that they share. It takes two to cover "ne … pas", or "goes up" against "falls".
_ALWAYS = 2
_PER_SHARED = 0.25
_PARTS_PER_WORD = 3
_ROWS_AT_ONCE = 500


def outlines_of(texts: Sequence[str], language: str) -> list[Outline]:
    """A key per answer, equal where only punctuation, slips, English endings or fillers differ."""
    said = [unpunctuated(_cause_last(text[:MOST_COMPARED]), language) for text in texts]
    uses = Counter(token.lower() for some in said for token in some if token[0].isalpha())
    known = {word for word in uses if is_known(word, language)}
    is_listed = sum(uses[word] for word in known) >= _KNOWN_SHARE * uses.total()
    corrections = {
        typo: word
        for typo in (uses.keys() - known if is_listed else ())
        for word in _unslipped(typo)
        if word in known and uses[word] >= uses[typo]
    }
    outlines = []
    for some in said:
        kept = [corrections.get(word, word) for word in _telling(some, language)]
        # Elsewhere an ending can say who does what to whom. In a lone word it may be the point.
        if language == "en" and is_listed and len(kept) > 1:
            kept = [lemma(one, "en") if one.endswith(("s", "ed", "ing")) else one for one in kept]
        outlines.append(tuple(kept or map(str.lower, some)))
    return outlines


class Clashes:
    """Which outlines are nearly the same words, in any order, without being the same."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        columns: dict[tuple[str, int], int] = {}
        used = [
            columns.setdefault((word, nth), len(columns))
            for outline in outlines
            for word, count in Counter(outline).items()
            for nth in range(count)
        ]
        starts = np.cumsum([0, *map(len, outlines)])
        shape = len(outlines), len(columns)
        self._bags = csr_array((np.ones(len(used), np.float32), used, starts), shape)
        # The n' of "n'est" and a Chinese letter are parts of a word.
        is_part = [is_unspaced(word) or word.endswith("'") for word, _ in columns]
        weights = np.where(is_part, 1, _PARTS_PER_WORD).astype(np.float32)
        self._weighted = csr_array((weights[used], used, starts), shape)
        self._sizes = self._weighted.sum(axis=1)

    def among(self, rows: Numbers) -> NDArray[np.bool_]:
        """A square of these outlines. A row may be given twice, and never clashes with itself."""
        return self.between(rows, rows)

    def between(self, rows: Numbers, columns: Numbers) -> NDArray[np.bool_]:
        """Which outlines clash, as flags of shape (rows, columns)."""
        others, sizes = self._bags[columns].T.tocsr(), self._sizes[columns]
        clashes = rows[:, None] != columns
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            shared = (self._weighted[rows[some]] @ others).toarray()
            unshared = np.maximum(self._sizes[rows[some], None], sizes) - shared
            clashes[some] &= unshared <= _ALWAYS * _PARTS_PER_WORD + _PER_SHARED * shared
        return np.asarray(clashes)


def _cause_last(text: str) -> str:
    found = _CAUSE_FIRST.fullmatch(text)
    return f"{found[2]} {found[1]}" if found else text


def _telling(said: list[str], language: str) -> Iterator[str]:
    lists, has_begun = word_lists(language), False
    is_announced = sum(token.lower() in lists.negations for token in said) > 1
    for before, token, after in zip(["", *said], said, [*said[1:], ""], strict=False):
        word = token.lower()
        # An opening "because" is a filler. A later one says which part is the cause.
        is_filler = word in lists.fillers and not (has_begun and word in _CAUSAL)
        if is_label(before, token, after, language):
            yield token
        elif is_filler or (word == "no" and is_announced and not before):
            continue
        elif word in UNITS or (word in MEASURES and number(before.lower(), language)):
            yield MEASURES[word]
        elif word in ("don't", "doesn't", "isn't", "aren't", "won't"):
            yield "not"
        else:
            yield from _ELISION.split(number(word, language) or word)
        has_begun = True


def _unslipped(typo: str) -> Iterator[str]:
    """With two inner letters changing places, or one doubled or undoubled.

    A letter more or another letter often makes another term: chloroethane, ethanal.
    """
    if typo.isalpha() and len(typo) in _CORRECTED_LENGTHS:
        for n in range(1, len(typo) - 1):
            start, this, following, rest = typo[:n], typo[n], typo[n + 1], typo[n + 2 :]
            yield start + this + this + following + rest
            if this == following:
                yield start + this + rest
            elif rest:
                yield start + following + this + rest


def clash_with(reference: str, answers: Sequence[str], language: str) -> NDArray[np.bool_]:
    """Which answers are a word or two from the reference: its synonyms, or its opposites."""
    own, *others = outlines_of([reference, *answers], language)
    clashes = Clashes([own, *others]).between(np.array([0]), 1 + np.arange(len(others)))[0]
    return np.asarray(clashes & np.array([outline != own for outline in others]))
