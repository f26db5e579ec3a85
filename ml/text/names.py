"""Finding known people's names and numbers in a text."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise, permutations

from ml.text.languages import word_lists
from ml.text.name_forms import Inflections, fold, spellings
from ml.text.words import is_ordinary

WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\xad\u200b])+")
_CODE = re.compile(r"[^\W_]+(?:[-/.][^\W_]+)*")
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


class KnownNames:
    """Finds known people in a text, by their `names` and `identifiers`.

    Identifiers are emails, usernames and student numbers.
    """

    def __init__(self, names: Iterable[str], identifiers: Iterable[str], language: str) -> None:
        self._language = language
        self._words: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        self._codes: set[str] = set()
        self._unspaced: set[str] = set()
        for name in {*names, *(one.partition("@")[0] for one in identifiers)}:
            self._learn(name)
        self._inflections = Inflections(self._words)

    def names_in(self, text: str) -> list[tuple[int, int]]:
        """Where the text has the names. The places can overlap."""
        unspaced = (one.span() for name in self._unspaced for one in re.finditer(name, text))
        return [*self._names(text), *unspaced]

    def numbers_in(self, text: str) -> Iterator[tuple[int, int]]:
        for one in (one for one in _CODE.finditer(text) if not one[0].isalpha()):
            if self._codes.intersection([one[0].casefold(), *re.split("[-/.]", one[0].casefold())]):
                yield one.span()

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
        written = WORD.findall(plain)[:8]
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

    def _names(self, text: str) -> Iterator[tuple[int, int]]:
        words = [(found, self._inflections.base(found[0])) for found in WORD.finditer(text)]
        for found, base in words:
            is_name = base in self._words and self._is_name_alone(found)
            if is_name or (not found[0][1:].islower() and self._is_run_together(found[0])):
                yield found.span()
        for (one, first), (other, second) in pairwise(words):
            is_plain = (one[0] + other[0]).islower() and text[one.end() : other.start()] != "_"
            is_turned = (second, first) in self._pairs and not is_plain
            if is_turned or (first, second) in self._pairs:
                # In lower case, a single letter is likelier the word "a" than an initial.
                is_article = any(len(word[0]) == 1 and word[0].islower() for word in (one, other))
                if _BETWEEN_NAMES.fullmatch(text, one.end(), other.start()) and not is_article:
                    yield one.start(), other.end()

    def _is_run_together(self, word: str) -> bool:
        """As in a file's name: "LiWei", "AnnaLiisaMakinenEssay"."""
        parts = "".join(f" {letter}" if letter.isupper() else letter for letter in word).split()
        pairs = pairwise(fold(one) for one in parts if len(one) > 1)
        return any(pair in self._pairs or pair[::-1] in self._pairs for pair in pairs)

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
