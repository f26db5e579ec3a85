"""The names, phrases and numbers that an instructor has asked to have masked."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from annotation.masking.replacing import NAME, NUMBER, Found
from annotation.masking.strangers import common_names
from ml.text.name_forms import Inflections, fold
from ml.text.names import WORD, KnownNames
from ml.text.words import is_known, is_ordinary

_RUN = re.compile(r"[^\W\d_]+|\d")
_BETWEEN = r"\s*+(?:[^\w\s]|_){0,3}+\s*+"
# With fewer, "12" would take the middle out of "3.12.2024".
_DIGITS_IN_A_NUMBER = 5


class Listed:
    """Finds the entries of an instructor's list in a text.

    An entry of several words is masked as a whole, however it is spaced, capitalised or bent.
    """

    def __init__(self, entries: Iterable[str], language: str) -> None:
        self._language = language
        self.names: list[str] = []
        """The words that are masked alone too, in all their forms."""
        self._patterns: list[tuple[re.Pattern[str], str]] = []
        self._phrases: set[tuple[str, ...]] = set()
        for entry in entries:
            if WORD.fullmatch(entry):
                self.names.append(entry)
            elif runs := _RUN.findall(entry):
                mask = NUMBER if any(map(str.isdigit, runs)) else NAME
                self._patterns.append((_pattern(entry, runs), mask))
                if mask == NAME:
                    self._phrases.add(tuple(map(fold, runs)))
                    alone = (one for one in runs if _is_only_a_name(one, language))
                    self.names += [entry] if _is_person(runs) else alone
        self._inflections = Inflections(word for phrase in self._phrases for word in phrase)

    def is_in(self, text: str) -> bool:
        return any(self.find(text)) or bool(self._known.names_in(text))

    @cached_property
    def _known(self) -> KnownNames:
        return KnownNames(self.names, [], self._language)

    def find(self, text: str) -> Iterator[Found]:
        for pattern, mask in self._patterns:
            yield from ((*one.span(), mask) for one in pattern.finditer(text))
        words = list(WORD.finditer(text)) if self._phrases else []
        bases = [self._inflections.base(one[0]) for one in words]
        for length in {len(phrase) for phrase in self._phrases}:
            for place in range(len(words) - length + 1):
                if tuple(bases[place : place + length]) in self._phrases:
                    yield words[place].start(), words[place + length - 1].end(), NAME


def _pattern(entry: str, runs: list[str]) -> re.Pattern[str]:
    is_loose = not all(map(str.isdigit, runs)) or len(runs) >= _DIGITS_IN_A_NUMBER
    body = _BETWEEN.join(map(re.escape, runs)) if is_loose else re.escape(entry)
    return re.compile(rf"(?<![^\W_])[+@(]?{body}(?![^\W_])", re.IGNORECASE)


def _is_person(words: list[str]) -> bool:
    is_like_a_name = 1 < len(words) <= 3 and all(one.istitle() for one in words)
    has_surname = len(words) == 2 and fold(words[-1]) in common_names("last")
    return is_like_a_name and (has_surname or fold(words[0]) in common_names("first"))


def _is_only_a_name(word: str, language: str) -> bool:
    # German writes every noun with a capital, so its dictionary cannot tell one from a name.
    is_noun = language == "de" and is_known(word, language)
    return len(word) > 2 and not (is_noun or is_ordinary(word.lower(), language))
