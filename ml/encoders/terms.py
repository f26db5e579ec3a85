"""One class's texts as vectors of their words alone."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from ml.encoders.base import Vectors, unit_rows
from ml.text.languages import word_lists
from ml.text.words import lemma, words

# The commonest lemmas have a column each. The rest have random, nearly orthogonal codes in the
# other columns: a factorisation would drop rare terms, and equate words that occur together.
_OWN_COLUMNS = 256
_SHARED_COLUMNS = 384
# Not nothing, since "before" and "after" can be whole answers.
_FUNCTION_WORD_WEIGHT = 0.2


class TermSpace:
    """TF-IDF over lemmas. Texts are alike only through the lemmas that they share."""

    def __init__(self, texts: Sequence[str], language: str) -> None:
        def lemmas(text: str) -> list[str]:
            return [lemma(word, language) for word in words(text)]

        self._tfidf = TfidfVectorizer(analyzer=lemmas, sublinear_tf=True, dtype=np.float32)
        # The extra text keeps the vocabulary from being empty when the whole class is blank.
        self._tfidf.fit([*texts, "_"])
        commonest = np.argsort(self._tfidf.idf_, kind="stable")
        own, rest = commonest[:_OWN_COLUMNS], commonest[_OWN_COLUMNS:]
        shared = min(len(rest), _SHARED_COLUMNS)
        self._codes = np.zeros((len(commonest), len(own) + shared), np.float32)
        self._codes[own, range(len(own))] = 1
        self._codes[rest, len(own) :] = (
            np.eye(shared)
            if len(rest) == shared
            else unit_rows(np.random.RandomState(0).standard_normal((len(rest), shared)))
        )
        minor = {lemma(word, language) for word in word_lists(language).function_words}
        self._codes[np.isin(self._tfidf.get_feature_names_out(), list(minor))] *= (
            _FUNCTION_WORD_WEIGHT
        )

    def encode(self, texts: Sequence[str]) -> Vectors:
        return unit_rows(self._tfidf.transform(texts) @ self._codes if texts else self._codes[:0])
