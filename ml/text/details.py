"""The small things that change what a short answer claims, and that vectors overlook.

Every sign counts, unless it stands where prose has punctuation.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ml.text.formulas import bracketed_in, latex_in
from ml.text.languages import LANGUAGES, word_lists
from ml.text.quantities import CASED_UNIT, MEASURES, NUMBER_WORDS, ORDINALS, UNITS
from ml.text.words import MARKS, UNSPACED, is_known, retyped, tokens, words

_QUOTED = re.compile(r"""(?<![A-Za-z\d)'"])(?:"([^"]+)"|'([^']+)')(?![A-Za-z\d])""")
_LETTER = rf"(?:[^\W\d_]|[{MARKS}])"
_PUNCTUATION = re.compile(
    rf"""(?i:\b(?:e\.g|i\.e|z\.\s?b|d\.\s?h|t\.ex)\b)
    | (?<!\d), | ,(?!\d) | [¿¡。、「」『』،؛؟।]
    | (?<!\.)\.(?!\S)
    # After a word, but not in n!, 3:1, 0.3... or !done.
    | (?<={_LETTER}{{2}})(?:(?:[.!?]+|[:;])(?![.!?:=(])|\s[.!?:;](?!\S))
    | [:;](?=\s{_LETTER}{{2}})
    | (?<=\w\ws)'(?!\w)
    # A hyphen or a bullet, but not a minus or a charge.
    | (?<={_LETTER}{{2}})-(?={_LETTER}{{2}}) | ^[-*•](?=\s{_LETTER}{{3}})""",
    re.VERBOSE | re.MULTILINE,
)
_NUMBER = re.compile(r"-?\d")
_NAME = re.compile(r"[\d_₀-₉ⁱⁿₐ-ₜʰ-ʸˡ-ˣᴬ-ᵪᶜ-ᶿⱼ]|^(?:[a-z]{2,}[A-Z][a-z]|(?:I{2,3}|IV|VI{1,3}|IX)$)")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_FEW_TOKENS = 4
_TOKENS_PER_TERM = 3


class Details(NamedTuple):
    negations: int
    terms: tuple[str, ...]
    """Numbers with their units, identifiers and signs, in order of first mention. Then formulas."""


def details(text: str, language: str) -> Details:
    worded, said = words(text), unpunctuated(text, language)
    denials = [word in word_lists(language).negations for word in worded]
    # In "No, it will not", the first word only announces the negation.
    negations = sum(denials) - (worded[:1] == ["no"] and sum(denials) > 1)
    terms = tuple(_terms(said, language))
    # Prose may name a thing twice, but "1 0 1" is not "1 0 0".
    is_prose = len(said) > _TOKENS_PER_TERM * len(terms)
    formulas = *latex_in(text), *bracketed_in(retyped(text, language).lower())
    return Details(negations, (*(dict.fromkeys(terms) if is_prose else terms), *formulas))


def unpunctuated(text: str, language: str) -> list[str]:
    """The tokens, without quotes and the punctuation of prose."""
    unquoted = _QUOTED.sub(r"\1\2", retyped(text, language))
    return tokens(_PUNCTUATION.sub(" ", unquoted))


def spelling(text: str, language: str) -> tuple[str, ...]:
    """A key that is equal for texts that differ only in how they were typed.

    That is spacing, a closing stop, the case of plain words and the spelling of a number.
    """
    found = tokens(retyped(text, language))
    if found[-1:] in (["."], ["。"], ["।"]):
        found.pop()
    symbols = {token for token in set(found) if is_symbol(token, language)}
    return " ".join(found).lower(), *filter(symbols.__contains__, found), *latex_in(text)


def is_symbol(token: str, language: str) -> bool:
    """Whether it is no plain word, so that its letter case may matter: Aa, CO, mW."""
    word = token.lower()
    if word == token.upper():
        return False
    if CASED_UNIT.fullmatch(token) or is_mixed_case(token):
        return True
    if word in word_lists(language).function_words:
        return len(word) == 2 and token.isupper()
    if len(word) <= 2 or not word.isascii() or language not in LANGUAGES:
        return len(word) <= 2 or (len(word) <= 4 and token.isupper())
    return not is_known(word, language) and (token.isupper() or not word.isalpha())


def is_unspaced(token: str) -> bool:
    """Whether it is a letter of a script without spaces, and so only part of a word."""
    return bool(_UNSPACED.match(token))


def is_mixed_case(token: str) -> bool:
    return token not in (token.lower(), token.capitalize(), token.upper())


def _case_that_matters(unit: str) -> str:
    """What marks mega or peta rather than milli or pico, and bytes rather than bits."""
    if unit[1] in "bB":
        return "B" * (unit[1] == "B")
    return unit[0] * unit[0].isupper()


def _terms(said: list[str], language: str) -> Iterator[str]:
    skipped = word_lists(language).function_words
    quantity: list[str] = []
    for before, token, after in zip(["", *said], said, [*said[1:], ""], strict=False):
        word = token.lower()
        if quantity:
            # An unlisted word may be a unit too, if little or nothing follows it.
            is_last = len(quantity) == 1 and (len(said) <= _FEW_TOKENS or not after)
            could_be = word.isalpha() and word not in skipped and (is_last or len(word) <= 2)
            could_be &= not is_unspaced(word) or len(quantity) == 1
            if word in ("/", "per") and len(quantity) > 1 and after.isalpha():
                quantity.append("/")
                continue
            is_unit = word in MEASURES or CASED_UNIT.fullmatch(token) or quantity[-1] == "/"
            if is_unit or (could_be and not number(word, language)):
                quantity.append(_unit(token))
                continue
            yield " ".join(quantity)
            quantity = []
        if found := number(word, language) or _one(word, after, len(said)):
            quantity = [found]
        elif word in ORDINALS and (before.lower() == "the" or len(said) <= _FEW_TOKENS):
            yield ORDINALS[word]
        elif word in UNITS or CASED_UNIT.fullmatch(token):
            yield _unit(token)
        elif (
            not word[0].isalpha() or _NAME.search(token) or is_label(before, token, after, language)
        ):
            yield word
    if quantity:
        yield " ".join(quantity)


def number(word: str, language: str) -> str:
    """The word in digits, or "" if it is no number."""
    return word if _NUMBER.match(word) else NUMBER_WORDS.get(language, {}).get(word, "")


def _one(word: str, after: str, length: int) -> str:
    return "1" if word == "one" and (length <= 2 or after.lower() in MEASURES) else ""


def _unit(token: str) -> str:
    case = _case_that_matters(token) if CASED_UNIT.fullmatch(token) else ""
    return MEASURES.get(token.lower(), token).lower() + case


def is_label(before: str, token: str, after: str, language: str) -> bool:
    """Whether it is a letter that names something, as in "bulb A", rather than a word."""
    # In a script without capitals, a letter may well be a word.
    if len(token) != 1 or token.lower() == token.upper():
        return False
    if token.lower() not in word_lists(language).function_words or not after.isalnum():
        return True
    in_sentence = before.isalpha() and not before.isupper()
    return token.lower() == "a" and (
        (token == "A" and in_sentence) or after.lower() in ("and", "or", "is", "has", "will", "was")
    )
