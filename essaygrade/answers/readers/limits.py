"""How much is read. Each limit is well above real use, and docs/files.md states them all."""

from django.utils.translation import gettext as _

from essaygrade.wording import grouped

_MB = 1024 * 1024

MAX_FILE_BYTES = 50 * _MB
"""One table."""
MAX_DOCUMENT_BYTES = 50 * _MB
MAX_UPLOAD_BYTES = 500 * _MB
"""One ZIP, or all the documents chosen at once."""
MAX_ARCHIVE_BYTES = 1000 * _MB
"""A ZIP, unpacked."""
MAX_UNPACKED_BYTES = 300 * _MB
"""A workbook or a word processor's document, unpacked."""
MAX_MARKUP_BYTES = 20 * _MB
"""One XML part of a document, since a parsed tree is many times its size."""
MAX_FILES = 10_000
MAX_PAGES = 300
MAX_QUESTIONS = 1000
MAX_ANSWERS = 200_000
MAX_ANSWER_LENGTH = 200_000


def megabytes(size: int) -> str:
    return _("%(size)s MB") % {"size": grouped(size // _MB)}
