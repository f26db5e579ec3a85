"""The text of what a student handed in, or the reason why a person must read it."""

from essaygrade.answers.readers.documents.markup import html_text, is_markup
from essaygrade.answers.readers.documents.reading import (
    answer_text,
    is_handed_in,
    oversized,
    page_source,
    read_document,
    typed_text_with,
    unread_in,
)

__all__ = [
    "answer_text",
    "html_text",
    "is_handed_in",
    "is_markup",
    "oversized",
    "page_source",
    "unread_in",
    "read_document",
    "typed_text_with",
]
