"""A text's words, and how many of another text's it has. No vectors are used."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import dropwhile

from ml.short_answers.twins import MOST_COMPARED
from ml.text.details import details, spelling
from ml.text.languages import word_lists
from ml.text.words import content_lemmas, figures, words

_ITEM_BREAK = re.compile(r"[,;\n]")
_PART_BREAK = re.compile(r"[,;\n]|\b(?:and|or|ja|tai|sekä|und|oder|och|eller)\b", re.IGNORECASE)
# Neither a word nor a sentence's punctuation. An exclamation mark inside may be a factorial.
_SIGN = re.compile(r"""[^\w\s.,;:?!()"'“”‘’]|!(?=\S)""")
_CAUSAL = frozenset({"because", "koska", "weil", "eftersom"})


@dataclass(frozen=True)
class Wording:
    text: str
    language: str
    spelling: tuple[str, ...]
    terms: tuple[str, ...]
    sequence: tuple[str, ...]
    """The lemmas in order, each where it first comes."""
    lemmas: frozenset[str]
    figures: frozenset[str]
    negations: int
    words: tuple[str, ...]
    essence: tuple[str, ...]
    """The words and terms but for fillers, such as "the" and "I think"."""
    signs: tuple[str, ...]
    links: int
    """How many of the words are grammar, such as "is" and "because"."""
    items: tuple[int, ...]
    """The length of each part between commas, semicolons or line breaks."""

    @classmethod
    def of(cls, text: str, language: str) -> "Wording":
        spelt, text = spelling(text, language), text[:MOST_COMPARED]
        written, content = words(text), content_lemmas(text, language)
        sequence = tuple(dict.fromkeys(content))
        items = [item for item in _ITEM_BREAK.split(text) if words(item)]
        negations, terms = details(text, language)
        return cls(
            text,
            language,
            spelt,
            terms,
            sequence,
            frozenset(sequence),
            figures(text),
            negations,
            tuple(written),
            (
                *spelt[1:],
                *(term for term in terms if not _SIGN.fullmatch(term)),
                *_without_fillers(written, language),
            ),
            tuple(_SIGN.findall(text)),
            len(written) - len(content),
            tuple(len(words(item)) for item in items),
        )

    @cached_property
    def parts(self) -> list[frozenset[str]]:
        """The lemmas between the items' breaks and the words "and" and "or"."""
        found = (content_lemmas(part, self.language) for part in _PART_BREAK.split(self.text))
        return [frozenset(lemmas) for lemmas in found if lemmas]

    @property
    def length(self) -> int:
        return len(self.words)

    @property
    def measures(self) -> set[tuple[str, str]]:
        """Each number that has a unit, and the unit."""
        parts = (term.partition(" ") for term in self.terms)
        return {(number, unit) for number, _, unit in parts if unit}


def _without_fillers(written: list[str], language: str) -> list[str]:
    """An opening "because" is a filler. A later one says which part is the cause."""
    fillers = word_lists(language).fillers
    begun = dropwhile(fillers.__contains__, written)
    return [word for word in begun if word in _CAUSAL or word not in fillers]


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
