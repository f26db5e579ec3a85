"""The PDFs' fonts, and which characters they can show. They come with matplotlib."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

PLAIN, BOLD, _SIGNS = "DejaVuSans", "DejaVuSans-Bold", "STIXGeneral"
# The font has Hebrew and Arabic letters, but they would come out unjoined and in reverse order.
_RIGHT_TO_LEFT = ("R", "AL", "AN")
# ReportLab gives any later one a wrong code, by which it would be copied and read aloud.
_LAST = 0xFFFF


def font_for(character: str, wanted: str = PLAIN) -> str | None:
    """The font that shows the character rightly, or None."""
    code = ord(character)
    if code > _LAST or unicodedata.bidirectional(character) in _RIGHT_TO_LEFT:
        return None
    return next((name for name in (wanted, PLAIN, _SIGNS) if code in characters_of(name)), None)


@cache
def characters_of(name: str) -> frozenset[int]:
    """It also makes the font known to ReportLab."""
    # Importing matplotlib to ask would take longer than making the PDF.
    package = find_spec("matplotlib")
    assert package and package.origin
    font = TTFont(name, Path(package.origin).parent / "mpl-data/fonts/ttf" / f"{name}.ttf")
    registerFont(font)
    return frozenset(code for code, glyph in font.face.charToGlyph.items() if glyph)
