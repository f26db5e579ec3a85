"""From a PDF's printed lines back to the paragraphs that the student typed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from essaygrade.answers.pdf_pages.columns import column_numbers
from essaygrade.answers.pdf_pages.found import Line, Page
from essaygrade.answers.pdf_pages.joining import Joiner

# Word's own bullets are in a font's private area, so they have no name.
_BULLET = re.compile(r"[•▪◦●○■‣\ufffd](?: |$)")
_TICK_BOX = re.compile("[☒☐] ")
_LIST_MARKER = re.compile(r"(?:\d{1,2}[.)]|[-–*]) ")
_NUMBER = re.compile(r"\d{1,2}(?=[.)] )")
_SENTENCE_END = re.compile(r"[.!?:…。！？؟][\"'”’»)\]」』]*$")
# In sizes of the font.
_NARROWEST_PAGE, _NARROWEST_COLUMN = 15, 8


def paragraphs(pages: Sequence[Page]) -> Iterator[str]:
    lines: list[Line] = []
    columns: list[tuple[int, int]] = []
    added = defaultdict[int, list[str]](list)
    for number, page in enumerate(pages):
        start = len(lines)
        for line in page.lines:
            if line.is_added:
                added[len(lines)].append(line.text)
            else:
                lines.append(line)
        columns += [(number, one) if one else (0, 0) for one in column_numbers(lines[start:])]
        lines[start:] = [_from_the_left(line, page) for line in lines[start:]]
    yield from added[0]
    if not lines:
        return
    layout = _Layout(lines, columns)
    joiner = Joiner([line.text for line in lines])
    paragraph, start, notes = _unbulleted(lines[0].text), 0, []
    for place, (line, following) in enumerate(pairwise(lines), 1):
        notes += added[place]
        # A note in the margin waits for the end of the sentence that it is beside.
        is_parted = bool(added[place]) and not _runs_on(line, following)
        if not is_parted and layout.is_wrapped(place, start):
            paragraph = joiner.joined(paragraph, following.text)
        else:
            yield from (paragraph, *notes)
            paragraph, start, notes = _unbulleted(following.text), place, []
    yield from (paragraph, *notes, *added[len(lines)])


def _from_the_left(line: Line, page: Page) -> Line:
    if not line.is_right_to_left:
        return line
    return line._replace(left=page.width - line.right, right=page.width - line.left)


class _Measure:
    """Where the lines of one column, or those that cross the page, begin and end."""

    def __init__(self, lines: Sequence[Line], line_step: float, is_column: bool) -> None:
        narrowest, long = (_NARROWEST_COLUMN, 0.55) if is_column else (_NARROWEST_PAGE, 0.7)
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        # Lines that plainly run on show where the margin is, however they were wrapped.
        reaches = [
            _reach(line, following)
            for line, following in pairwise(lines)
            if _runs_on(line, following)
            and not _has_gap(line, following, line_step)
            and line.right - left > long * (right - left)
        ]
        is_exact = sum(reach >= right for reach in reaches) >= 0.9 * len(reaches)
        self.left, self.width = left, right - left
        self.margin = right if is_exact else min(reaches)
        self.running_on = len(reaches)
        # With only a few short lines, the longest says nothing about the margin.
        self.has_margin = right - left > narrowest * lines[0].size or len(reaches) > 2

    def is_full(self, line: Line, following: Line) -> bool:
        return self.has_margin and _reach(line, following) >= self.margin


class _Layout:
    """How one document sets its lines."""

    def __init__(self, lines: Sequence[Line], columns: Sequence[tuple[int, int]]) -> None:
        self._lines = lines
        self._step = _line_step(lines)
        members = defaultdict(list)
        for line, column in zip(lines, columns, strict=True):
            members[column].append(line)
        measures = {
            column: _Measure(own, self._step, is_column=any(column))
            for column, own in members.items()
        }
        self._measures = [measures[column] for column in columns]
        numbers = {n: int(m[0]) for n, line in enumerate(lines) if (m := _NUMBER.match(line.text))}
        self._numbered = {b for a, b in pairwise(numbers) if numbers[b] == numbers[a] + 1}
        self._narrow = dict(self._narrow_blocks())

    def is_wrapped(self, place: int, start: int) -> bool:
        """Whether the line at `place` goes on with the paragraph that began at `start`."""
        line, following = self._lines[place - 1 : place + 1]
        measure, next_measure = self._measures[place - 1 : place + 1]
        if _BULLET.match(following.text) or _TICK_BOX.match(following.text):
            return False
        if abs(line.size - following.size) > 0.1 * line.size:
            return False
        if (line.is_tabbed or following.is_tabbed) and not _runs_on(line, following):
            return False
        is_long = line.right - measure.left > 0.7 * measure.width
        is_at_top = following.base > line.base
        if is_at_top and is_long and measure.running_on and _runs_on(line, following):
            return True
        is_closed = bool(_SENTENCE_END.search(line.text))
        indent = (following.left - next_measure.left) - (line.left - measure.left)
        # The first line of a list item or a reference hangs out to the left of the rest.
        is_indented = indent > line.size / 2 and (is_closed or place - 1 != start)
        if _has_gap(line, following, self._step) or is_indented:
            return False
        if _LIST_MARKER.match(following.text) and (
            is_closed or _LIST_MARKER.match(self._lines[start].text) or place in self._numbered
        ):
            return False
        # What begins a column anew may be a table's next cell, or the text under a title.
        if measure is not next_measure and place - 1 == start and not _runs_on(line, following):
            return False
        narrow = self._narrow.get(place - 1)
        return measure.is_full(line, following) or bool(narrow and narrow.is_full(line, following))

    def _narrow_blocks(self) -> Iterator[tuple[int, _Measure]]:
        """A quotation, a lone column or the text beside a picture has a margin of its own."""
        lines = self._lines
        ends = [
            place
            for place, pair in enumerate(pairwise(lines), 1)
            if _step(*pair) < 0 or _has_gap(*pair, self._step)
        ]
        for start, end in pairwise([0, *ends, len(lines)]):
            block = lines[start:end]
            measure = _Measure(block, self._step, is_column=True)
            narrowest, widest = _NARROWEST_COLUMN * block[0].size, 0.9 * self._measures[start].width
            is_prose = any(_SENTENCE_END.search(line.text) for line in block) or len(block) > 5
            is_prose &= measure.running_on >= max(2, len(block) / 2)
            if is_prose and narrowest < measure.width < widest:
                yield from ((place, measure) for place in range(start, end))


def _line_step(lines: Sequence[Line]) -> float:
    """That of the prose, which may be double-spaced beside lists and tables that are not."""
    pairs = [pair for pair in pairwise(lines) if _step(*pair) > 0.8]
    long = 0.7 * max(line.right - line.left for line in lines)
    prose = [(a, b) for a, b in pairs if _runs_on(a, b) and a.right - a.left > long]
    steps = sorted(_step(*pair) for pair in (prose if len(prose) > 3 else pairs))
    return steps[len(steps) // (2 if len(prose) > 3 else 4)] if steps else 0


def _runs_on(line: Line, following: Line) -> bool:
    first = following.text[0]
    return first.isalpha() and not first.isupper() and not _SENTENCE_END.search(line.text)


def _has_gap(line: Line, following: Line, line_step: float) -> bool:
    return _step(line, following) > 1.15 * line_step + 0.05


def _step(line: Line, following: Line) -> float:
    return (line.base - following.base) / max(line.size, 1)


def _reach(line: Line, following: Line) -> float:
    """Where the line would have ended with the next word on it."""
    return line.right + 0.35 * line.size + following.first_word_width


def _unbulleted(text: str) -> str:
    return text[1:].lstrip() if _BULLET.match(text) else text
