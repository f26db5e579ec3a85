"""What goes between the end of a wrapped line and the start of the next."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import simplemma

from essaygrade.answers.pdf_pages.found import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")
_LONGEST_WORD = 100
_DICTIONARIES = ("en", "fi", "de", "sv")


class Joiner:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._words = set(re.findall(r"[\w-]+", " ".join(lines).casefold()))

    def joined(self, text: str, following: str) -> str:
        if _is_unspaced(text[-1:], following[0]):
            return text + following
        last = text.rpartition(" ")[2]
        if len(last) < 2 or last[-1] not in "-‐–—":
            return f"{text} {following}"
        halves = _halves(last, following)
        if halves and self._is_one_word(*halves):
            return text[:-1] + following
        return text + following

    def _is_one_word(self, head: str, tail: str) -> bool:
        """Whether the hyphen between them is the printer's, as in "exam-ple", or the student's."""
        verdict = self._by_spelling(head, tail)
        return self._is_hyphenated if verdict is None else verdict

    @cached_property
    def _is_hyphenated(self) -> bool:
        breaks = (_halves(*pair) for pair in pairwise(self._lines))
        return sum(bool(halves and self._by_spelling(*halves)) for halves in breaks) > 1

    def _by_spelling(self, head: str, tail: str) -> bool | None:
        """None for "under-stand", which could be either, and for words that are not known."""
        if f"{head}-{tail}".casefold() in self._words:
            return False
        if (head + tail).casefold() in self._words:
            return True
        for language in _DICTIONARIES:
            is_word = simplemma.is_known(head + tail, language)
            if simplemma.is_known(head, language) and simplemma.is_known(tail, language):
                return None if is_word else False
            if is_word:
                return True
        return None


def _halves(text: str, following: str) -> tuple[str, str] | None:
    head = re.search(r"([^\W\d_]+)[-‐]$", text[-_LONGEST_WORD:])
    tail = re.match(r"[^\W\d_]+", following)
    return (head[1], tail[0]) if head and tail and tail[0].islower() else None


def _is_unspaced(end: str, start: str) -> bool:
    """Chinese and Japanese take no space beside a number or a Latin word either."""
    unspaced = _UNSPACED.findall(end + start)
    return len(unspaced) == 2 or any(letter >= "\u2e80" for letter in unspaced)
