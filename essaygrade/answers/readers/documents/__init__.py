"""The text of what a student handed in, or the reason why a person must read it."""

from essaygrade.answers.readers.documents.pages import html_text
from essaygrade.answers.readers.documents.reading import (
    answer_text,
    is_handed_in,
    oversized,
    page_source,
    pictures_in,
    read_document,
)

__all__ = [
    "answer_text",
    "html_text",
    "is_handed_in",
    "oversized",
    "page_source",
    "pictures_in",
    "read_document",
]
