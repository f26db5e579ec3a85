"""One class's texts as vectors of their words alone."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from ml.encoders.base import SpaceState, Vectors, unit_rows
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

    def __init__(self, language: str, state: SpaceState) -> None:
        self._tfidf = _lemma_tfidf(language, state["terms"])
        self._tfidf.idf_ = state["term_idf"]
        # The codes are large and follow from the state: NumPy never changes RandomState's stream.
        commonest = np.argsort(state["term_idf"], kind="stable")
        own, rest = commonest[:_OWN_COLUMNS], commonest[_OWN_COLUMNS:]
        shared = min(len(rest), _SHARED_COLUMNS)
        self._codes = np.zeros((len(commonest), len(own) + shared), np.float32)
        self._codes[own, range(len(own))] = 1
        self._codes[rest, len(own) :] = (
            np.eye(shared)
            if len(rest) == shared
            else unit_rows(np.random.RandomState(0).standard_normal((len(rest), shared)))
        )
        self._codes[state["is_function_word"]] *= _FUNCTION_WORD_WEIGHT

    @staticmethod
    def fit(texts: Sequence[str], language: str) -> SpaceState:
        """Learn the class's lemmas and their weights."""
        # The extra text keeps the vocabulary from being empty when the whole class is blank.
        tfidf = _lemma_tfidf(language).fit([*texts, "_"])
        terms = tfidf.get_feature_names_out().tolist()
        minor = {lemma(word, language) for word in word_lists(language).function_words}
        return {
            "terms": terms,
            "term_idf": tfidf.idf_,
            "is_function_word": np.array([term in minor for term in terms]),
        }

    def encode(self, texts: Sequence[str]) -> Vectors:
        return unit_rows(self._tfidf.transform(texts) @ self._codes if texts else self._codes[:0])


def _lemma_tfidf(language: str, terms: list[str] | None = None) -> TfidfVectorizer:
    def lemmas(text: str) -> list[str]:
        return [lemma(word, language) for word in words(text)]

    return TfidfVectorizer(analyzer=lemmas, sublinear_tf=True, dtype=np.float32, vocabulary=terms)
