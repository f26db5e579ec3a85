"""How an answer compares with a reference answer: the input to the Siamese head."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ml.encoders.base import Encoder, Scores, without_direction
from ml.text.details import details, spelling
from ml.text.words import content_lemmas, figures, is_negated, words

FEATURES = (
    "similarity",
    "similarity_beyond_question",
    "similarity_to_question",
    "reference_to_question",
    "key_words_covered",
    "question_words_used",
    "length_ratio",
    "reference_length",
)


@dataclass(frozen=True)
class Wording:
    spelling: tuple[str, ...]
    terms: tuple[str, ...]
    lemmas: frozenset[str]
    figures: frozenset[str]
    negated: bool
    length: int

    @classmethod
    def of(cls, text: str, language: str) -> "Wording":
        return cls(
            spelling(text, language),
            details(text, language).terms,
            frozenset(content_lemmas(text, language)),
            figures(text),
            is_negated(text, language),
            len(words(text)),
        )

    @property
    def measures(self) -> set[tuple[str, str]]:
        """Each number that has a unit, and the unit."""
        parts = (term.partition(" ") for term in self.terms)
        return {(number, unit) for number, _, unit in parts if unit}


def pair_features(
    question: str, reference: str, answers: Sequence[str], encoder: Encoder, language: str
) -> Scores:
    """A row per answer and a column per name in FEATURES.

    No feature looks at the rest of the class: that would reward a popular misconception.
    """
    vectors = encoder.encode([question, reference, *answers])
    question_vector, reference_vector, answer_vectors = vectors[0], vectors[1], vectors[2:]
    beyond_question = without_direction(vectors[1:], question_vector)

    asked, expected = Wording.of(question, language), Wording.of(reference, language)
    given = [Wording.of(answer, language) for answer in answers]
    wanted = key_words(asked, expected)
    columns = {
        "similarity": answer_vectors @ reference_vector,
        "similarity_beyond_question": beyond_question[1:] @ beyond_question[0],
        "similarity_to_question": answer_vectors @ question_vector,
        "reference_to_question": [reference_vector @ question_vector] * len(given),
        "key_words_covered": [coverage(wanted, one.lemmas) for one in given],
        "question_words_used": [coverage(one.lemmas, asked.lemmas) for one in given],
        # Capped, so that writing ever more cannot earn ever more.
        "length_ratio": [np.log(min(2, (one.length + 1) / (expected.length + 1))) for one in given],
        "reference_length": [np.log(np.clip(len(expected.lemmas), 3, 15))] * len(given),
    }
    return np.column_stack([columns[name] for name in FEATURES]).astype(np.float64)


def key_words(asked: Wording, expected: Wording) -> frozenset[str]:
    return expected.lemmas - asked.lemmas or expected.lemmas


def coverage(wanted: frozenset[str], present: frozenset[str]) -> float:
    """The share of wanted words that are present, with part credit for a misspelling."""
    if not wanted or not present:
        return 0.0
    found = (
        1.0 if word in present else max(_likeness(word, other) for other in present)
        for word in sorted(wanted)
    )
    return sum(found) / len(wanted)


def _likeness(first: str, second: str) -> float:
    ours, theirs = _trigrams(first), _trigrams(second)
    dice = 2 * len(ours & theirs) / (len(ours) + len(theirs))
    return dice if dice >= 0.5 else 0.0


@lru_cache(maxsize=50_000)
def _trigrams(word: str) -> frozenset[str]:
    padded = f" {word} "
    return frozenset(padded[start : start + 3] for start in range(len(word)))
