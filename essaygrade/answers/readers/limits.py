"""How much is read. Each limit is well above real use; docs/teachers/files.md states them."""

import os

from django.utils.translation import gettext as _

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.core.wording import grouped

_MB = 1024 * 1024

MAX_FILE_BYTES = 50 * _MB
"""One table."""
MAX_DOCUMENT_BYTES = 50 * _MB
MAX_UPLOAD_BYTES = 500 * _MB
"""One ZIP, or all the documents chosen at once."""
MAX_ARCHIVE_BYTES = 1000 * _MB
"""A ZIP, unpacked."""
MAX_UNPACKED_BYTES = 300 * _MB
"""A workbook or a document, unpacked."""
MAX_MARKUP_BYTES = 20 * _MB
"""One XML part of a document, since a parsed tree is many times its size."""
MAX_DOCUMENT_ELEMENTS = 500_000
MAX_CONVERTING_BYTES = 500 * _MB
"""pandoc's memory for one document."""
MAX_CONVERTING_SECONDS = 30
MAX_WORKBOOK_ELEMENTS = 5_000_000
MAX_PDF_MEMORY_BYTES = 400 * _MB
MAX_PDF_SECONDS = 20
"""Of the processor's time."""
MAX_HTML_LENGTH = 2_000_000
MAX_FILES = 10_000
MAX_PATH_LENGTH = 1000
MAX_PAGES = 300
MAX_ROWS = 2**20
"""As in a spreadsheet program. Empty ones count."""
MAX_COLUMNS = 5000
MAX_CELLS = 5_000_000
MAX_CELL_LENGTH = 1_000_000
MAX_TABLE_LENGTH = 100_000_000
"""In characters. A workbook stores a text once, however many cells show it."""
MAX_QUESTIONS = 1000
MAX_ANSWERS = 200_000
MAX_ANSWER_LENGTH = 200_000
MAX_UNTIDIED_LENGTH = 2 * MAX_ANSWER_LENGTH
"""Spacing, page headers and Markdown's signs are not part of an answer, but are read."""
MAX_NAME_LENGTH = 255
READ_AT_ONCE = min(4, os.cpu_count() or 1)
"""Documents. Each may take its own share of memory."""


def megabytes(size: int) -> str:
    return _("%(size)s MB") % {"size": grouped(size // _MB)}


def too_large(limit: int) -> UnreadableFile:
    return UnreadableFile(
        _("It is larger than the limit of %(limit)s.") % {"limit": megabytes(limit)}
    )


def too_large_unpacked(limit: int) -> UnreadableFile:
    return UnreadableFile(
        _("Unpacked, it is larger than the limit of %(limit)s.") % {"limit": megabytes(limit)}
    )


def too_long(limit: int = MAX_ANSWER_LENGTH) -> UnreadableFile:
    return UnreadableFile(
        _("It has more than the limit of %(limit)s characters.") % {"limit": grouped(limit)}
    )


def too_many_files() -> UnreadableFile:
    return UnreadableFile(
        _("That is more than the limit of %(limit)s files.") % {"limit": grouped(MAX_FILES)}
    )
