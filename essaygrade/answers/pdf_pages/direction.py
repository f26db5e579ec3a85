"""From the order in which Hebrew and Arabic are seen to the order in which they are typed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from essaygrade.answers.pdf_pages.glyphs import Glyph, is_combining

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_OPENING, _CLOSING = "([{«", ")]}»"
# Patterns over one letter for each glyph: see `_kind`.
_LEFT_TO_RIGHT_RUN = re.compile(r"N*L(?:[^RBLN]*(?:[LN]T?|B[^RB]*B))*|C?N+(?:SN+)*[TC]?")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_LIGATURES = {"لا", "لأ", "لإ", "لآ", "الله"}


def is_mostly_right_to_left(glyphs: Iterable[Glyph]) -> bool:
    text = "".join([one.text for one in glyphs])
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def ligature_as_typed(letters: str) -> str:
    """PDFium reverses a glyph's letters along with its line's, unless it split the glyph itself."""
    if letters in _LIGATURES or is_combining(letters[-1]):
        return letters
    return letters[::-1]


def as_typed(seen: list[Glyph], is_page_right_to_left: bool) -> tuple[list[Glyph], bool]:
    """A line's glyphs, given from the left, and whether it is read from the right."""
    is_arabic = any("\u0600" <= one.text[0] <= "\u06ff" for one in seen)
    kinds = "".join(_kind(one.text[0], is_arabic) for one in seen)
    letters = re.sub("[^LR]", "", kinds)
    if not letters:
        is_from_right = is_page_right_to_left
    elif "R" not in letters:
        is_from_right = is_page_right_to_left and seen[0].text in ".,:?!"
    elif letters[0] == letters[-1]:
        is_from_right = letters[0] == "R" or is_mostly_right_to_left(seen)
    else:
        is_from_right = is_page_right_to_left
    if is_from_right:
        return _with_brackets_facing(_from_the_right(seen, kinds)), True
    typed = list(seen)
    for run in _RIGHT_TO_LEFT_RUN.finditer(kinds):
        typed[run.start() : run.end()] = _from_the_right(seen[run.start() : run.end()], run[0])
    return _with_brackets_facing(typed) if "R" in letters else typed, False


def _kind(letter: str, is_arabic: bool) -> str:
    """Left or Right letter, Number, its Separator, Terminator or Currency, Bracket, or other."""
    if letter in _OPENING + _CLOSING:
        return "B"
    if unicodedata.category(letter) == "Sc":
        return "C"
    kinds = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "CS": "S", "ET": "T"}
    kind = unicodedata.bidirectional(letter)
    return "S" if kind == "ES" and not is_arabic else kinds.get(kind, " ")


def _from_the_right(seen: Sequence[Glyph], kinds: str) -> list[Glyph]:
    glyphs = list(seen)
    for run in _LEFT_TO_RIGHT_RUN.finditer(kinds):
        glyphs[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
    return glyphs[::-1]


def _with_brackets_facing(glyphs: list[Glyph]) -> list[Glyph]:
    """Files differ on whether a mirrored bracket is named as seen or as typed. The spaces tell."""
    texts = [" ", *(one.text for one in glyphs), " "]
    for place, glyph in enumerate(glyphs):
        if (pair := (_OPENING + _CLOSING).find(glyph.text[0])) >= 0:
            before, after = texts[place], texts[place + 2]
            if before != " " and after in " .,:;!?،؛؟":
                glyphs[place] = replace(glyph, text=_CLOSING[pair % len(_CLOSING)])
            elif after != " " and (before == " " or before.isalpha()):
                glyphs[place] = replace(glyph, text=_OPENING[pair % len(_OPENING)])
    return glyphs
