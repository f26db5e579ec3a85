"""Glyphs gathered into rows, and the rows in the order in which they are read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from statistics import median, median_high

from essaygrade.answers.pdf_pages.glyphs import Glyph

_FEWEST_COLUMN_ROWS = 3
_GUTTER = 0.9


class Row:
    def __init__(self, glyphs: list[Glyph]) -> None:
        self.glyphs = sorted(glyphs, key=attrgetter("left"))
        self.inked = inked = [one for one in self.glyphs if one.text != " "]
        self.gaps = [after.left - one.right for one, after in pairwise(inked)]
        self.left = inked[0].left
        self.right: float = max(map(attrgetter("right"), inked))
        self.size = median_high(map(attrgetter("size"), inked))
        # In "x¹²³", most glyphs are small, and it is the large one that is on the line.
        largest = max(inked, key=attrgetter("size"))
        usual = [one.base for one in inked if one.size == self.size]
        self.base = median_high(usual)
        if 1.15 < largest.size / self.size < 1.8 and not largest.is_tall:
            is_apart = abs(largest.base - self.base) > 0.1 * self.size
            if is_apart and largest.text.isalnum():
                self.size, self.base = largest.size, largest.base

    def is_over(self, other: "Row", slack: float = 0) -> bool:
        return self.left - slack < other.right and other.left < self.right + slack


def rows_of(glyphs: Sequence[Glyph], is_right_to_left: bool) -> list[Row]:
    """Word processors draw in reading order, so that order stands unless it plainly is not."""
    rows = _with_late_parts([Row(run) for run in _runs(glyphs) if _has_ink(run)])
    rows = [_once_each(row) for row in rows]
    downwards = sorted(rows, key=lambda row: -row.base)
    side_by_side = sum(
        not upper.is_over(lower) and upper.base - lower.base < 1.2 * upper.size
        for upper, lower in pairwise(downwards)
    )
    return list(_by_columns(rows if side_by_side else downwards, is_right_to_left))


def _has_ink(glyphs: Sequence[Glyph]) -> bool:
    return any(one.text != " " for one in glyphs)


def _is_level(one: Glyph | Row, other: Glyph | Row) -> bool:
    small, large = sorted((one.size, other.size))
    return abs(one.base - other.base) < 0.6 * min(large, 1.6 * small)


def _runs(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    run: list[Glyph] = []
    anchor = None
    for glyph in glyphs:
        if anchor and glyph.base != anchor.base and not _is_level(glyph, anchor):
            yield run
            run, anchor = [], None
        if anchor is None or (glyph.size > 1.05 * anchor.size and glyph.text != " "):
            anchor = glyph
        run.append(glyph)
    yield run


def _with_late_parts(rows: Sequence[Row]) -> list[Row]:
    """Accents, powers and the words in blanks may be drawn after the rest of the page."""
    whole: list[Row] = []
    at_height = defaultdict[int, list[int]](list)
    for row in rows:
        band = int(row.base // 12)
        for place in (*at_height[band], *at_height[band - 1], *at_height[band + 1]):
            other = whole[place]
            if _is_level(row, other) and row.is_over(other, 0.5 * min(row.size, other.size)):
                whole[place] = Row(other.glyphs + row.glyphs)
                break
        else:
            at_height[band].append(len(whole))
            whole.append(row)
    return whole


def _once_each(row: Row) -> Row:
    """Without the copies that fake bold or a shadow. PDFium drops only those drawn in a row."""
    kept, last = [], dict[str, Glyph]()
    for glyph in row.glyphs:
        other, reach = last.get(glyph.text), 0.25 * glyph.size
        if other and (across := glyph.left - other.left) < reach:
            down = abs(glyph.base - other.base)
            if down < reach and (down > 0.1 * reach or across < 0.45 * (glyph.right - glyph.left)):
                continue
        last[glyph.text] = glyph
        kept.append(glyph)
    return row if len(kept) == len(row.glyphs) else Row(kept)


def _by_columns(rows: Sequence[Row], is_right_to_left: bool) -> Iterator[Row]:
    """Parts columns of prose that were drawn across the page, a row at a time."""
    start = 0
    while start < len(rows):
        for left, right in _gaps(rows[start]):
            end, middle = _gutter(rows, start, left, right)
            sides = [
                [Row(part) for row in rows[start:end] if _has_ink(part := _side(row, middle, side))]
                for side in (is_right_to_left, not is_right_to_left)
            ]
            if _is_prose(sides[0], _FEWEST_COLUMN_ROWS) and _is_prose(sides[1], 2):
                for column in sides:
                    yield from _by_columns(column, is_right_to_left)
                start = end
                break
        else:
            yield rows[start]
            start += 1


def _side(row: Row, middle: float, is_right: bool) -> list[Glyph]:
    return [one for one in row.glyphs if (one.left > middle) == is_right]


def _gaps(row: Row) -> list[tuple[float, float]]:
    if max(row.gaps, default=0) <= (width := _GUTTER * row.size):
        return []
    gaps = [(a.right, b.left) for a, b in pairwise(row.inked) if b.left - a.right > width]
    # A row with more is a table's.
    return gaps if len(gaps) < 4 else []


def _gutter(rows: Sequence[Row], start: int, left: float, right: float) -> tuple[int, float]:
    """How far down a gap goes, and where it is."""
    end, width = start + 1, _GUTTER * rows[start].size
    while end < len(rows) and 0 < rows[end - 1].base - rows[end].base < 4 * rows[end].size:
        inked = rows[end].inked
        near = max([left, *(one.right for one in inked if one.left < right - width)])
        far = min([right, *(one.left for one in inked if one.left >= right - width)])
        if far - near < width:
            break
        left, right, end = near, far, end + 1
    return end, (left + right) / 2


def _is_prose(rows: Sequence[Row], fewest: int) -> bool:
    """Whether the rows are long, even, and mostly begin within a sentence, unlike a table's."""
    if len(rows) < fewest:
        return False
    widths = [row.right - row.left for row in rows[:-1]]
    starts = [row.inked[0].text for row in rows[1:]]
    running_on = sum(start.isalpha() and not start.isupper() for start in starts)
    is_even = median(widths) > max(8 * rows[0].size, 0.8 * max(widths))
    return is_even and running_on > len(starts) / 2
