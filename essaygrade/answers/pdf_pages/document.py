"""The capped process's function: from a PDF's bytes to its pages."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from essaygrade.answers.pdf_pages.annotations import TICKED, UNTICKED, Addition, read_annotations
from essaygrade.answers.pdf_pages.direction import is_mostly_right_to_left
from essaygrade.answers.pdf_pages.drawings import Drawings, Figure, read_drawings
from essaygrade.answers.pdf_pages.formulas import Ruled, is_jumbled, runs_downwards
from essaygrade.answers.pdf_pages.found import Line, Page, Refusal, Unread
from essaygrade.answers.pdf_pages.geometry import Box, Frame
from essaygrade.answers.pdf_pages.glyphs import Glyph, read_glyphs
from essaygrade.answers.pdf_pages.lines import line_of
from essaygrade.answers.pdf_pages.parts import (
    Part,
    outline_inkless_text,
    parts_of,
    silence_repeated_spans,
)
from essaygrade.answers.pdf_pages.rows import Row, rows_of

# A scanner stamps a few words on its pages, and a student may type a name above a photograph.
_WORDS_ON_A_SCAN = 20
_PICTURED_SHARE = 0.2
_PEN_STROKES = 20
_LOCKED = {pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY}


def read_pages(request: bytes) -> list[Page] | Refusal:
    """The request is a line of JSON with the most pages and characters to read, then the file."""
    limits, _, content = request.partition(b"\n")
    try:
        with pypdfium2.PdfDocument(content) as document:
            return _pages(document, *json.loads(limits))
    except pypdfium2.PdfiumError as error:
        return Refusal.PASSWORD if error.err_code in _LOCKED else Refusal.DAMAGED


def _pages(document: Any, most_pages: int, most_characters: int) -> list[Page] | Refusal:
    if len(document) > most_pages:
        return Refusal.PAGES
    document.init_forms()
    pages, figures = [], []
    for source in document:
        parts = parts_of(source.raw)
        outline_inkless_text(parts)
        silence_repeated_spans(parts)
        text_page = source.get_textpage()
        most_characters -= text_page.count_chars()
        if most_characters < 0:
            return Refusal.LENGTH
        frame = Frame(Box(*source.get_bbox()), source.get_rotation() // 90)
        page, drawn = _page(source.raw, text_page.raw, parts, document.formenv, frame)
        source.close()
        most_characters -= sum(len(line.text) for line in page.lines if line.is_added)
        pages.append(page)
        figures.append(drawn)
    # A logo is in the same place on every page, or on all but the first.
    times = Counter(figure for drawn in figures for figure in drawn)
    for page, drawn in zip(pages, figures, strict=True):
        if any(times[figure] < max(2, len(pages) - 1) for figure in drawn):
            page.unread.append(Unread.FIGURE)
    is_script = document.get_formtype() == pdfium.FORMTYPE_XFA_FULL
    if pages and (document.count_attachments() or is_script):
        pages[0].unread.append(Unread.ATTACHMENT)
    return pages if most_characters >= 0 else Refusal.LENGTH


def _page(
    source: Any, text_page: Any, parts: Sequence[Part], form: Any, frame: Frame
) -> tuple[Page, set[Figure]]:
    paper = frame.box(*frame.paper)
    glyphs, sideways = read_glyphs(text_page, frame)
    drawings, added = read_drawings(parts, frame), read_annotations(source, form, frame)
    ruled, unread = Ruled(drawings.rules, glyphs), added.unread
    struck = set(map(id, ruled.struck()))
    if struck:
        glyphs = [one for one in glyphs if id(one) not in struck]
    is_right_to_left = is_mostly_right_to_left(glyphs)
    rows = rows_of(glyphs, is_right_to_left)
    apart = [one for one in added.additions if not _put_in_a_row(one, rows)]
    lines = [line for row in rows if (line := line_of(row, is_right_to_left)).text]
    boxes = [one.box for one in added.additions if one.text in (TICKED, UNTICKED)]
    figures = drawings.figures(rows, boxes, paper.height)
    if _is_scan(paper, drawings, lines):
        unread.add(Unread.SCAN)
        figures = set()
        if not added.is_filled_in:
            lines, sideways = [], ""
    is_turned = bool(sideways.strip()) or runs_downwards(glyphs)
    checks = {
        Unread.STRUCK: bool(struck),
        Unread.FORMULA: is_turned or ruled.has_bar() or is_jumbled(rows),
        Unread.GLYPHS: any(one.is_guessed for one in glyphs),
    }
    unread |= {kind for kind, is_there in checks.items() if is_there}
    for addition in sorted(apart, key=lambda one: (-round(one.box.top), one.box.left)):
        _put_between_lines(addition, lines)
    if sideways.strip():
        lines.append(Line(sideways, 0, 0, 0, 0, is_added=True))
    page = Page(
        paper.width, paper.height, lines, sorted(unread), added.has_fields, added.is_filled_in
    )
    return page, figures


def _put_in_a_row(addition: Addition, rows: list[Row]) -> bool:
    """A tick or a short answer goes beside the printed words that it is level with."""
    text, box, may_be_in_a_line, _ = addition
    level = [
        (max(row.left - box.right, box.left - row.right), place)
        for place, row in enumerate(rows)
        if box.bottom <= row.base + row.size / 3 <= box.top and box.height < 2.6 * row.size
    ]
    if not level or not may_be_in_a_line or "\n" in text:
        return False
    row = rows[place := min(level)[1]]
    # Its box may begin over the question's last letters.
    left = box.left + min(box.width / 2, row.size)
    glyph = Glyph(text, left, left + 1, row.base, row.size, is_field=True)
    rows[place] = Row([*row.glyphs, glyph])
    return True


def _put_between_lines(addition: Addition, lines: list[Line]) -> None:
    text, box, _, label = addition
    above = [
        (place, line) for place, line in enumerate(lines, 1) if line.base > box.top - line.size - 4
    ]
    # Another column's lines are above it too.
    over = [(place, line) for place, line in above if line.left < box.right]
    after = min(over or above, key=lambda one: (one[1].base, -one[0]))[0] if above else 0
    text = f"{text} {label}" if text == TICKED else text
    lines.insert(after, Line(text, box.left, box.right, box.top - 4, 4, is_added=True))


def _is_scan(paper: Box, drawings: Drawings, lines: Sequence[Line]) -> bool:
    # Not every script has spaces.
    words = sum(max(len(line.text.split()), len(line.text) // 6) for line in lines)
    pictured = sum(box.width * box.height for box, _ in drawings.pictures)
    strokes = len(drawings.curves)
    if not words:
        return bool(pictured or strokes)
    is_covered = pictured > _PICTURED_SHARE * paper.width * paper.height or strokes > _PEN_STROKES
    return is_covered and words < _WORDS_ON_A_SCAN
