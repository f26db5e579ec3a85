"""The names, phrases and numbers that an instructor has asked to have masked."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from annotation.masking.replacing import NAME, NUMBER, Found
from ml.text.names import WORD, KnownNames
from ml.text.words import is_known, is_ordinary

_RUN = re.compile(r"[^\W\d_]+|\d")
_BETWEEN = r"[\W_]{0,3}"
# With fewer, "12" would take the middle out of "3.12.2024".
_DIGITS_IN_A_NUMBER = 5


class Listed:
    """An entry of several words is masked as a whole, however it is spaced or capitalised."""

    def __init__(self, entries: Iterable[str], language: str) -> None:
        self._language = language
        self.names: list[str] = []
        """The words that are masked alone too, in all their forms."""
        self._patterns: list[tuple[re.Pattern[str], str]] = []
        for entry in entries:
            if WORD.fullmatch(entry):
                self.names.append(entry)
            elif runs := _RUN.findall(entry):
                mask = NUMBER if any(map(str.isdigit, runs)) else NAME
                self._patterns.append((_pattern(entry, runs), mask))
                if mask == NAME:
                    self.names += [one for one in runs if _is_only_a_name(one, language)]

    def is_in(self, text: str) -> bool:
        return any(self.find(text)) or bool(self._known.names_in(text))

    @cached_property
    def _known(self) -> KnownNames:
        return KnownNames(self.names, [], self._language)

    def find(self, text: str) -> Iterator[Found]:
        for pattern, mask in self._patterns:
            yield from ((*one.span(), mask) for one in pattern.finditer(text))


def _pattern(entry: str, runs: list[str]) -> re.Pattern[str]:
    is_loose = not all(map(str.isdigit, runs)) or len(runs) >= _DIGITS_IN_A_NUMBER
    body = _BETWEEN.join(map(re.escape, runs)) if is_loose else re.escape(entry)
    return re.compile(rf"(?<![^\W_])[+@(]?{body}(?![^\W_])", re.IGNORECASE)


def _is_only_a_name(word: str, language: str) -> bool:
    # German writes every noun with a capital, so its dictionary cannot tell one from a name.
    is_noun = language == "de" and is_known(word, language)
    return len(word) > 2 and not (is_noun or is_ordinary(word.lower(), language))
