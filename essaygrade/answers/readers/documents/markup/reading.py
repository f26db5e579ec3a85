"""The readers of text files, each under its limit on length."""

import re

from django.utils.translation import gettext as _

from essaygrade.answers.readers.documents.extract import Extract
from essaygrade.answers.readers.documents.markup.markdown import as_html
from essaygrade.answers.readers.documents.markup.page import read_markup
from essaygrade.answers.readers.limits import MAX_HTML_LENGTH, MAX_UNTIDIED_LENGTH, too_long
from essaygrade.answers.readers.text import clean

_EMBEDDED_FILE = re.compile(r"(?<=;base64,)[A-Za-z\d+/=]{1000,}")


def html_text(html: str) -> str:
    """An HTML fragment as text, with a blank line between paragraphs."""
    return read_markup(html).text


def html_source(text: str) -> str:
    source = _EMBEDDED_FILE.sub("", text)
    if len(source) > MAX_HTML_LENGTH:
        raise too_long(MAX_HTML_LENGTH)
    return source


def read_html(text: str) -> Extract:
    return read_markup(html_source(text))


def read_markdown(text: str) -> Extract:
    source = _EMBEDDED_FILE.sub("", text)
    if len(source) > MAX_UNTIDIED_LENGTH:
        raise too_long()
    return read_markup(as_html(source))


def read_plain(text: str) -> Extract:
    text = text.strip()
    if "\0" in text:
        return Extract(problem=_("It holds binary data, not text."))
    if len(text) > MAX_UNTIDIED_LENGTH:
        raise too_long()
    return Extract(clean(text))
