"""Which words an answer has, counting a misspelling or a word of like meaning in part."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ml.encoders.base import Encoder, Scores, SpaceState, Vectors, unit_rows
from ml.encoders.spaces import Space
from ml.short_answers.wording import likeness
from ml.text.words import content_lemmas

# Unrelated words are seldom nearer than this.
_UNRELATED = 0.4
_COMMON_WORDS = 64
_COMMON_SHARE = 0.2
# Enough to know what a usual answer has.
_MOST_AVERAGED = 200


def presence(wanted: Sequence[str], texts: Sequence[Collection[str]], encoder: Encoder) -> Scores:
    """How far each text, given as its lemmas, has each word: 0..1, of shape (texts, wanted)."""
    used = sorted({word for text in texts for word in text})
    if not wanted or not used:
        return np.zeros((len(texts), len(wanted)))
    by_meaning = (encoder.encode(used) @ encoder.encode(wanted).T - _UNRELATED) / (1 - _UNRELATED)
    alike = np.maximum(by_meaning, [[likeness(word, key) for key in wanted] for word in used])
    row_of = {word: row for row, word in enumerate(used)}
    return np.array([alike[[row_of[one] for one in text]].max(axis=0, initial=0) for text in texts])


class WithCommonWords:
    """A space, and beside it which of the class's commonest words each text has or lacks.

    A mark often turns on one such word, and TF-IDF gives those the least weight.
    """

    def __init__(self, space: Space, encoder: Encoder, language: str, state: SpaceState) -> None:
        self._space, self._encoder, self._language = space, encoder, language
        self._words, self._usual = state["common_words"], state["usual_presence"]
        self._scale = float(state["presence_scale"])

    @staticmethod
    def fit(encoder: Encoder, texts: Sequence[str], language: str) -> SpaceState:
        """Learn the class's commonest words, and how much of each a usual answer has."""
        said = _lemmas(texts, language)
        uses = Counter(word for text in said for word in text)
        words = [word for word, count in uses.most_common(_COMMON_WORDS) if count > 1]
        sample = presence(words, said[:: 1 + len(texts) // _MOST_AVERAGED], encoder)
        usual = sample.sum(axis=0) / max(1, len(sample))
        # At least 1, so that slight differences in a class of like answers stay slight.
        variance = max(1, ((sample - usual) ** 2).sum() / max(1, len(sample)))
        scale = (_COMMON_SHARE / (1 - _COMMON_SHARE) / variance) ** 0.5
        return {"common_words": words, "usual_presence": usual, "presence_scale": np.array(scale)}

    def encode(self, texts: Sequence[str]) -> Vectors:
        present = presence(self._words, _lemmas(texts, self._language), self._encoder)
        common = (present - self._usual) * self._scale
        return unit_rows(np.hstack([self._space.encode(texts), common]))


def _lemmas(texts: Sequence[str], language: str) -> list[list[str]]:
    return [sorted(set(content_lemmas(text, language))) for text in texts]
