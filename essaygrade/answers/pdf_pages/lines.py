"""A row of glyphs as the text that was typed."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from operator import attrgetter

from essaygrade.answers.pdf_pages.direction import RIGHT_TO_LEFT, as_typed, ligature_as_typed
from essaygrade.answers.pdf_pages.found import LEVEL, LOWERED, RAISED, UNSPACED, Line
from essaygrade.answers.pdf_pages.glyphs import ACCENTS, Glyph, folded
from essaygrade.answers.pdf_pages.rows import Row

_UNSPACED = re.compile(f"[{UNSPACED}]")
# In the scripts of India and South-East Asia, a syllable is given the width of its first glyph.
_CLUSTERED = re.compile("[\u0900-\u109f\u1780-\u17ff]")
_LONGEST_MARKER = 3
_DOTTED = {"ı": "i", "ȷ": "j"}
_BLANKS = frozenset("_.…")
# In sizes of the font. A line of Chinese may break almost anywhere.
_UNSPACED_WORD = 2


def line_of(row: Row, is_page_right_to_left: bool) -> Line:
    glyphs = row.glyphs
    letters = "".join([one.text for one in glyphs])
    has_right_to_left = bool(RIGHT_TO_LEFT.search(letters))
    for glyph in glyphs if has_right_to_left else ():
        if RIGHT_TO_LEFT.match(glyph.text) and not glyph.is_field:
            glyph.text = ligature_as_typed(glyph.text)
    if any(map(attrgetter("is_mark"), glyphs)):
        glyphs = _accented(glyphs)
    if sum(map(letters.count, _BLANKS)) > 3:
        glyphs = _without_filled_blanks(glyphs)
    if small := [one for one in glyphs if one.size <= 0.9 * row.size and not one.is_mark]:
        for glyph in small:
            glyph.level = _level(glyph, row)
        glyphs = list(_scripts_together(glyphs))
    glyphs = list(_spaced(glyphs, has_spaces=" " in letters))
    is_from_right = False
    if glyphs and (has_right_to_left or is_page_right_to_left):
        glyphs, is_from_right = as_typed(glyphs, is_page_right_to_left)
    text = " ".join(folded("".join(_pieces(glyphs))).split())
    return Line(
        text,
        row.left,
        row.right,
        row.base,
        row.size,
        _first_word_width(glyphs, row.size),
        is_right_to_left=is_from_right,
        is_tabbed=_is_tabbed(row),
        has_field=any(map(attrgetter("is_field"), glyphs)),
    )


def _is_tabbed(row: Row) -> bool:
    """The spaces of a justified line may be as wide, but they are all alike."""
    gaps = [gap / row.size for gap in row.gaps]
    widest = max(gaps[_LONGEST_MARKER:], default=0)
    return widest > 1.5 and (widest > 6 or any(0.15 < gap < widest / 2 for gap in gaps))


def _level(glyph: Glyph, row: Row) -> int:
    rise = (glyph.base - row.base) / row.size
    return 1 if rise > 0.15 else -1 if rise < -0.06 else 0


def _accented(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """With each accent on the letter that it is drawn over."""
    kept = [one for one in glyphs if not one.is_mark]
    letters = [one for one in kept if one.text != " "]
    lefts = [one.left for one in letters]
    for mark in (one for one in glyphs if one.is_mark):
        accent = ACCENTS.get(mark.text)
        place = max(bisect(lefts, mark.middle) - 1, 0)
        letter = letters[place] if letters else None
        if not letter or (accent and not (letter.left < mark.middle < letter.right)):
            kept.append(mark)
        else:
            letter.text = _DOTTED.get(letter.text, letter.text) + (accent or mark.text)
            letter.is_spaced |= mark.is_spaced and bool(accent)
    return sorted(kept, key=attrgetter("left"))


def _without_filled_blanks(glyphs: list[Glyph]) -> list[Glyph]:
    """Without the underscores or dots that an answer was typed over."""
    written = [one for one in glyphs if one.text not in _BLANKS and one.text != " "]
    lefts, covered = [one.left for one in written], set[int]()
    blank: list[Glyph] = []
    blanks = [blank]
    for glyph in (one for one in glyphs if one.text in _BLANKS):
        if blank and (glyph.left > blank[-1].right + glyph.size / 4 or glyph.text != blank[0].text):
            blanks.append(blank := [])
        blank.append(glyph)
    for blank in blanks:
        place = bisect(lefts, blank[-1].left) - 1
        if len(blank) > 3 and place >= 0 and written[place].middle > blank[0].left:
            covered.update(map(id, blank))
    return [one for one in glyphs if id(one) not in covered]


def _scripts_together(glyphs: Sequence[Glyph]) -> Iterator[Glyph]:
    """An index and a power may be one above the other."""
    for _, run in groupby(glyphs, lambda one: one.level != 0):
        yield from sorted(run, key=attrgetter("level"))


def _spaced(glyphs: Sequence[Glyph], has_spaces: bool) -> Iterator[Glyph]:
    last, reached, is_after_space = None, float("-inf"), False
    for glyph in glyphs:
        if glyph.text == " ":
            is_after_space |= glyph.right > reached
            continue
        gap = glyph.left - reached
        if last and (
            is_after_space
            or last.is_field
            or glyph.is_field
            or (gap > 0.04 * glyph.size and _is_apart(last, glyph, gap, has_spaces))
        ):
            level = glyph.level if glyph.level == last.level else 0
            yield Glyph(" ", reached, glyph.left, glyph.base, glyph.size, level=level)
        yield glyph
        last, is_after_space = glyph, False
        if glyph.right > reached:
            reached = glyph.right


def _is_apart(last: Glyph, glyph: Glyph, gap: float, has_spaces: bool) -> bool:
    size = max(last.size, glyph.size)
    if _CLUSTERED.match(last.text) and len(last.text) > 1:
        is_drawn = has_spaces or _UNSPACED.match(last.text)
        return gap > 1.5 * size if is_drawn else glyph.is_spaced
    if any(one.text >= "\u2e80" and _UNSPACED.match(one.text) for one in (last, glyph)):
        return gap > 0.7 * size
    is_plain = not (last.level or glyph.level or RIGHT_TO_LEFT.search(last.text + glyph.text))
    return gap > 0.15 * size or (glyph.is_spaced and is_plain)


def _pieces(glyphs: Sequence[Glyph]) -> Iterator[str]:
    for level, run in groupby(glyphs, attrgetter("level")):
        text = "".join([one.text for one in run])
        yield f"{RAISED if level > 0 else LOWERED}{text}{LEVEL}" if level else text


def _first_word_width(glyphs: Sequence[Glyph], size: float) -> float:
    if not (word := list(takewhile(lambda one: one.text != " ", glyphs))):
        return 0
    width = max(one.right for one in word) - min(one.left for one in word)
    if found := _UNSPACED.search("".join(one.text for one in word)):
        return min(width, (_UNSPACED_WORD + found.start() / 2) * size)
    return width
