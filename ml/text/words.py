"""A text's words, lemmas and figures, and whether the dictionary knows a word."""

import re
import unicodedata

import simplemma

from ml.text.languages import LANGUAGES, word_lists

_WORD = re.compile(r"\w+(?:'\w+)?")
_WITH_DIGIT = re.compile(r"(?:(?<!\w)[-−])?\w*\d(?:[.,/]?\w)*")


def fold(text: str) -> str:
    """One spelling for texts that differ only in case, spacing or a closing full stop.

    Other punctuation stays, since "x > 1" and "x < 1" are different answers.
    """
    plain = unicodedata.normalize("NFC", text).replace("’", "'").lower()
    return " ".join(plain.split()).removesuffix(".").rstrip()


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def lemma(word: str, language: str) -> str:
    return simplemma.lemmatize(word, lang=language).lower() if language in LANGUAGES else word


def is_known(word: str, language: str) -> bool:
    """Whether the dictionary has it. A language without one knows every word."""
    return language not in LANGUAGES or simplemma.is_known(word, lang=language)


def is_ordinary(word: str, language: str) -> bool:
    """Whether the dictionary has it in lower case, as it has "mark" and not "john"."""
    lemma = simplemma.lemmatize(word, lang=language) if language in LANGUAGES else ""
    return lemma.islower() and simplemma.is_known(word, lang=language)


def content_lemmas(text: str, language: str) -> list[str]:
    skipped = word_lists(language).function_words
    return [lemma(word, language) for word in words(text) if word not in skipped]


def figures(text: str) -> frozenset[str]:
    """Numbers, and names with a digit in them such as x1 or CO2."""
    return frozenset(_WITH_DIGIT.findall(fold(text)))
