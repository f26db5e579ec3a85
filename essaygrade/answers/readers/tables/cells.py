"""A cell that holds either what an LMS's editor made of an answer, or plain text."""

import re
from html import unescape
from html.entities import html5

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents import html_text, typed_text_with, unread_in
from essaygrade.answers.readers.documents.markup.cells import editors_html
from essaygrade.answers.readers.text import clean
from essaygrade.answers.records import DocumentRecord

Written = tuple[str, tuple[DocumentRecord, ...]]

_ENTITY = re.compile(r"&#?\w{2,30};")
_STORED_FILE = re.compile(
    r"<a\s[^<>]*(?:data-bbfile|bbcswebdav|EmbeddedFile|viewFile|/content/enforced/"
    r"|instructure_file_link|type=coursefile)",
    re.I,
)


def read_cell(cell: str) -> Written:
    html = editors_html(cell)
    if html is None:
        return _unescaped(cell), ()
    return html_text(html), unread_in(html) or (attached() if _STORED_FILE.search(html) else ())


def cell_text(cell: str) -> str:
    html = editors_html(cell)
    return _unescaped(cell) if html is None else html_text(html)


def attached() -> tuple[DocumentRecord, ...]:
    return (typed_text_with(_("It has an attached file. See it in the LMS.")),)


def _unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        is_entity = found[0][1] == "#" or found[0][1:] in html5
        return unescape(found[0]).replace("\xa0", " ") if is_entity else found[0]

    return clean(_ENTITY.sub(character, text))
