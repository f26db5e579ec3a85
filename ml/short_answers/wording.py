"""A text's words, and how many of another text's it has. No vectors are used."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ml.text.details import details, spelling
from ml.text.languages import word_lists
from ml.text.words import content_lemmas, figures, is_negated, words


@dataclass(frozen=True)
class Wording:
    spelling: tuple[str, ...]
    terms: tuple[str, ...]
    sequence: tuple[str, ...]
    """The lemmas in order, each where it first comes."""
    lemmas: frozenset[str]
    figures: frozenset[str]
    negated: bool
    words: tuple[str, ...]
    essence: tuple[str, ...]
    """All that could change a mark: the text but for fillers, such as "the" and "I think"."""
    links: int
    """How many of the words are grammar, such as "is" and "because"."""
    items: tuple[int, ...]
    """The length of each part between commas, semicolons or line breaks."""
    is_enumeration: bool
    """Whether a part after the first has hardly more than a name or two."""

    @classmethod
    def of(cls, text: str, language: str) -> "Wording":
        written, content = words(text), content_lemmas(text, language)
        sequence = tuple(dict.fromkeys(content))
        items = [item for item in re.split(r"[,;\n]", text) if words(item)]
        spelt, terms = spelling(text, language), details(text, language).terms
        fillers = word_lists(language).fillers
        return cls(
            spelt,
            terms,
            sequence,
            frozenset(sequence),
            figures(text),
            is_negated(text, language),
            tuple(written),
            (*spelt[1:], *terms, *(word for word in written if word not in fillers)),
            len(written) - len(content),
            tuple(len(words(item)) for item in items),
            any(len(content_lemmas(item, language)) <= 2 for item in items[1:]),
        )

    @property
    def length(self) -> int:
        return len(self.words)

    @property
    def measures(self) -> set[tuple[str, str]]:
        """Each number that has a unit, and the unit."""
        parts = (term.partition(" ") for term in self.terms)
        return {(number, unit) for number, _, unit in parts if unit}


def key_words(asked: Wording, expected: Wording) -> frozenset[str]:
    return expected.lemmas - asked.lemmas or expected.lemmas


def coverage(wanted: frozenset[str], present: frozenset[str]) -> float:
    """The share of wanted words that are present, with part credit for a misspelling."""
    if not wanted or not present:
        return 0.0
    found = (
        1.0 if word in present else max(likeness(word, other) for other in present)
        for word in sorted(wanted)
    )
    return sum(found) / len(wanted)


def likeness(first: str, second: str) -> float:
    """Of two spellings: 1 if they are the same, and 0 unless one could be a slip for the other."""
    ours, theirs = _trigrams(first), _trigrams(second)
    dice = 2 * len(ours & theirs) / (len(ours) + len(theirs))
    return dice if dice >= 0.5 else 0.0


@lru_cache(maxsize=50_000)
def _trigrams(word: str) -> frozenset[str]:
    padded = f" {word} "
    return frozenset(padded[start : start + 3] for start in range(len(word)))
