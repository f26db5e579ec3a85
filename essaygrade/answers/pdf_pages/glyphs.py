"""A page's glyphs, with the letters that they stand for."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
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
_WIDTHLESS = frozenset("\u200c\u200d\u200e\u200f")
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
        elif letter in _WIDTHLESS:
            glyph.left -= 0.01  # it shares its place with the next glyph, and must sort before it
        elif letter in _STRETCHING:
            glyph.is_tall = _ink(text_page, index, frame).height > 1.35 * size
        elif letter > "~" and is_combining(letter):
            ink = _ink(text_page, index, frame)
            glyph.is_mark, glyph.left, glyph.right = True, ink.left, ink.right
        glyphs.append(glyph)
        last_origin, last_sides = None if is_accent else origin, sides
    return glyphs, folded("".join(sideways))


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
    quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    if 0.05 < (quarters - frame.turns) % 4 < 3.95:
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
