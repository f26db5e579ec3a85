"""A text's words, tokens, lemmas and figures, and whether the dictionary knows a word."""

import re
import unicodedata
from itertools import chain, groupby

import simplemma

from ml.text.languages import DEFAULT_LANGUAGE, LANGUAGES, word_lists
from ml.text.numbers import respell_numbers


def _characters(category: str) -> str:
    """A Unicode category as ranges for a pattern, since `re` knows none."""
    characters = map(chr, chain(range(0x20000), range(0xE0000, 0xE0200)))
    runs = groupby(characters, lambda one: unicodedata.category(one).startswith(category))
    inside = ("".join(run) for is_inside, run in runs if is_inside)
    return "".join(f"{run[0]}-{run[-1]}" for run in inside)


MARKS = _characters("M")
"""Accents, vowel signs and tone marks, which `\\w` leaves out."""
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces between words."""

_WORD = re.compile(rf"\w[\w{MARKS}]*(?:'\w[\w{MARKS}]*)?")
_SPACED_WORD = rf"[^\W\d{UNSPACED}](?:[^\W{UNSPACED}]|[{MARKS}])*"
_TOKEN = re.compile(
    rf"""(?:(?<![\w)\]])-)?\d+(?:[.,/:]\d+|\^-?\d+|(?:st|nd|rd|th)\b)*
    | {_SPACED_WORD}(?:'{_SPACED_WORD})? | \S[{MARKS}]*""",
    re.VERBOSE,
)
_PILE_OF_MARKS = re.compile(rf"[{MARKS}]{{30}}")
_DIGIT = re.compile(r"\d")
_LONGEST_WORD = 100

# Other ways to type the same thing. NFKC is no use as a whole: it makes 103 of 10³.
_SAME_CHARACTER = str.maketrans(
    dict.fromkeys("\xad\u200b\u200e\u200f\u2060\ufeff\ufe0f\u0640", "")
    | dict.fromkeys("‐‑‒–—―−﹣", "-")
    | dict.fromkeys("‘’‚′´", "'")
    | dict.fromkeys("“”„«»", '"')
    | {"″": "''", "‴": "'''", "º": "°", "℃": "°C", "℉": "°F", "µ": "μ", "⁄": "/", "…": "..."}
    | {"\u066b": ".", "\u066a": "%"}
)
_SAME_SIGN = {"<=": "≤", ">=": "≥", "!=": "≠", "->": "→", "+/-": "±"}
_RETYPED = re.compile(
    r"""(?P<raised>⁻?[⁰¹²³⁴-⁹]+) | (?P<fraction>[¼-¾⅐-⅞]) | (?P<digit>(?![0-9])\d)
    | (?P<plain>[\uff01-\uff5e\ufb00-\ufb06] | (?:(?<=[A-Z)])|(?<=[A-Z][a-z]))[₀-₉]+(?!\d))
    | [<>!]= | -> | \+/-""",
    re.VERBOSE,
)


def fold(text: str) -> str:
    """One spelling for texts that differ only in case, spacing or a closing full stop.

    Other punctuation stays, since "x > 1" and "x < 1" are different answers.
    """
    plain = _composed(text).replace("’", "'").lower()
    return " ".join(plain.split()).removesuffix(".").rstrip()


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def tokens(text: str) -> list[str]:
    """Every word, number and sign of a `retyped` text. Without spaces, each letter is a token."""
    return _TOKEN.findall(text)


def retyped(text: str, language: str) -> str:
    """The text with one kind of dash, quote and digit, one spelling per number, and x^2 for x²."""

    def retype(found: re.Match[str]) -> str:
        plain = unicodedata.normalize("NFKC", found[0]).translate(_SAME_CHARACTER)
        match found.lastgroup:
            case "raised":
                return f"^{plain} "
            case "fraction":
                return f" {plain} "
            case "digit":
                return str(int(plain))
        return _SAME_SIGN.get(plain, plain)

    plain = _RETYPED.sub(retype, _composed(text.translate(_SAME_CHARACTER)))
    return respell_numbers(plain, language)


def lemma(word: str, language: str) -> str:
    is_listed = language in LANGUAGES and len(word) <= _LONGEST_WORD
    return simplemma.lemmatize(word, lang=language).lower() if is_listed else word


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


def figures(text: str, language: str = DEFAULT_LANGUAGE) -> frozenset[str]:
    """Numbers, in one spelling each, and names with a digit in them such as x1 or CO2."""
    found = tokens(retyped(text, language))
    return frozenset(token.lower() for token in found if _DIGIT.search(token))


def _composed(text: str) -> str:
    if text.isascii():
        return text
    # Normalising sorts each run of marks in quadratic time. A joiner ends the run (UAX 15).
    return unicodedata.normalize("NFC", _PILE_OF_MARKS.sub("\\g<0>\u034f", text))
