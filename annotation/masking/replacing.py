"""Putting masks in place of parts of a text, and keeping track of its sentences."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ml.text.sentences import Span

NAME, EMAIL, NUMBER = "[name]", "[email]", "[number]"
PHONE, ADDRESS, HANDLE, LINK = "[phone]", "[address]", "[handle]", "[link]"

_MASK = re.compile("|".join(map(re.escape, (NAME, EMAIL, NUMBER, PHONE, ADDRESS, HANDLE, LINK))))
_WITHIN_NAME = re.compile(r"[ \xa0_.'’-]{1,2}")

Found = tuple[int, int, str]
"""A start, an end, and the mask for what is between them."""


class Masked(NamedTuple):
    text: str
    spans: list[Span]


class Replacer(ABC):
    """Puts masks in place of whatever a subclass finds."""

    @abstractmethod
    def find(self, text: str) -> Iterable[Found]:
        """The parts of the text to mask, in any order and perhaps overlapping."""

    def mask(self, text: str) -> str:
        return self.mask_essay(text, []).text

    def mask_essay(self, text: str, sentences: Sequence[Span]) -> Masked:
        """The masked text with plain line ends, and where its sentences then lie."""
        found = merged(text, self.find(text))
        edges = [0, *(edge for span in sentences for edge in span), len(text)]
        pieces, moved, length = [], [], 0
        for start, end in pairwise(edges):
            pieces.append(plain_lines(_replaced(text, start, end, found)))
            length += len(pieces[-1])
            moved.append(length)
        return Masked("".join(pieces), list(map(Span, moved[:-1:2], moved[1::2])))


def merged(text: str, found: Iterable[Found]) -> list[Found]:
    """The parts to mask, in order and apart. A mask that is there already stays as it is."""
    masks = [(*one.span(), one[0]) for one in _MASK.finditer(text)]
    joined: list[Found] = []
    for start, end, mask in sorted([*masks, *found], key=lambda one: (one[0], -one[1])):
        before = joined[-1] if joined else (0, -1, "")
        is_one_name = mask == before[2] == NAME and _is_one_name(text[before[1] : start])
        if start < before[1] or is_one_name:
            joined[-1] = before[0], max(end, before[1]), before[2]
        else:
            joined.append((start, end, mask))
    return joined


def split_at_masks(text: str) -> list[str]:
    """The text in pieces, of which every second is a mask."""
    return re.split(f"({_MASK.pattern})", text)


def plain_lines(text: str) -> str:
    """The text with LF line ends, since Label Studio shows CRLF as two breaks."""
    return re.sub(r"\r\n?", "\n", text)


def _is_one_name(gap: str) -> bool:
    return bool(_WITHIN_NAME.fullmatch(gap)) and gap != ". "


def _replaced(text: str, start: int, end: int, found: Sequence[Found]) -> str:
    pieces = []
    for first, last, mask in found:
        if first < end and start < last:
            covered = text[max(first, start) : min(last, end)]
            # A name can span two sentences, and the gap between them stays a gap.
            pieces += [text[start:first], mask if covered.strip() else covered]
            start = last
    return "".join(pieces) + text[start:end]
