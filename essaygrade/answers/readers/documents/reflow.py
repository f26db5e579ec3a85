"""From a PDF's printed lines back to the paragraphs that the student typed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import simplemma

_PAGE_NUMBER = re.compile(
    r"[-–—(\[ ]*(?:(?:page|p\.|sivu|seite|sida|página)[ :]*)?(\d{1,3})"
    r"(?: ?(?:/|of|von|av|de|\() ?\d{1,3})?[-–—)\] ]*(?:\| ?p ?a ?g ?e)?",
    re.IGNORECASE,
)
_NAME_AND_NUMBER = re.compile(r"\D{2,40} (\d{1,3})")
# Word's own bullets are in a font's private area.
_BULLET = re.compile(r"[•▪◦●○■‣\uf000-\uf0ff\ufffd\x7f](?: |$)")
_LIST_MARKER = re.compile(r"(?:\d{1,2}[.)]|[-–*]) ")
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’»)\]]*$")
# Of a page's height: where a header may be, and where the body never is.
_EDGE_SHARE, _MARGIN_SHARE = 0.12, 0.07
_LONGEST_WORD = 100
_MOST_EDGE_LINES = 100
_DICTIONARIES = ("en", "fi", "de", "sv")


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    left: float
    right: float
    base: float
    """Upwards from the foot of the page."""
    size: float
    first_word_width: float
    page_height: float

    @property
    def is_in_margin(self) -> bool:
        return not _MARGIN_SHARE < self.base / self.page_height < 1 - _MARGIN_SHARE


def without_margins(pages: Sequence[Sequence[Line]]) -> list[Line]:
    """The lines, less page numbers and the headers and footers that repeat."""
    edges = [_edge_lines(page) for page in pages]
    pages_with = defaultdict(set)
    for number, lines in enumerate(edges):
        for line in lines:
            pages_with[_signature(line)].add(number)
    dropped = set()
    for number, (page, lines) in enumerate(zip(pages, edges, strict=True), 1):
        for line in lines:
            repeats = len(pages_with[_signature(line)]) >= max(2, len(pages) / 2)
            if (repeats or _is_page_number(line, number)) and _stands_apart(line, page):
                dropped.add(line)
    every = [line for page in pages for line in page]
    # An answer may be nothing but a number.
    return [line for line in every if line not in dropped] or every[:1]


def _edge_lines(page: Sequence[Line]) -> list[Line]:
    heights = sorted({round(line.base) for line in page})
    outermost = {*heights[:2], *heights[-2:]}
    lines = [
        line
        for line in page
        if round(line.base) in outermost
        and not _EDGE_SHARE < line.base / line.page_height < 1 - _EDGE_SHARE
    ]
    # Each is then compared with the whole page.
    return lines[:_MOST_EDGE_LINES]


def _is_page_number(line: Line, number: int) -> bool:
    found = _PAGE_NUMBER.fullmatch(line.text)
    if not found and line.is_in_margin:
        found = _NAME_AND_NUMBER.fullmatch(line.text)
    # A title page may not be counted.
    return found is not None and abs(int(found[1]) - number) <= 2


def _signature(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "#", line.text), round(line.base)


def _stands_apart(line: Line, page: Sequence[Line]) -> bool:
    """Whether it is not simply the body's first or last line, such as a wrapped "42"."""
    is_flush = line.left < min(other.left for other in page) + 1
    is_close = any(0 < abs(other.base - line.base) < 1.6 * line.size for other in page)
    return line.is_in_margin or not (is_flush and is_close)


def paragraphs(lines: Sequence[Line]) -> Iterator[str]:
    if not lines:
        return
    measure = _Measure(lines)
    words = set(re.findall(r"[\w-]+", " ".join(line.text for line in lines).casefold()))
    paragraph, start = _unbulleted(lines[0].text), lines[0]
    for line, following in pairwise(lines):
        if measure.is_wrapped(line, following, start):
            paragraph = _joined(paragraph, following.text, words)
        else:
            yield paragraph
            paragraph, start = _unbulleted(following.text), following
    yield paragraph


class _Measure:
    """How one document sets its lines."""

    def __init__(self, lines: Sequence[Line]) -> None:
        steps = sorted(_step(*pair) for pair in pairwise(lines) if _step(*pair) > 0.8)
        self.line_step = steps[len(steps) // 4] if steps else 0
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        # Lines that plainly run on show where the margin is, however they were wrapped.
        reaches = [
            _reach(line, following)
            for line, following in pairwise(lines)
            if following.text[0].islower()
            and not _SENTENCE_END.search(line.text)
            and not self._has_gap(line, following)
            and line.right - left > 0.7 * (right - left)
        ]
        is_exact = sum(reach >= right for reach in reaches) >= 0.9 * len(reaches)
        self.margin = right if is_exact else min(reaches)
        # With only a few short lines, the longest says nothing about the margin.
        self.has_margin = right - left > 15 * lines[0].size or len(reaches) > 2

    def is_wrapped(self, line: Line, following: Line, start: Line) -> bool:
        """Whether `following` goes on with the paragraph that began at `start`."""
        if _BULLET.match(following.text) or abs(line.size - following.size) > 0.1 * line.size:
            return False
        is_closed = bool(_SENTENCE_END.search(line.text))
        # The first line of a list item or a reference hangs out to the left of the rest.
        is_indented = following.left > line.left + line.size / 2 and (
            is_closed or line is not start
        )
        is_next_column = following.base > line.base and following.left > line.right
        if self._has_gap(line, following) or (is_indented and not is_next_column):
            return False
        if _LIST_MARKER.match(following.text) and (is_closed or _LIST_MARKER.match(start.text)):
            return False
        return self.has_margin and _reach(line, following) >= self.margin

    def _has_gap(self, line: Line, following: Line) -> bool:
        return _step(line, following) > 1.15 * self.line_step + 0.05


def _step(line: Line, following: Line) -> float:
    return (line.base - following.base) / max(line.size, 1)


def _reach(line: Line, following: Line) -> float:
    """Where the line would have ended with the next word on it."""
    return line.right + 0.35 * line.size + following.first_word_width


def _unbulleted(text: str) -> str:
    return text[1:].lstrip() if _BULLET.match(text) else text


def _joined(text: str, following: str, words: set[str]) -> str:
    last = text.rpartition(" ")[2]
    if len(last) < 2 or last[-1] not in "-‐\u00ad–—":
        return f"{text} {following}"
    head = re.search(r"([^\W\d_]+)[-‐]$", last[-_LONGEST_WORD:])
    tail = re.match(r"[^\W\d_]+", following)
    if head and tail and tail[0].islower() and _is_one_word(head[1], tail[0], words):
        return text[:-1] + following
    return text + following


def _is_one_word(head: str, tail: str, words: set[str]) -> bool:
    """Whether the hyphen between them is the printer's, as in "exam-ple", or the student's."""
    if f"{head}-{tail}".casefold() in words:
        return False
    if (head + tail).casefold() in words:
        return True
    for language in _DICTIONARIES:
        if simplemma.is_known(head, language) and simplemma.is_known(tail, language):
            return False
        if simplemma.is_known(head + tail, language):
            return True
    return False
