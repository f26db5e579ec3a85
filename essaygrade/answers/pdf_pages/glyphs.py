"""A page's glyphs, each once, with the letters that they stand for."""

import ctypes
import math
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import pypdfium2.raw as pdfium

from essaygrade.answers.pdf_pages.found import UNKNOWN
from essaygrade.answers.pdf_pages.geometry import Frame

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


@dataclass(slots=True)
class Glyph:
    text: str
    left: float
    right: float
    base: float
    size: float
    is_spaced: bool = False
    """PDFium sees a space before it."""
    is_mark: bool = False
    """It may belong on a letter. Its sides are those of its ink."""
    is_tall: bool = False
    is_guessed: bool = False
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
    x, y, rect, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    is_spaced, last_origin, last_box = False, None, None
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        letter = chr(min(pdfium.FPDFText_GetUnicode(text_page, index), 0x10FFFF))
        if letter in " \r\n" and pdfium.FPDFText_IsGenerated(text_page, index):
            is_spaced = True
            continue
        is_guessed = pdfium.FPDFText_HasUnicodeMapError(text_page, index) == 1
        if is_guessed or not " " <= letter <= "~":
            letter = _letter(text_page, index, letter, is_guessed)
        pdfium.FPDFText_GetMatrix(text_page, index, matrix)
        if _turns(matrix) != frame.turns:
            sideways.append(" " * is_spaced + letter)
            is_spaced = False
            continue
        pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(text_page, index, rect)
        origin = frame.point(x.value, y.value)
        box = frame.box(rect.left, rect.bottom, rect.right, rect.top)
        if letter == " " and not box.width:  # PDFium's own, which it forgets when it reverses text
            is_spaced = True
            continue
        is_accent = letter in ACCENTS
        # A ligature is reported once for each of its letters.
        if origin == last_origin and not is_accent and (box == last_box or not glyphs[-1].is_mark):
            last = glyphs[-1]
            last.text, last.right = last.text + letter, max(last.right, box.right)
            if last.is_mark and not is_combining(letter):
                last.is_mark, last.left = False, origin[0]
            continue
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (
            math.hypot(matrix.a, matrix.b) or 1
        )
        size = max(abs(pdfium.FPDFText_GetFontSize(text_page, index)) * scale, 0.1)
        if not box.height / 8 < size:  # a bitmap font has a scale of its own
            size = max(box.height, 10)
        glyph = Glyph(letter, origin[0], box.right, origin[1], size, is_spaced)
        glyph.is_guessed = is_guessed and letter != UNKNOWN
        glyph.is_mark = is_accent or is_combining(letter)
        if glyph.is_mark or letter in _STRETCHING:
            left, right, bottom, top = sides = [ctypes.c_double() for _ in range(4)]
            pdfium.FPDFText_GetCharBox(text_page, index, *sides)
            ink = frame.box(left.value, bottom.value, right.value, top.value)
            glyph.is_tall = not glyph.is_mark and ink.height > 1.35 * size
            if glyph.is_mark and not is_accent:
                glyph.left, glyph.right = ink.left, ink.right
        glyphs.append(glyph)
        is_spaced, last_origin, last_box = False, None if is_accent else origin, box
    return _once_each(glyphs), folded("".join(sideways))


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
    kept, seen = [], defaultdict[tuple[str, int, int], list[Glyph]](list)
    for glyph in glyphs:
        reach = 0.25 * glyph.size
        cells = {
            (glyph.text, int(x // 32), int(y // 32))
            for x in (glyph.left - reach, glyph.left + reach)
            for y in (glyph.base - reach, glyph.base + reach)
        }
        if not any(_is_copy(glyph, other) for cell in cells for other in seen.get(cell, ())):
            kept.append(glyph)
            seen[glyph.text, int(glyph.left // 32), int(glyph.base // 32)].append(glyph)
    return kept


def _is_copy(glyph: Glyph, other: Glyph) -> bool:
    across, down = abs(glyph.left - other.left), abs(glyph.base - other.base)
    if down > 0.25 * glyph.size or abs(glyph.size - other.size) > 0.02 * glyph.size:
        return False
    if down > 0.02 * glyph.size:
        return across < 0.25 * glyph.size
    return across < min(0.45 * (glyph.right - glyph.left), 0.25 * glyph.size)
