"""One class's texts as vectors of both meaning and wording."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from ml.encoders.base import Encoder, SpaceState, Vectors, unit_rows

# More texts would add little to the axes, and make them slow to fit.
_MOST_FITTED = 8000


class BlendedSpace:
    """A neural encoder's vector beside character TF-IDF fitted on the class.

    The encoder knows paraphrases; TF-IDF knows the subject's terms and survives misspelling.
    TF-IDF is reduced to a few axes so that the result is dense and can be stored.
    """

    def __init__(self, encoder: Encoder, state: SpaceState) -> None:
        self._encoder = encoder
        self._wording_share = float(state["wording_share"])
        self._grams = _gram_counter(state["grams"])
        self._tfidf = TfidfTransformer(sublinear_tf=True)
        self._tfidf.idf_ = state["gram_idf"]
        self._axes = state["gram_axes"]

    @staticmethod
    def fit(texts: Sequence[str], *, wording_share: float, dimensions: int) -> SpaceState:
        """Learn the class's n-grams, their weights, and axes of shape (n-grams, dimensions)."""
        grams, tfidf = _gram_counter(), TfidfTransformer(sublinear_tf=True)
        sample = texts[:: 1 + (len(texts) - 1) // _MOST_FITTED] if texts else []
        # The extra text keeps the vocabulary from being empty when the whole class is blank.
        uses, words = _word_counts([*sample, "-"])
        counts = tfidf.fit_transform(uses @ grams.fit_transform(words))
        rank = min(dimensions, *counts.shape)
        axes = randomized_svd(counts, rank, n_iter=2, random_state=0)[2].T
        return {
            "wording_share": np.array(wording_share),
            "grams": grams.get_feature_names_out().tolist(),
            "gram_idf": tfidf.idf_,
            "gram_axes": np.ascontiguousarray(axes),
        }

    def encode(self, texts: Sequence[str]) -> Vectors:
        meaning = self._encoder.encode(texts)
        wording = np.zeros((0, self._axes.shape[1]), np.float32)
        if texts:
            uses, words = _word_counts([*texts, "-"])
            counts = self._tfidf.transform(uses[:-1] @ self._grams.transform(words))
            wording = unit_rows(counts @ self._axes)
        share = self._wording_share
        return unit_rows(np.hstack([meaning * (1 - share) ** 0.5, wording * share**0.5]))


def _gram_counter(grams: list[str] | None = None) -> CountVectorizer:
    return CountVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), dtype=np.float32, vocabulary=grams
    )


def _word_counts(texts: Sequence[str]) -> tuple[csr_matrix, Sequence[str]]:
    """No n-gram crosses a space, so each distinct word needs cutting up only once."""
    counter = CountVectorizer(token_pattern=r"\S+", dtype=np.float32)
    return counter.fit_transform(texts), counter.get_feature_names_out()
