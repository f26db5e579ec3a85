"""HTML, Markdown and plain text. Other formats are turned into HTML and read here."""

from essaygrade.answers.readers.documents.elements import with_stray_tags_as_text
from essaygrade.answers.readers.documents.markup.cells import is_markup
from essaygrade.answers.readers.documents.markup.fonts import as_shown
from essaygrade.answers.readers.documents.markup.page import read_markup
from essaygrade.answers.readers.documents.markup.reading import (
    html_source,
    html_text,
    read_html,
    read_markdown,
    read_plain,
)

__all__ = [
    "as_shown",
    "html_source",
    "html_text",
    "is_markup",
    "read_html",
    "read_markdown",
    "read_markup",
    "read_plain",
    "with_stray_tags_as_text",
]
