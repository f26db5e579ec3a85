"""HTML as the text that it shows, and what it shows besides."""

import re
from collections.abc import Sequence
from enum import Enum

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.documents.elements import BLOCKS, TOO_DEEP, Element, parse
from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.documents.formulas import UnknownFormula
from essaygrade.answers.readers.documents.markup import equations, fonts
from essaygrade.answers.readers.documents.markup.columns import Columns
from essaygrade.answers.readers.documents.markup.equations import Formula
from essaygrade.answers.readers.documents.markup.lines import Run, written
from essaygrade.answers.readers.documents.markup.lists import markers
from essaygrade.answers.readers.documents.markup.styles import Sheet, Style, is_hidden
from essaygrade.answers.readers.text import from_paragraphs, is_blank

_EMBEDDED = {"img", "svg", "video", "audio", "iframe", "object", "embed", "canvas", "v:imagedata"}
_EMOTICON = re.compile(r"\bemoticon|\bemoji|\bsmiley", re.IGNORECASE)
_NOTE_ROLES = {"doc-noteref", "doc-backlink"}
# As pandoc, Word, LibreOffice and Google Docs name the two ends of a footnote's link.
_NOTE_ADDRESS = re.compile(r"#(?:fn|_ftn|_edn|ftnt_?|sd(?:foot|end)note)(?:ref)?:?\d")
_LONGEST_NOTE_MARK = 6
# Holds a mark's place until the paragraph ends, so that the digits around it do not join.
_NOTE_MARK = "\ufdd4"
_NOTE_MARK_IN_NUMBER = re.compile(rf"(?<=\d){_NOTE_MARK}+(?=\d)")
# A file that was put into Moodle's, Canvas's or Blackboard's editor.
_ATTACHED = re.compile(r"@@PLUGINFILE@@|/draftfile\.php/|/users/\d+/files/\d|@X@EmbeddedFile")
_LONGEST_CELL = 200
_SPACES = re.compile(r"\s+")


class _Unread(Enum):
    PICTURE = gettext_noop("It has a picture or a recording.")
    FORMULA = gettext_noop("It has a formula that could not be read.")
    STRUCK = gettext_noop("It has struck-out words, which are left out of the text.")
    SIGN = gettext_noop("It has a sign in a symbol font that could not be read.")
    LINK = gettext_noop("It links to a file or a page, which was not read.")
    FORMATTING = gettext_noop("Its formatting is nested too deeply to be read.")


def read_markup(html: str) -> Extract:
    root = parse(html)
    page = _Page(Sheet(root))
    text = from_paragraphs(page.paragraphs_in(root, Style()))
    if text in page.links:
        page.unread.add(_Unread.LINK)
    problem = " ".join(_(one.value) for one in _Unread if one in page.unread)
    return Extract(text, problem, from_paragraphs(one.text() for one in root.find_all("title")[:1]))


class _Page:
    def __init__(self, sheet: Sheet) -> None:
        self.unread: set[_Unread] = set()
        self.links: set[str] = set()
        """The paragraphs that are only a link under another name."""
        self._sheet = sheet
        self._paragraphs: list[str] = []
        self._runs: list[Run] = []
        self._marker = ""
        """A list item's number, which waits for the item to have some text."""
        self._link = ("", "")
        """The words and address of the paragraph's last link."""
        self._is_in_notes = False
        self._columns = Columns()

    def paragraphs_in(self, element: Element, style: Style) -> list[str]:
        self._end_paragraph()
        start = len(self._paragraphs)
        self._add_children(element, style)
        self._end_paragraph()
        found = self._paragraphs[start:]
        del self._paragraphs[start:]
        return found

    def _end_paragraph(self) -> None:
        if not self._runs:
            return
        text = _NOTE_MARK_IN_NUMBER.sub(" ", written(self._runs)).replace(_NOTE_MARK, "").strip()
        words, address = self._link
        self._runs, self._link = [], ("", "")
        if address and " ".join(text.split()) == words:
            text = from_paragraphs([f"{text} ({address})"])
            self.links.add(text)
        if not is_blank(text):
            self._paragraphs.append(self._marker + text)
            self._marker = ""

    def _add_children(self, element: Element, style: Style, numbers: Sequence[str] = ()) -> None:
        unused = iter(numbers)
        for child in equations.without_previews(element.children):
            if isinstance(child, str):
                self._add_text(child, style)
            elif numbers and child.tag == "li":
                self._end_paragraph()
                outer = self._marker
                self._marker += next(unused)
                self._add(child, style)
                self._marker = self._marker and outer
            else:
                self._add(child, style)

    def _add(self, element: Element, outer: Style) -> None:
        css = self._sheet.of(element)
        if is_hidden(element, css):
            return
        if element.tag == "a" and _is_note_mark(element):
            self._runs.append(Run(_NOTE_MARK))
            return
        style = outer.inside(element, css)
        try:
            formula = equations.formula_in(element)
        except UnknownFormula:
            self.unread.add(_Unread.FORMULA)
            self._put(" […] ", style)
            return
        if formula and (formula.latex or element.tag != "img"):
            self._put(formula, style)
        elif element.tag in BLOCKS:
            self._end_paragraph()
            self._add_block(element, style, css.get("list-style-type", ""))
            self._end_paragraph()
        elif element.tag != "script":
            self._add_inline(element, style)

    def _add_block(self, element: Element, style: Style, list_type: str) -> None:
        was_in_notes, outer_columns = self._is_in_notes, self._columns
        if element.tag == "table":
            self._columns = Columns()
        self._is_in_notes |= element.get("role") == "doc-endnotes" or "footnotes" in element.classes
        if element.tag == "tr":
            self._add_row(element, style)
        elif element.tag == "ol" and not self._is_in_notes:
            self._add_children(element, style, list(markers(element, list_type)))
        else:
            self._add_children(element, style)
        self._is_in_notes, self._columns = was_in_notes, outer_columns

    def _add_row(self, row: Element, style: Style) -> None:
        cells = [
            self.paragraphs_in(Element("", {}, [cell]), style) if cell else []
            for cell in self._columns.of(row)
        ]
        while cells and not cells[-1]:
            cells.pop()
        # A table that only lays out a page has whole essays in its cells.
        if len(cells) == 1 or any(x[1:] and sum(map(len, x)) > _LONGEST_CELL for x in cells):
            self._paragraphs += [paragraph for cell in cells for paragraph in cell]
        elif cells:
            self._paragraphs.append(" | ".join(map(_on_one_line, cells)))

    def _add_inline(self, element: Element, style: Style) -> None:
        tag = element.tag
        if tag == "br":
            self._runs.append(Run("\n"))
        elif tag == "img" and _is_emoticon(element):
            alt = element.get("alt")
            self._put(f"[{alt}]" if re.search(r"\w\w", alt) else alt, style)
        elif tag in _EMBEDDED:
            self.unread.add(_Unread.PICTURE)
        elif tag == TOO_DEEP:
            self.unread.add(_Unread.FORMATTING)
        elif tag == "input":
            self._put(_entered(element), style)
        elif tag == "select":
            chosen = (one for one in element.find_all("option") if "selected" in one.attributes)
            self._put(", ".join(one.text() for one in chosen), style)
        elif tag == "a":
            self._add_link(element, style)
        elif tag in ("q", "rt"):
            opening, closing = "“”" if tag == "q" else "()"
            self._add_children(Element("", {}, [opening, *element.children, closing]), style)
        else:
            self._add_children(element, style)

    def _add_link(self, link: Element, style: Style) -> None:
        address, words = link.get("href").strip(), " ".join(link.text().split())
        self._add_children(link, style)
        if words and (_ATTACHED.search(address) or link.get("data-bbfile")):
            self.unread.add(_Unread.LINK)
        elif address.startswith(("http://", "https://")):
            if not link.children and not self._runs:
                self._put(address, style)
            elif words and words.rstrip("/") not in (address.rstrip("/"), _bare(address)):
                self._link = (words, address)

    def _add_text(self, text: str, style: Style) -> None:
        for place, part in enumerate(equations.MATHTYPE_TEXT.split(text)):
            if place % 2:
                self._add(Element("span", {"data-mathml": part}), style)
                continue
            shown = fonts.as_shown(part, style.font)
            self._put(shown if style.keeps_lines else _SPACES.sub(" ", shown), style)

    def _put(self, content: str | Formula, style: Style) -> None:
        text = content if isinstance(content, str) else content.latex
        if fonts.UNKNOWN.search(text):
            self.unread.add(_Unread.SIGN)
        if style.is_struck and not is_blank(text):
            self.unread.add(_Unread.STRUCK)
            # The spaces around the words still part their neighbours.
            self._runs += [Run(" ")] * (text != text.strip())
        elif text:
            self._runs.append(Run(content, style.shifts))


def _is_note_mark(element: Element) -> bool:
    is_link = element.get("role") in _NOTE_ROLES or _NOTE_ADDRESS.match(element.get("href"))
    return bool(is_link) and len(element.text().strip()) <= _LONGEST_NOTE_MARK


def _is_emoticon(image: Element) -> bool:
    # A student's own picture may have any name, so only its folder counts.
    where = f"{image.get('class')} {image.get('src')[:300].rpartition('/')[0]}"
    return bool(image.get("alt").strip() and _EMOTICON.search(where))


def _entered(field: Element) -> str:
    kind = field.get("type").lower()
    if kind in ("checkbox", "radio"):
        return "☒ " if "checked" in field.attributes else "☐ "
    return field.get("value") if kind in ("", "text", "number") else ""


def _bare(address: str) -> str:
    return address.partition("://")[2].rstrip("/")


def _on_one_line(paragraphs: list[str]) -> str:
    lines = [line.strip() for one in paragraphs for line in one.splitlines() if line.strip()]
    ended = [line if line[-1] in ".,;:!?" else f"{line};" for line in lines[:-1]]
    return " ".join(ended + lines[-1:])
