"""A cell that holds either what an LMS's editor made of an answer, or plain text."""

import re
from html import unescape
from html.entities import html5

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import html_text, typed_text_with, unread_in
from essaygrade.answers.readers.tables.formats.plain import Written
from essaygrade.answers.readers.text import clean

_CLOSING = re.compile(r"</([a-z][\w:-]*)\s*>", re.I)
_OPENING = re.compile(r"<(?=([a-z][\w:-]*)([^<>]*)(>?))", re.I)
_NEED_NO_CLOSING = {"br", "hr", "wbr", "col", "p", "li", "tr", "td", "th", "img", "embed"}
_ENTITY = re.compile(r"&#?\w{2,30};")
_STORED_FILE = re.compile(
    r"<a\s[^<>]*(?:data-bbfile|bbcswebdav|EmbeddedFile|viewFile|/content/enforced/"
    r"|instructure_file_link|type=coursefile)",
    re.I,
)


def read_cell(cell: str) -> Written:
    html = _as_html(cell)
    if html is None:
        return _unescaped(cell), ()
    documents = unread_in(html)
    if not documents and _STORED_FILE.search(html):
        documents = (typed_text_with(_("It has an attached file. See it in the LMS.")),)
    return html_text(html), documents


def cell_text(cell: str) -> str:
    html = _as_html(cell)
    return _unescaped(cell) if html is None else html_text(html)


def _as_html(cell: str) -> str | None:
    """None for plain text. Brackets that begin no tag, as in "a<b and c>d", stay text."""
    closed = {name.lower() for name in _CLOSING.findall(cell)}
    known = closed | _NEED_NO_CLOSING

    def is_tag(found: re.Match[str]) -> bool:
        name, rest, end = found.groups()
        is_formed = bool(end) and ("=" in rest or not rest.strip("/ \n"))
        return bool(re.search(r"\w=[\"']", rest)) or (is_formed and name.lower() in known)

    tags = [found for found in _OPENING.finditer(cell) if is_tag(found)]
    # "Use <p> or <li>" is a student's own text, and so is "<br>" with nothing to break.
    is_marked_up = any(
        tag[1].lower() in closed
        or "=" in tag[2]
        or (tag[1].lower() == "br" and cell.lower() != "<br>")
        or (tag[1].lower() == "p" and tag.start() == 0 and len(cell) > len("<p>"))
        for tag in tags
    )
    if not is_marked_up:
        return None
    return _OPENING.sub(lambda found: "<" if is_tag(found) else "&lt;", cell)


def _unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        is_entity = found[0][1] == "#" or found[0][1:] in html5
        return unescape(found[0]).replace("\xa0", " ") if is_entity else found[0]

    return clean(_ENTITY.sub(character, text))
