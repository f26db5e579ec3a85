"""The essay paper's TF-IDF: character n-grams of lemmas, and its blend with another encoder."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from ml.encoders.base import (
    Encoder,
    EncoderUnavailable,
    Numbers,
    Vectors,
    fit_to,
    revision_of,
    unit_rows,
)
from ml.text.languages import detect_language
from ml.text.words import lemma, words

# Rows are dense, so a large cohort's rarest n-grams share columns, with random signs.
_MOST_COLUMNS = 16_384
_SHARED_COLUMNS = _MOST_COLUMNS // 2


class TfidfEncoder:
    """Character TF-IDF. Its vocabulary comes from a cohort, so it encodes only after `fit`."""

    name = "tfidf"
    revision = "unfitted"

    def fit(self, texts: Sequence[str], language: str | None = None) -> Encoder:
        return _FittedTfidf(texts, language or detect_language(texts))

    def encode(self, texts: Sequence[str]) -> Vectors:
        raise EncoderUnavailable(
            "TF-IDF must be fitted on a cohort first: use ml.encoders.fit_to(encoder, sentences)."
        )


class _FittedTfidf(TfidfEncoder):
    def __init__(self, texts: Sequence[str], language: str) -> None:
        self._language = language
        self._tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), dtype=np.float32)
        lemmas = self._lemmatised(texts)
        # A cohort without a word would leave the vocabulary empty.
        self._tfidf.fit(lemmas if any(lemmas) else ["-"])
        self._columns = _columns(np.argsort(self._tfidf.idf_, kind="stable"))
        vocabulary = "\n".join(self._tfidf.get_feature_names_out())
        self.revision = revision_of(language, vocabulary, self._tfidf.idf_)

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, self._columns.shape[1]), np.float32)
        return unit_rows((self._tfidf.transform(self._lemmatised(texts)) @ self._columns).toarray())

    def _lemmatised(self, texts: Sequence[str]) -> list[str]:
        return [" ".join(lemma(word, self._language) for word in words(text)) for text in texts]


def _columns(commonest: Numbers) -> csr_array:
    """From each n-gram to its column."""
    count = len(commonest)
    columns, signs = np.arange(count), np.ones(count, np.float32)
    columns[_MOST_COLUMNS:] = _MOST_COLUMNS - 1 - columns[_MOST_COLUMNS:] % _SHARED_COLUMNS
    signs[_MOST_COLUMNS:] = np.random.RandomState(0).choice([-1, 1], len(signs[_MOST_COLUMNS:]))
    return csr_array((signs, (commonest, columns)), shape=(count, min(count, _MOST_COLUMNS)))


class BlendEncoder:
    """Two texts' cosine is the mean of their cosines under TF-IDF and under another encoder."""

    def __init__(self, meaning: Encoder, wording: Encoder | None = None) -> None:
        self._parts = meaning, wording or TfidfEncoder()
        self.name = f"blend:{meaning.name}"
        self.revision = revision_of(*(part.revision for part in self._parts))

    def fit(self, texts: Sequence[str], language: str | None = None) -> Encoder:
        return BlendEncoder(*(fit_to(part, texts, language) for part in self._parts))

    def encode(self, texts: Sequence[str]) -> Vectors:
        return unit_rows(np.hstack([part.encode(texts) for part in self._parts]))
