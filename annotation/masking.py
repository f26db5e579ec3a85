"""Taking a course's names, emails and student numbers out of text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

from annotation.name_forms import Inflections, fold, spellings
from ml.text.languages import word_lists
from ml.text.sentences import Span
from ml.text.words import is_ordinary

NAME, EMAIL, NUMBER = "[name]", "[email]", "[number]"

_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\xad\u200b])+")
_PLACEHOLDER = re.compile("|".join(map(re.escape, (NAME, EMAIL, NUMBER))))
_ADDRESS = re.compile(r"(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_CODE = re.compile(r"[^\W_]+(?:[-/.][^\W_]+)*")
# An LMS's roster has no student numbers, so they are also known by their looks.
_LONG_NUMBER = re.compile(r"(?<!\w)(?<!\d[.,])[A-Za-z]{0,3}\d{6,12}(?<!000)[A-Za-z]?(?![.,]?\d|\w)")
_INTRODUCED_NUMBER = re.compile(
    r"(?:student (?:number|no\.?|id)|opiskelijanumero\w*|op\.? ?nro|matrikelnummer|studentnummer)"
    r"(?: is| on| ist| är)?[\s:#]*(\w*\d[\w/-]*)",
    re.IGNORECASE,
)
_WITHIN_NAME = re.compile(r"[ \xa0_.'’-]{1,2}")
_BETWEEN_NAMES = re.compile(r"[\s_.,'’-]{1,3}")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")
_NOT_NAMES = frozenset(
    """admin al anonymous bin da de del demo den der di du el group instructor la le participant
    row student teacher team user van von""".split()  # noqa: SIM905
)
_SHORTEST_CODE = 5
_SIGNING = re.compile(
    r"\b(?:t[.:]|terv\w*|regards|sincerely|yours|cheers|thanks|signed|mvh|hälsningar|gru\w+"
    r"|name is|nimeni on)[\s.,:-]*$",
    re.IGNORECASE,
)


class Masked(NamedTuple):
    text: str
    spans: list[Span]


class Masker:
    """`names` are people's; `identifiers` are emails, usernames and student numbers.

    With `is_prose`, a long number is taken for a student's. In a short answer it is the answer.
    """

    def __init__(
        self,
        names: Iterable[str],
        identifiers: Iterable[str],
        language: str,
        *,
        is_prose: bool = True,
    ) -> None:
        self._language, self._is_prose = language, is_prose
        self._words: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        self._codes: set[str] = set()
        self._unspaced: set[str] = set()
        for name in {*names, *(one.partition("@")[0] for one in identifiers)}:
            self._learn(name)
        self._inflections = Inflections(self._words)

    def mask(self, text: str) -> str:
        return self.mask_essay(text, []).text

    def mask_essay(self, text: str, sentences: Sequence[Span]) -> Masked:
        """Also make line ends plain, and say where the sentences then lie."""
        found = self._find(text)
        edges = [0, *(edge for span in sentences for edge in span), len(text)]
        pieces, moved, length = [], [], 0
        for start, end in pairwise(edges):
            pieces.append(plain_lines(_replaced(text, start, end, found)))
            length += len(pieces[-1])
            moved.append(length)
        return Masked("".join(pieces), list(map(Span, moved[:-1:2], moved[1::2])))

    def _learn(self, name: str) -> None:
        parts = " ".join(reversed(name.split(","))).split()
        coded = [part for part in parts if any(map(str.isdigit, part))]
        self._codes.update(
            code.casefold()
            for part in coded
            for code in _CODE.findall(part)
            if len(code) >= _SHORTEST_CODE
        )
        plain = " ".join(part for part in parts if part not in coded)
        self._unspaced.update(_UNSPACED.findall(plain), _UNSPACED.findall(plain.replace(" ", "")))
        written = _WORD.findall(plain)[:8]
        words = list(map(fold, written))
        for word in (word for one in written for word in spellings(one)):
            if len(word) > 1 and word not in _NOT_NAMES:
                self._words.add(word)
        if self._words.intersection(words):
            self._pairs.update(combinations(words, 2))
            pairs = permutations(words, 2)
            # As in a file's name: "AdaLovelace".
            self._words.update(one + other for one, other in pairs if len(one + other) > 6)
            self._words.update(map(fold, re.findall(r"\w+['’]\w+", plain)))

    def _find(self, text: str) -> list[tuple[int, int, str]]:
        found = [(*one.span(), one[0]) for one in _PLACEHOLDER.finditer(text)]
        found += [(*one.span(), EMAIL) for one in _ADDRESS.finditer(text)]
        found += [(*one.span(), NUMBER) for one in _LONG_NUMBER.finditer(text) if self._is_prose]
        found += [(*one.span(1), NUMBER) for one in _INTRODUCED_NUMBER.finditer(text)]
        for one in (one for one in _CODE.finditer(text) if not one[0].isalpha()):
            if self._codes.intersection([one[0].casefold(), *re.split("[-/.]", one[0].casefold())]):
                found.append((*one.span(), NUMBER))
        found += [(*span, NAME) for span in self._names(text)]
        for name in self._unspaced:
            found += [(*one.span(), NAME) for one in re.finditer(name, text)]

        merged: list[tuple[int, int, str]] = []
        for start, end, mask in sorted(found, key=lambda one: (one[0], -one[1])):
            before = merged[-1] if merged else (0, -1, "")
            is_one_name = mask == before[2] == NAME and _is_one_name(text[before[1] : start])
            if start < before[1] or is_one_name:
                merged[-1] = before[0], max(end, before[1]), before[2]
            else:
                merged.append((start, end, mask))
        return merged

    def _names(self, text: str) -> Iterator[tuple[int, int]]:
        words = [(found, self._inflections.base(found[0])) for found in _WORD.finditer(text)]
        for found, base in words:
            if base in self._words and self._is_name_alone(found):
                yield found.span()
        for (one, first), (other, second) in pairwise(words):
            is_turned = (second, first) in self._pairs and not (one[0] + other[0]).islower()
            if is_turned or (first, second) in self._pairs:
                # In lower case, a single letter is likelier the word "a" than an initial.
                is_article = any(len(word[0]) == 1 and word[0].islower() for word in (one, other))
                if _BETWEEN_NAMES.fullmatch(text, one.end(), other.start()) and not is_article:
                    yield one.start(), other.end()

    def _is_name_alone(self, found: re.Match[str]) -> bool:
        """Masking every "young" and "park" would spoil the essays, and give those names away."""
        word, lower = found[0], found[0].lower()
        is_listed = fold(word) in self._words
        if not word.islower():
            if lower in word_lists(self._language).function_words:
                return is_listed and len(word) > 2
            # In Finnish most surnames are words, so their case forms are too.
            return is_listed or self._language == "fi" or not is_ordinary(lower, self._language)
        before = found.string[max(0, found.start() - 30) : found.start()]
        after = found.string[found.end() : found.end() + 9].partition("\n")[0]
        is_alone = "\n" in before and not any(map(str.isalnum, before.rpartition("\n")[2] + after))
        if is_listed and (is_alone or _SIGNING.search(before)):
            return True
        languages = {self._language} if is_listed else {self._language, "fi"}
        return not any(is_ordinary(lower, language) for language in languages)


def split_at_masks(text: str) -> list[str]:
    """Every second piece is a mask."""
    return re.split(f"({_PLACEHOLDER.pattern})", text)


def plain_lines(text: str) -> str:
    """Label Studio shows CRLF as two breaks."""
    return re.sub(r"\r\n?", "\n", text)


def _is_one_name(gap: str) -> bool:
    return bool(_WITHIN_NAME.fullmatch(gap)) and gap != ". "


def _replaced(text: str, start: int, end: int, found: Sequence[tuple[int, int, str]]) -> str:
    pieces = []
    for first, last, mask in found:
        if first < end and start < last:
            covered = text[max(first, start) : min(last, end)]
            # A name can span two sentences, and the gap between them stays a gap.
            pieces += [text[start:first], mask if covered.strip() else covered]
            start = last
    return "".join(pieces) + text[start:end]
