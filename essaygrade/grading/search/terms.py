"""Finding a search's own words, in any inflection, among a class's texts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from essaygrade.courses.personal_data import cleared_on_erasure
from ml.encoders.base import Scores
from ml.text.languages import word_lists
from ml.text.words import fold, lemma

# On the text as it was written, so that a hit can be marked there. Accents may be separate marks.
_WORD = re.compile(r"[\w\u0300-\u036f]+(?:['’]\w+)?")


class Terms:
    """A search's words. Those such as "the" count only if it has no others, but "not" does."""

    def __init__(self, query: str, language: str) -> None:
        lists, words = word_lists(language), _WORD.findall(query)
        skipped = lists.function_words - lists.negations
        telling = [word for word in words if fold(word) not in skipped]
        self.keys = {_key(word, language) for word in telling or words}
        self._language = language

    def marked(self, text: str) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it is one of the words."""
        pieces, place = [], 0
        for word in _WORD.finditer(text):
            if _key(word[0], self._language) in self.keys:
                pieces += [(text[place : word.start()], False), (word[0], True)]
                place = word.end()
        return [*pieces, (text[place:], False)]


class TermIndex:
    """Which texts contain each word, in any inflection."""

    def __init__(self, texts: Iterable[str], language: str) -> None:
        rows, self._size = defaultdict(list), 0
        for text in texts:
            for key in {_key(word, language) for word in _WORD.findall(text)}:
                rows[key].append(self._size)
            self._size += 1
        self._rows = {key: np.array(found, np.int32) for key, found in rows.items()}

    def __len__(self) -> int:
        return self._size

    def shares(self, terms: Terms) -> Scores:
        """Per text, the share of the words that it has, rare ones weighing more; 1 for all."""
        found, total = np.zeros(self._size), 0.0
        for key in terms.keys:
            rows = self._rows.get(key, np.zeros(0, np.int32))
            weight = float(np.log(1 + (self._size + 1) / (len(rows) + 1)))
            found[rows] += weight
            total += weight
        return found / (total or 1)


@cleared_on_erasure
@lru_cache(maxsize=50_000)
def _key(word: str, language: str) -> str:
    return lemma(fold(word), language)
