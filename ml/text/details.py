"""The small things that change what a short answer claims, and that vectors overlook."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ml.text.languages import LANGUAGES, word_lists
from ml.text.quantities import (
    CASED_UNIT,
    COMPARISONS,
    MEASURES,
    NUMBER_WORDS,
    ORDINALS,
    PREFIXED_UNIT,
    UNITS,
)
from ml.text.words import fold, is_known, lemma, words

_TOKEN = re.compile(
    r"""(?:(?<![\w)])-)?(?:\d+|(?<![\w.])(?=\.\d))(?:[.,/:]\d+|(?:st|nd|rd|th)\b)*(?<=\w)
    | [^\W\d]\w*(?:'\w+)?
    | -+> | [<>!=]= | \S""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|z\.\s?b|d\.\s?h|t\.ex)\b", re.IGNORECASE)
_NUMBER = re.compile(r"-?\.?\d")
_NAME = re.compile(r"\w*[\d_]\w*|[a-z]{2,}[A-Z][a-z]\w*|I{2,3}|IV|VI{1,3}|IX")
_RELATIONS = {"<": "<", ">": ">", "<=": "≤", ">=": "≥", "!=": "≠"} | {one: one for one in "≤≥≠±√"}
_OPERATORS = frozenset("+*^×÷∩∪")
# Prose has these too, as in "well-known" and "and/or".
_DOUBTFUL_OPERATORS = frozenset("-/")
_CONTRASTS = frozenset({"but", "vaan", "sondern", "utan"})
# Alone, these words may be the whole answer, as to "True or false?".
_DENIALS = {
    **dict.fromkeys(("false", "untrue", "wrong", "incorrect", "myth", "impossible"), "that"),
    **dict.fromkeys(("fail", "fails", "failed", "unable"), "to"),
    **{"väärin": "että", "falsch": "dass", "falskt": "att"},
}
VERDICTS = frozenset({*_DENIALS, "true", "correct", "case", "totta", "stimmen", "sant"})
"""Words that say whether a claim holds, and are no part of it."""
_FEW_TOKENS = 4
_TOKENS_PER_TERM = 3


class Details(NamedTuple):
    negations: int
    terms: tuple[str, ...]
    """Numbers with their units, identifiers and signs, in order of first mention."""


def details(text: str, language: str) -> Details:
    worded, tokens = words(text), _tokens(text)
    denials = [word in word_lists(language).negations for word in worded]
    # In "No, it will not", the first word only announces the negation.
    negations = sum(denials) - (worded[:1] == ["no"] and sum(denials) > 1)
    negations += sum(_DENIALS.get(word) == following for word, following in pairwise(worded))
    terms = tuple(_terms(tokens, language))
    # Prose may name a thing twice, but "1 0 1" is not "1 0 0".
    is_prose = len(tokens) > _TOKENS_PER_TERM * len(terms)
    return Details(negations, tuple(dict.fromkeys(terms)) if is_prose else terms)


def spelling(text: str, language: str) -> tuple[str, ...]:
    """Equal for texts that `fold` makes equal, unless letter case changes a symbol."""
    return fold(text), *symbols(text, language)


def symbols(text: str, language: str) -> list[str]:
    """The tokens that are no plain words, so that letter case may matter: Aa, CO, mW."""
    common = word_lists(language).function_words | word_lists(language).negations

    def is_word(token: str) -> bool:
        word = token.lower()
        if token in (word, word.capitalize()) and word in common:
            return True
        is_listed = is_known(word, language) if language in LANGUAGES else len(word) > 4
        return not is_mixed_case(token) and len(word) > 2 and (is_listed or word in common)

    cased = (token for token in _tokens(text) if token.lower() != token.upper())
    return [token for token in cased if CASED_UNIT.fullmatch(token) or not is_word(token)]


def is_mixed_case(token: str) -> bool:
    return token not in (token.lower(), token.capitalize(), token.upper())


def denied_and_affirmed(text: str, language: str) -> tuple[str, str]:
    """Of "it is not B but C", B and C. Either is "" if there is none."""
    lists, tokens = word_lists(language), words(text)

    def first_after(markers: frozenset[str], start: int) -> tuple[int, str]:
        marker = next((n for n in range(start, len(tokens)) if tokens[n] in markers), len(tokens))
        content = (word for word in tokens[marker + 1 :] if word not in lists.function_words)
        word = next(content, "")
        return marker, word and lemma(word, language)

    place, denied = first_after(lists.negations, 0)
    return denied, first_after(_CONTRASTS, place)[1]


def _tokens(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text.replace("º", "°")).replace("⁄", "/")
    return _TOKEN.findall(_ABBREVIATION.sub("", plain.replace("’", "'").replace("−", "-")))


def _case_that_matters(unit: str) -> str:
    """What marks mega or peta rather than milli or pico, and bytes rather than bits."""
    if unit[1] in "bB":
        return "B" * (unit[1] == "B")
    return unit[0] * unit[0].isupper()


def _terms(tokens: list[str], language: str) -> Iterator[str]:
    padded = ["", *tokens, "", ""]
    skipped = word_lists(language).function_words
    is_equation = "=" in tokens
    quantity: list[str] = []
    for before, token, after, later in zip(padded, tokens, padded[2:], padded[3:], strict=False):
        word = token.lower()
        if quantity:
            # An unlisted word may be a unit too, if little or nothing follows it.
            is_last = len(quantity) == 1 and (len(tokens) <= _FEW_TOKENS or after in ("", "."))
            could_be = word.isalpha() and word not in skipped and (is_last or len(word) <= 2)
            if word in ("/", "per") and len(quantity) > 1 and after.isalpha():
                quantity.append("/")
                continue
            is_unit = word in MEASURES or PREFIXED_UNIT.fullmatch(word) or quantity[-1] == "/"
            if is_unit or CASED_UNIT.fullmatch(token) or (could_be and not _number(word, language)):
                quantity.append(_unit(token))
                continue
            yield " ".join(quantity)
            quantity = []
        if number := _number(word, language) or _one(word, after, len(tokens)):
            quantity = [number]
        elif word in ORDINALS and (before.lower() == "the" or len(tokens) <= _FEW_TOKENS):
            yield ORDINALS[word]
        elif word in COMPARISONS and after == "than" and _number(later, language):
            yield COMPARISONS[word]
        elif word in _RELATIONS:
            yield _RELATIONS[word]
        elif word in _OPERATORS:
            yield word
        elif word in _DOUBTFUL_OPERATORS:
            if is_equation or (_is_operand(before) and _is_operand(after)):
                yield word
        elif word in UNITS or CASED_UNIT.fullmatch(token):
            yield _unit(token)
        elif _NAME.fullmatch(token) or _is_letter(before, token, after, language):
            yield word
    if quantity:
        yield " ".join(quantity)


def _number(word: str, language: str) -> str:
    return word if _NUMBER.match(word) else NUMBER_WORDS.get(language, {}).get(word, "")


def _one(word: str, after: str, length: int) -> str:
    return "1" if word == "one" and (length <= 2 or after.lower() in MEASURES) else ""


def _unit(token: str) -> str:
    case = _case_that_matters(token) if CASED_UNIT.fullmatch(token) else ""
    return MEASURES.get(token.lower(), token.lower()) + case


def _is_operand(token: str) -> bool:
    return len(token) <= 1 or any(map(str.isdigit, token))


def _is_letter(before: str, token: str, after: str, language: str) -> bool:
    """Whether it is a letter that names something, as in "bulb A", rather than a word."""
    if len(token) != 1 or not token.isalpha():
        return False
    skipped = word_lists(language).function_words
    if token.lower() not in skipped:
        return True
    if not after.isalnum():
        return after not in ('"', "'", "“")
    in_sentence = before.isalpha() and not before.isupper()
    return token.lower() == "a" and (
        (token == "A" and in_sentence) or after.lower() in ("and", "or", "is", "has", "will", "was")
    )
