"""Rules that change what text means, and mathematics that cannot be read line by line."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from essaygrade.answers.pdf_pages.direction import RIGHT_TO_LEFT
from essaygrade.answers.pdf_pages.found import UNSPACED
from essaygrade.answers.pdf_pages.geometry import Box
from essaygrade.answers.pdf_pages.glyphs import Glyph
from essaygrade.answers.pdf_pages.rows import Row

_BAND = 16
_LONGEST_OVERLINE = 12
_BRACKET_PIECE = re.compile("[\u239b-\u23b7\u2320\u2321]")
# Among right-to-left words these are mirrored, and nothing says whether a file has undone that.
_ONE_WAY_SIGN = re.compile("[<>≤≥≪≫⊂⊃⊆⊇∈∋]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SHORTEST_VERTICAL_TEXT = 6
# PDFium cuts a string off at 32,767 bytes, and a glyph may take two.
_LONGEST_ROW = 16_000


class Ruled:
    """A page's level rules, each with the glyphs near it. Lengths are in sizes of the font."""

    def __init__(self, rules: Sequence[Box], glyphs: Sequence[Glyph]) -> None:
        self._rules = rules
        self._level = [rule for rule in rules if rule.width > max(rule.height, 2)]
        self._bands = defaultdict[int, list[Glyph]](list)
        for glyph in glyphs if self._level else ():
            if glyph.text != " " and not glyph.is_mark:
                self._bands[int(glyph.base // _BAND)].append(glyph)

    def struck(self) -> Iterator[Glyph]:
        for rule in self._level:
            crossed = _within(rule, self._near(rule, -0.5, -0.15))
            # One that goes far beyond the words is the paper's.
            if crossed and _spare(rule, crossed) < 4 and not self._is_bar(rule):
                yield from crossed

    def has_bar(self) -> bool:
        """Whether there is a fraction's, a root's or a mean's."""
        return any(map(self._is_bar, self._level))

    def _is_bar(self, rule: Box) -> bool:
        beside = self._near(rule, -1.2, 0.3, slack=1)
        if any(one.text == "√" and abs(one.right - rule.left) < one.size / 3 for one in beside):
            return True
        below = _within(rule, around_below := self._near(rule, -1.3, -0.5, slack=0.15))
        above = _within(rule, around_above := self._near(rule, -0.05, 0.8, slack=0.15))
        if not below or self._is_underline(rule, above):
            return False
        size, middle = max(one.size for one in below), (rule.bottom + rule.top) / 2
        drop = (middle - max(one.base for one in below)) / size
        rise = (min(one.base for one in above) - middle) / size if above else 1
        is_fraction = (
            bool(above)
            and rise > 0.12
            and (above, below) == (around_above, around_below)
            and all(_is_centred(rule, part) for part in (above, below))
            and min(_spare(rule, above), _spare(rule, below)) < 0.8
        )
        is_overline = (
            rise > 0.4
            and drop < 0.95
            and below == around_below
            and abs(_spare(rule, below)) < 0.4
            and rule.width < _LONGEST_OVERLINE * size
        )
        return (is_fraction or is_overline) and not self._is_border(rule)

    def _is_underline(self, rule: Box, above: Sequence[Glyph]) -> bool:
        """Whether it is exactly as long as some words in a line that goes on beside it."""
        if len(above) < 4 or abs(_spare(rule, above)) > 0.3:
            return False
        beside = self._near(rule, -0.05, 0.8, slack=0.6)
        return sum(one.base == above[0].base for one in beside) > len(above)

    def _near(self, rule: Box, lowest: float, highest: float, slack: float = 0) -> list[Glyph]:
        middle = (rule.bottom + rule.top) / 2
        band = int(middle // _BAND)
        return [
            one
            for near in range(band - 2, band + 2)
            for one in self._bands.get(near, ())
            if lowest < (one.base - middle) / one.size <= highest
            and rule.left - slack * one.size < one.right
            and one.left < rule.right + slack * one.size
        ]

    def _is_border(self, rule: Box) -> bool:
        """Whether another rule turns or goes on from one of its ends."""
        middle = (rule.left + rule.right) / 2
        return any(
            other.holds(end, rule.top, slack=1.5) and not other.holds(middle, rule.top, slack=0.5)
            for other in self._rules
            for end in (rule.left, rule.right)
        )


def _within(rule: Box, glyphs: Sequence[Glyph]) -> list[Glyph]:
    return [one for one in glyphs if rule.left < one.middle < rule.right]


def _sides(glyphs: Sequence[Glyph]) -> tuple[float, float]:
    return min(one.left for one in glyphs), max(one.right for one in glyphs)


def _spare(rule: Box, glyphs: Sequence[Glyph]) -> float:
    left, right = _sides(glyphs)
    return (rule.width - (right - left)) / glyphs[0].size


def _is_centred(rule: Box, glyphs: Sequence[Glyph]) -> bool:
    return abs(sum(_sides(glyphs)) - rule.left - rule.right) < 0.6 * glyphs[0].size


def runs_downwards(glyphs: Sequence[Glyph]) -> bool:
    """Whether Chinese or Japanese is set vertically. The glyphs are in the order of drawing."""
    unspaced = [one for one in glyphs if one.text > "~" and _UNSPACED.match(one.text)]
    steps = (
        abs(one.left - after.left) < 0.3 * one.size and 0 < one.base - after.base < 1.3 * one.size
        for one, after in pairwise(unspaced)
    )
    return sum(steps) >= _SHORTEST_VERTICAL_TEXT


def is_jumbled(rows: Sequence[Row]) -> bool:
    """Whether there are tall signs, powers of powers, a dropped capital, or stacked text."""
    for row in rows:
        text = "".join([one.text for one in row.glyphs])
        if _ONE_WAY_SIGN.search(text) and RIGHT_TO_LEFT.search(text):
            return True
        if _BRACKET_PIECE.search(text):
            return True
        if len(row.glyphs) > _LONGEST_ROW or any(map(attrgetter("is_tall"), row.glyphs)):
            return True
        if max(map(attrgetter("size"), row.inked)) > 2.2 * row.size:
            return True
        for one, following in pairwise([one for one in row.glyphs if one.level]):
            is_nested = abs(one.base - following.base) > 0.15 * one.size
            if one.level == following.level and is_nested and following.left < one.right + 2:
                return True
    for one_row, other in pairwise(rows):
        small, large = sorted((one_row.size, other.size))
        is_close = abs(one_row.base - other.base) < min(0.8 * large, 1.4 * small)
        if is_close and one_row.is_over(other, slack=small / 2):
            return True
    return False
