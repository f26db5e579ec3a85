"""From a file's bytes to records: first a table, then a role per column, then the records."""

from essaygrade.answers.readers.columns import ColumnRole, guess_roles
from essaygrade.answers.readers.documents import (
    answer_text,
    html_text,
    pictures_in,
    read_document,
)
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.files import read_file
from essaygrade.answers.readers.limits import MAX_DOCUMENT_BYTES
from essaygrade.answers.readers.rows import Repeats, read_records
from essaygrade.answers.readers.tables import MAX_FILE_BYTES, Table, read_table

__all__ = [
    "MAX_DOCUMENT_BYTES",
    "MAX_FILE_BYTES",
    "ColumnRole",
    "Repeats",
    "Table",
    "UnreadableFile",
    "answer_text",
    "guess_roles",
    "html_text",
    "pictures_in",
    "read_document",
    "read_file",
    "read_records",
    "read_table",
]
