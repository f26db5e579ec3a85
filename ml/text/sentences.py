"""Splitting an answer into sentences, as students write them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import sentencex

from ml.text.formulas import masked
from ml.text.inline_lists import BULLETS, item_starts
from ml.text.languages import detect_language, word_lists

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_LIST_MARKER = re.compile(rf"(?:[-*–—·{BULLETS}]\s*|\(?(?:\d{{1,2}}|[a-zA-Z])[.)]\s+)(?=\S)")
_CLOSED = re.compile(r"[.!?:…][\"'”’»)\]]*$")
_ANY_STOP = re.compile(r"[.!?]")
_STOP = re.compile(r"(?<![\w.])([^\W\d]+)[.!?]\s+(?=[^\W\d])")
_INSIDE_CLOCK_TIME = re.compile(r"\b[ap]\. ?(?=m\b)", re.IGNORECASE)
_LONGEST_ABBREVIATION = 5
_WRAPPED_LINE_LENGTH = 40
# sentencex's time grows with the square of the quotation marks that are never closed.
_WINDOW = 20_000


class Span(NamedTuple):
    """Code-point offsets, so that `text[start:end]` is the passage."""

    start: int
    end: int


def split_sentences(text: str, language: str | None = None) -> list[Span]:
    """The sentences in order. Between them they hold everything but white space.

    List items and unpunctuated lines are sentences; a line that was merely wrapped is not.
    No sentence ends inside a LaTeX formula.
    """
    language = language or detect_language([text])
    text = masked(text)
    spans: list[Span] = []
    last_has_words = False
    for block in _items(text, language):
        for piece in _split_block(text, block, language):
            has_words = _has_words(text, piece)
            if spans and not (has_words and last_has_words):
                spans[-1] = Span(spans[-1].start, piece.end)
            else:
                spans.append(piece)
            last_has_words |= has_words
    return spans


def _items(text: str, language: str) -> Iterator[Span]:
    """The blocks, each cut at the items of a list that is run together in it."""
    function_words = word_lists(language).function_words
    for start, end in _blocks(text, language):
        cuts = (start + cut for cut in item_starts(text[start:end], function_words) if cut)
        yield from (_trimmed(text, *edges) for edges in pairwise([start, *cuts, end]))


def _blocks(text: str, language: str) -> list[Span]:
    """Lines, with wrapped ones joined."""
    lines = [_trimmed(text, *match.span()) for match in _LINE.finditer(text) if match[0].strip()]
    blocks: list[Span] = []
    has_stop = False
    # Backwards, since a line is wrapped only if what follows it ends as a sentence does.
    for line in reversed(lines):
        if has_stop and _continues(text, line, blocks[-1], language):
            blocks[-1] = Span(line.start, blocks[-1].end)
        else:
            blocks.append(line)
            has_stop = bool(_ANY_STOP.search(text, *line))
    return blocks[::-1]


def _continues(text: str, line: Span, following: Span, language: str) -> bool:
    before, next_letter = text[slice(*line)], text[following.start]
    if _CLOSED.search(before) or _LIST_MARKER.match(text, *following):
        return False
    if len(before) < _WRAPPED_LINE_LENGTH:
        return False
    dangling = before.endswith(",") or before.split()[-1] in word_lists(language).function_words
    new_paragraph = text.count("\n", line.end, following.start) > 1
    if new_paragraph:
        return dangling and next_letter.islower()
    return dangling or next_letter.islower()


def _split_block(text: str, block: Span, language: str) -> Iterator[Span]:
    marker = _LIST_MARKER.match(text, *block)
    body_start = marker.end() if marker else block.start
    body = re.sub(r"[\s\ud800-\udfff]", " ", text[body_start : block.end])
    # The dots that are left begin no item, but sentencex would cut at them.
    body = re.sub(f"[{BULLETS}]", "×", body)
    cuts = set(_sentence_starts(body, language))
    cuts.update(stop.end() for stop in _STOP.finditer(body) if _is_whole_word(stop[1], language))
    cuts -= {gap.end() for gap in _INSIDE_CLOCK_TIME.finditer(body)}
    edges = [block.start, *(body_start + cut for cut in sorted(cuts) if cut), block.end]
    for start, end in zip(edges, edges[1:], strict=False):
        if text[start:end].strip():
            yield _trimmed(text, start, end)


def _sentence_starts(body: str, language: str) -> Iterator[int]:
    offset = 0
    while True:
        found = sentencex.get_sentence_boundaries(language, body[offset : offset + _WINDOW])
        starts = [offset + one["start_index"] for one in found if one["start_index"]]
        if offset + _WINDOW >= len(body):
            yield from starts
            return
        # Towards the window's end, a quotation may only seem to be open.
        sure = [start for start in starts if start < offset + _WINDOW * 0.75]
        yield from sure
        is_far_enough = bool(sure) and sure[-1] > offset + _WINDOW // 4
        offset = sure[-1] if is_far_enough else offset + _WINDOW // 2


def _is_whole_word(word: str, language: str) -> bool:
    """Whether a full stop after this word surely ends a sentence.

    sentencex takes "me." for Maine, and waits for a capital letter that hurried writers omit.
    """
    common = len(word) > 1 and word in word_lists(language).function_words
    return common or len(word) > _LONGEST_ABBREVIATION and word != "approx"


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return Span(end - len(piece.lstrip()), start + len(piece.rstrip()))


def _has_words(text: str, span: Span) -> bool:
    return any(character.isalpha() for character in text[slice(*span)])
