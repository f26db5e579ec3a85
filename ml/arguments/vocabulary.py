"""What a sentence's words mean, each taken by itself.

An encoder's vector of a whole sentence is mostly its topic and its stance. The point that it makes
is often in a word or two, for which other students use a near synonym.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ml.encoders.base import Encoder, SpaceState, Vectors, unit_rows
from ml.text.languages import word_lists
from ml.text.words import content_lemmas

_MOST_COLUMNS = 2000
# The commonest words are encoded, as many as add this share to the work that the sentences take.
_EXTRA_WORK = 0.12
_MOST_ENCODED = 1000
# What any text costs an encoder beyond its own characters: its special tokens.
_CHARACTERS_PER_TEXT = 10
_PROMPT_WORD_WEIGHT = 0.1
_FEW_USES = 0.3


def own_words(text: str, language: str) -> set[str]:
    """The lemmas that can carry a point."""
    return set(content_lemmas(text, language)) - word_lists(language).signposts


class Vocabulary:
    """A column for each of the class's words. An encoded word also counts for those like it."""

    def __init__(self, encoder: Encoder, prompt: str, language: str, state: SpaceState) -> None:
        self._encoder, self._language = encoder, language
        self._in_prompt = own_words(prompt, language)
        self._essay_count = int(state["essay_count"])
        self._uses = Counter(dict(zip(state["words"], state["word_uses"].tolist(), strict=True)))
        common = state["words"][:_MOST_COLUMNS]
        self._column_of = {word: column for column, word in enumerate(common)}

        meanings = state["word_meanings"]
        self._usual = meanings.sum(axis=0) / (len(meanings) + 10)
        self._meanings = unit_rows(meanings - self._usual)
        self._codes = np.eye(len(common), dtype=np.float32)
        among = self._codes[: len(meanings), : len(meanings)]
        np.maximum(among, self._likeness(meanings), out=among)
        among[:] = unit_rows(among)

    @staticmethod
    def fit(encoder: Encoder, essays: Sequence[Sequence[str]], language: str) -> SpaceState:
        """Learn the class's words, commonest first, their counts, and the first ones' vectors."""
        sentences = [text for essay in essays for text in essay]
        uses = Counter(word for text in sentences for word in sorted(own_words(text, language)))
        words = [word for word, _ in uses.most_common()]
        affordable = np.cumsum(_work(words)) <= _EXTRA_WORK * sum(_work([*set(sentences)]))
        return {
            "essay_count": np.array(max(1, sum(map(bool, essays)))),
            "words": words,
            "word_uses": np.array([uses[word] for word in words], int),
            "word_meanings": encoder.encode(words[: min(_MOST_ENCODED, int(affordable.sum()))]),
        }

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row per text, short of unit length by as much as its words have no column.

        A word that is new to the class is encoded, and counts for the class's words like it.
        """
        said = [sorted(own_words(text, self._language)) for text in texts]
        place_of = {word: place for place, word in enumerate(sorted(set().union(*said)))}
        codes = np.zeros((len(place_of), len(self._codes)), np.float32)
        for word in place_of.keys() & self._column_of.keys():
            codes[place_of[word]] = self._codes[self._column_of[word]]
        if new := [word for word in place_of if word not in self._uses]:
            likeness = self._likeness(self._encoder.encode(new))
            lengths = np.sqrt(1 + (likeness**2).sum(axis=1, keepdims=True))
            codes[[place_of[word] for word in new], : len(self._meanings)] = likeness / lengths

        weights = csr_array(
            (
                np.array([self._weight(word) for words in said for word in words], np.float32),
                np.array([place_of[word] for words in said for word in words], int),
                np.cumsum([0, *map(len, said)]),
            ),
            shape=(len(texts), len(place_of)),
        )
        sums = weights @ codes
        left_out = (weights * weights) @ np.maximum(1 - (codes**2).sum(axis=1), 0)
        lengths = np.sqrt((sums**2).sum(axis=1) + left_out)
        return np.asarray(sums / np.maximum(lengths, 1e-6)[:, None], np.float32)

    def _likeness(self, meanings: Vectors) -> Vectors:
        # Squaring keeps near synonyms, and silences the many words that are only a little alike.
        cosines = unit_rows(meanings - self._usual) @ self._meanings.T
        return np.asarray(np.maximum(cosines, 0) ** 2, np.float32)

    def _weight(self, word: str) -> float:
        """A word that few use names no shared point, and one that essays repeat is the topic."""
        uses = self._uses[word]
        weight = (uses + 1) / (uses + 1 + _FEW_USES) / (1 + (uses / self._essay_count) ** 2)
        return weight * (_PROMPT_WORD_WEIGHT if word in self._in_prompt else 1)


def _work(texts: Sequence[str]) -> list[int]:
    return [len(text) + _CHARACTERS_PER_TEXT for text in texts]
