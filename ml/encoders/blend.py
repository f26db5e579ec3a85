"""One class's texts as vectors of both meaning and wording."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from ml.encoders.base import Encoder, Vectors, unit_rows

# More texts would add little to the axes, and make them slow to fit again.
_MOST_FITTED = 8000


class BlendedSpace:
    """A neural encoder's vector beside character TF-IDF fitted on the class.

    The encoder knows paraphrases; TF-IDF knows the subject's terms and survives misspelling.
    TF-IDF is reduced to `dimensions` so that the result is dense and can be stored.
    """

    def __init__(
        self, encoder: Encoder, texts: Sequence[str], *, wording_share: float, dimensions: int
    ) -> None:
        self._encoder = encoder
        self._wording_share = wording_share
        self._grams = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5), dtype=np.float32)
        self._tfidf = TfidfTransformer(sublinear_tf=True)
        sample = texts[:: 1 + (len(texts) - 1) // _MOST_FITTED] if texts else []
        # The extra text keeps the vocabulary from being empty when the whole class is blank.
        uses, words = _word_counts([*sample, "-"])
        counts = self._tfidf.fit_transform(uses @ self._grams.fit_transform(words))
        rank = min(dimensions, *counts.shape)
        self._axes = np.ascontiguousarray(
            randomized_svd(counts, rank, n_iter=2, random_state=0)[2].T
        )

    def encode(self, texts: Sequence[str]) -> Vectors:
        meaning = self._encoder.encode(texts)
        wording = np.zeros((0, self._axes.shape[1]), np.float32)
        if texts:
            uses, words = _word_counts([*texts, "-"])
            counts = self._tfidf.transform(uses[:-1] @ self._grams.transform(words))
            wording = unit_rows(counts @ self._axes)
        share = self._wording_share
        return unit_rows(np.hstack([meaning * (1 - share) ** 0.5, wording * share**0.5]))


def _word_counts(texts: Sequence[str]) -> tuple[csr_matrix, Sequence[str]]:
    """No n-gram crosses a space, so each distinct word needs cutting up only once."""
    counter = CountVectorizer(token_pattern=r"\S+", dtype=np.float32)
    return counter.fit_transform(texts), counter.get_feature_names_out()
