"""A page's glyphs, each once, with the letters that they stand for."""

import ctypes
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Any

import pypdfium2.raw as pdfium

from essaygrade.answers.pdf_pages.found import UNKNOWN
from essaygrade.answers.pdf_pages.geometry import Box, Frame

ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c"
        "\u0327\u0328",
        strict=True,
    )
)
# Ligatures, Arabic and Hebrew shapes, radicals that fonts give for characters, and italic letters.
_SHAPES = re.compile(
    "[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5\u210e\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]"
)
_NO_LETTER = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffe\uffff]")
_STRETCHING = frozenset("()[]{}|⟨⟩∑∏∫∮√")
_SLANTED = -1
_Pair = tuple[float, float]


@dataclass(slots=True)
class Glyph:
    text: str
    left: float
    right: float
    base: float
    size: float
    is_spaced: bool = False
    """PDFium sees a space before it."""
    is_guessed: bool = False
    is_mark: bool = False
    """It may belong on a letter. Its sides are those of its ink."""
    is_tall: bool = False
    is_field: bool = False
    level: int = 0

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def usual_turns(text_page: Any) -> int | None:
    """The quarter turns that make most of the text upright."""
    count, matrix = pdfium.FPDFText_CountChars(text_page), pdfium.FS_MATRIX()
    turns: Counter[int] = Counter()
    for index in range(0, count, count // 50 + 1):
        if not pdfium.FPDFText_IsGenerated(text_page, index):
            pdfium.FPDFText_GetMatrix(text_page, index, matrix)
            turns[_turns(matrix)] += 1
    del turns[_SLANTED]
    return turns.most_common(1)[0][0] if turns else None


def read_glyphs(text_page: Any, frame: Frame) -> tuple[list[Glyph], str]:
    """The upright glyphs in the order of their drawing, and the text that is at another angle."""
    glyphs: list[Glyph] = []
    sideways: list[str] = []
    last_origin, last_sides = None, None
    for index, letter, is_spaced, is_guessed, origin, sides, size in _letters(text_page, frame):
        if not size:
            sideways.append(" " * is_spaced + letter)
            continue
        is_accent = letter in ACCENTS
        left, base = origin
        # A ligature is reported once for each of its letters.
        if origin == last_origin and not is_accent:
            last = glyphs[-1]
            if sides == last_sides or not last.is_mark:
                last.text, last.right = last.text + letter, max(last.right, sides[1])
                if last.is_mark and not is_combining(letter):
                    last.is_mark, last.left = False, left
                continue
        glyph = Glyph(letter, left, sides[1], base, size, is_spaced, is_guessed)
        if is_accent:
            glyph.is_mark = True
        elif letter in _STRETCHING:
            glyph.is_tall = _ink(text_page, index, frame).height > 1.35 * size
        elif letter > "~" and is_combining(letter):
            ink = _ink(text_page, index, frame)
            glyph.is_mark, glyph.left, glyph.right = True, ink.left, ink.right
        glyphs.append(glyph)
        last_origin, last_sides = None if is_accent else origin, sides
    return _once_each(glyphs), folded("".join(sideways))


def _letters(
    text_page: Any, frame: Frame
) -> Iterator[tuple[int, str, bool, bool, _Pair, _Pair, float]]:
    """Each letter, and its origin, sides and size. Most of the time that a PDF takes goes here."""
    x, y, rect = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    to_x, to_y, to_rect = map(ctypes.pointer, (x, y, rect))
    is_spaced, last_band, size = False, None, 0.0
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        letter = chr(pdfium.FPDFText_GetUnicode(text_page, index))
        if letter in " \r\n" and pdfium.FPDFText_IsGenerated(text_page, index):
            is_spaced = True
            continue
        is_guessed = pdfium.FPDFText_HasUnicodeMapError(text_page, index) == 1
        if is_guessed or not " " <= letter <= "~":
            letter = _letter(text_page, index, letter, is_guessed)
            is_guessed &= letter != UNKNOWN
        pdfium.FPDFText_GetCharOrigin(text_page, index, to_x, to_y)
        pdfium.FPDFText_GetLooseCharBox(text_page, index, to_rect)
        origin = frame.point(x.value, y.value)
        if frame.turns:
            left, bottom, right, top = frame.box(rect.left, rect.bottom, rect.right, rect.top)
        else:
            shift = frame.paper.left
            left, bottom, right, top = rect.left - shift, rect.bottom, rect.right - shift, rect.top
        if letter == " " and left == right:  # PDFium's own, which it forgets when it reverses text
            is_spaced = True
            continue
        if (band := (origin[1], bottom, top)) != last_band:
            last_band, size = band, _upright_size(text_page, index, frame, top - bottom)
        yield index, letter, is_spaced, is_guessed, origin, (left, right), size
        is_spaced = False


def _upright_size(text_page: Any, index: int, frame: Frame, height: float) -> float:
    """Zero for a glyph that is at another angle."""
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(text_page, index, matrix)
    if _turns(matrix) != frame.turns:
        return 0
    area = abs(matrix.a * matrix.d - matrix.b * matrix.c)
    size: float = abs(pdfium.FPDFText_GetFontSize(text_page, index))
    size *= area / (math.hypot(matrix.a, matrix.b) or 1)
    # A bitmap font has a scale of its own.
    return size if size > height / 8 else max(height, 10)


def _ink(text_page: Any, index: int, frame: Frame) -> Box:
    left, right, bottom, top = sides = [ctypes.c_double() for _ in range(4)]
    pdfium.FPDFText_GetCharBox(text_page, index, *sides)
    return frame.box(left.value, bottom.value, right.value, top.value)


def is_combining(letters: str) -> bool:
    return letters >= "\u0300" and unicodedata.category(letters[0]) == "Mn"


def folded(text: str) -> str:
    """With letters as they are typed, rather than as they are drawn."""
    if text.isascii():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _SHAPES.sub(lambda found: unicodedata.normalize("NFKC", found[0]).lstrip(), text)
    return re.sub("\u0e4d([\u0e48-\u0e4b]?)[\u0e32\u0e33]", "\\1\u0e33", text)  # Thai "am"


def _turns(matrix: Any) -> int:
    if matrix.b == 0 and matrix.a > 0:
        return 0
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    return round(quarters) % 4 if abs(quarters - round(quarters)) < 0.05 else _SLANTED


def _letter(text_page: Any, index: int, letter: str, is_guessed: bool) -> str:
    if pdfium.FPDFText_IsHyphen(text_page, index) == 1 or letter == "\u00ad":
        return "-"
    if is_guessed:
        # TeX's bitmap fonts have no name, and number their glyphs much as Latin-1 does.
        is_likely = letter.isprintable() and not _font_name(text_page, index)
        return letter if is_likely else UNKNOWN
    if "\uf020" <= letter <= "\uf0fe" and b"Symbol" in _font_name(text_page, index):
        from reportlab.pdfbase.rl_codecs import RL_Codecs

        RL_Codecs.register()
        letter = bytes([ord(letter) & 0xFF]).decode("symbol", "replace")
    return UNKNOWN if _NO_LETTER.match(letter) else " " if letter.isspace() else letter


def _font_name(text_page: Any, index: int) -> bytes:
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetFontInfo(text_page, index, name, len(name), None)
    return name.value


def _once_each(glyphs: list[Glyph]) -> list[Glyph]:
    """Without the copies that fake bold or a shadow."""
    alike, copies = defaultdict[tuple[str, int], list[Glyph]](list), set()
    for glyph in glyphs:
        alike[glyph.text, int(glyph.size + 0.3)].append(glyph)
    for same in alike.values():
        reach = 0.25 * same[0].size
        same.sort(key=attrgetter("base"))
        steps = (n for n, (a, b) in enumerate(pairwise(same), 1) if b.base - a.base > reach)
        for start, end in pairwise([0, *steps, len(same)]):
            if end - start > 1:
                kept, *others = sorted(same[start:end], key=attrgetter("left"))
                for glyph in others:
                    if glyph.left - kept.left < reach and _is_copy(glyph, kept):
                        copies.add(id(glyph))
                    else:
                        kept = glyph
    return [one for one in glyphs if id(one) not in copies] if copies else glyphs


def _is_copy(glyph: Glyph, other: Glyph) -> bool:
    across, down = abs(glyph.left - other.left), abs(glyph.base - other.base)
    if down > 0.25 * glyph.size or abs(glyph.size - other.size) > 0.02 * glyph.size:
        return False
    if down > 0.02 * glyph.size:
        return across < 0.25 * glyph.size
    return across < min(0.45 * (glyph.right - glyph.left), 0.25 * glyph.size)
