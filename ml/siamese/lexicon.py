"""The paper's preprocessing: from a text to stems, and from stems to word vectors."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import snowballstemmer

from ml.datasets.errors import DatasetError
from ml.datasets.questions import GradedQuestion
from ml.encoders.base import Vectors
from ml.encoders.word_vectors import read_word_vectors
from ml.text.languages import LANGUAGES, detect_language
from ml.text.words import is_known, words

Stems = tuple[str, ...]

_CORRECTED_LENGTHS = range(4, 31)
_PLAIN_WORD = re.compile(r"[^\W\d_]{1,30}|\d{1,4}")
# A word in no dictionary is the subject's own term, and no slip, if this many answers have it.
_TERM_USES = 3


@dataclass(frozen=True, eq=False)
class Lexicon:
    language: str
    uses: Mapping[str, int]
    """The words that count as rightly spelt, and how many training texts have each."""
    stems: Sequence[str]
    matrix: Vectors
    """A row per stem."""
    source: str
    """The name of the file that the vectors came from."""

    @classmethod
    def build(cls, vectors_file: Path, questions: Collection[GradedQuestion]) -> "Lexicon":
        """A lexicon of the questions' words and the dictionary's, to serve new questions too.

        A stem is seldom a word ("evapor"), so it takes the vector of one of its words: the one
        that the questions and their answers use most, or else the shortest.
        """
        given = [text for one in questions for text in (one.text, *one.references)]
        answers = [answer for one in questions for answer in one.answers]
        language = detect_language(given + answers)
        counts = Counter(word for text in given + answers for word in set(words(text)))
        terms = {word for text in given for word in words(text)}
        terms.update(word for word, count in counts.items() if count >= _TERM_USES)

        vectors = read_word_vectors(vectors_file, only=_RightlySpelt(terms, language))
        rows = {word.lower(): row for word, row in reversed(list(vectors.rows.items()))}
        rows |= {word: row for word, row in vectors.rows.items() if word in rows}
        if rows.keys().isdisjoint(counts):
            raise DatasetError(f"{vectors_file} has a vector for none of the answers' words.")
        chosen: dict[str, int] = {}
        for word in sorted(rows, key=lambda word: (-counts[word], len(word), word)):
            chosen.setdefault(stem(word, language), rows[word])
        # As it will be saved, so that a loaded model predicts the same.
        matrix = vectors.matrix[list(chosen.values())].astype(np.float16).astype(np.float32)
        uses = {word: counts[word] for word in sorted(terms.union(rows))}
        return cls(language, uses, list(chosen), matrix, vectors_file.name)

    def read(self, texts: Iterable[str], question: GradedQuestion) -> list[Stems]:
        """Each text tokenised, spell-checked and stemmed. The question's own words are right."""
        context = {word for text in (question.text, *question.references) for word in words(text)}
        return [
            tuple(stem(self._corrected(word, context), self.language) for word in words(text))
            for text in texts
        ]

    def embed(self, stems: Sequence[str]) -> Vectors:
        """A row per stem. One without a vector gets a random one, the same every time."""
        embedded = self.matrix[[self._rows.get(one, 0) for one in stems]]
        for place, one in enumerate(stems):
            if one not in self._rows:
                # NumPy promises that this generator's numbers will not change.
                random = np.random.RandomState(zlib.crc32(one.encode()))
                embedded[place] = self._spread * random.standard_normal(self.width)
        return embedded

    @property
    def width(self) -> int:
        return int(self.matrix.shape[1])

    def _corrected(self, word: str, context: set[str]) -> str:
        is_right = word in self.uses or word in context
        if is_right or len(word) not in _CORRECTED_LENGTHS or not word.isalpha():
            return word
        if is_known(word, self.language):
            return word
        near = (one for one in _slips(word, self._letters) if one in self.uses or one in context)
        return max(near, key=lambda one: (one in context, self.uses.get(one, 0), one), default=word)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {one: row for row, one in enumerate(self.stems)}

    @cached_property
    def _spread(self) -> float:
        return float(self.matrix.std())

    @cached_property
    def _letters(self) -> set[str]:
        return set(filter(str.isalpha, set("".join(self.uses))))


@lru_cache(maxsize=50_000)
def stem(word: str, language: str) -> str:
    # A stemmer holds the word that it is working on, so threads cannot share one.
    return str(snowballstemmer.stemmer(LANGUAGES[language].name.lower()).stemWord(word))


@dataclass(frozen=True)
class _RightlySpelt:
    """Vectors trained on the web have one for every common misspelling too."""

    terms: set[str]
    language: str

    def __contains__(self, spelling: object) -> bool:
        word = str(spelling).lower()
        if word in self.terms:
            return True
        is_plain = _PLAIN_WORD.fullmatch(word) is not None
        return is_plain and (word.isdigit() or is_known(word, self.language))


def _slips(word: str, letters: Collection[str]) -> Iterator[str]:
    """The word with one letter dropped, swapped with the next, replaced or added."""
    for cut in range(len(word) + 1):
        head, tail = word[:cut], word[cut:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail[1:]
            yield head + letter + tail
