"""A PDF's lines of text, and which of its pages are only pictures."""

import logging
import re
import unicodedata
from collections.abc import Iterator, Sequence
from statistics import median

from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from pdfminer.layout import LAParams, LTChar, LTComponent, LTCurve, LTFigure, LTImage, LTPage
from pdfminer.pdfdocument import PDFEncryptionError

from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.documents.pdf_layout import laid_out_pages
from essaygrade.answers.readers.documents.reflow import Line, paragraphs, without_margins
from essaygrade.answers.readers.text import from_paragraphs, raised

# Its warnings quote the file, and students' text stays out of logs.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL)

# The wide margin keeps a justified or tabbed line whole.
_LAYOUT = LAParams(char_margin=20, line_overlap=0.3)
# A scanner stamps a few words on its pages, and a student may type a name above a photograph.
_WORDS_ON_A_SCAN = 20
_PICTURED_SHARE = 0.2
_PEN_STROKES = 20
_UNKNOWN_GLYPH = re.compile(r"\(cid:\d+\)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def read_pdf(content: bytes) -> Extract:
    try:
        return _read_pages(laid_out_pages(content))
    except PDFEncryptionError:
        return Extract(problem=_("It is protected by a password."))


def _read_pages(laid_out: Iterator[LTPage]) -> Extract:
    pages: list[list[Line]] = []
    scanned = []
    for number, page in enumerate(laid_out, 1):
        parts = list(_parts(page))
        lines = _lines(page, [part for part in parts if isinstance(part, LTChar)])
        if _is_scan(page, parts, lines):
            scanned.append(number)
            lines = []
        pages.append(lines)
    text = from_paragraphs(paragraphs(without_margins(pages)))
    if text.count("\ufffd") > len(text) / 50:
        return Extract(problem=_("Its fonts do not say which letters they draw."))
    return Extract(text, _problem(text, scanned))


def _problem(text: str, scanned: Sequence[int]) -> str:
    if not text:
        return _("It is a scan or a picture, with no text.") if scanned else _("It has no text.")
    if not scanned:
        return ""
    pages = ", ".join(map(str, scanned))
    return ngettext(
        "Page %(pages)s is a scan or a picture, with no text.",
        "Pages %(pages)s are scans or pictures, with no text.",
        len(scanned),
    ) % {"pages": pages}


def _parts(container: LTPage | LTFigure) -> Iterator[LTComponent]:
    for part in container:
        if isinstance(part, LTFigure):
            yield from _parts(part)
        else:
            yield part


def _lines(page: LTPage, characters: Sequence[LTChar]) -> list[Line]:
    lines = []
    for found in page.group_objects(_LAYOUT, characters) if characters else []:
        inked = [one for one in found if isinstance(one, LTChar) and one.get_text().strip()]
        if not inked:
            continue
        size, base = median(one.size for one in inked), median(one.y0 for one in inked)
        text, word_end, is_past_word = "", None, False
        for one in found:
            letters = one.get_text()
            if not isinstance(one, LTChar) or not letters.strip():
                letters, is_past_word = " ", word_end is not None
            else:
                if one.size < 0.85 * size and one.y0 > base + 0.2 * size:
                    letters = raised(letters)
                if not is_past_word:
                    word_end = one.x1
            text += letters
        left, right = inked[0].x0, inked[-1].x1
        first_word = (word_end or right) - left
        lines.append(Line(_letters(text), left, right, base, size, first_word, page.height))
    return lines


def _letters(text: str) -> str:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return " ".join(_UNKNOWN_GLYPH.sub("\ufffd", text).split())


def _is_scan(page: LTPage, parts: Sequence[LTComponent], lines: Sequence[Line]) -> bool:
    words = sum(len(line.text.split()) for line in lines)
    pictured = sum(part.width * part.height for part in parts if isinstance(part, LTImage))
    # Handwriting from a tablet is curves. Rules and boxes are subclasses of them.
    strokes = sum(type(part) is LTCurve for part in parts)
    if not words:
        return bool(pictured or strokes)
    is_covered = pictured > _PICTURED_SHARE * page.width * page.height or strokes > _PEN_STROKES
    return is_covered and words < _WORDS_ON_A_SCAN
