"""From a file's bytes to records: first a table, then a role per column, then the records."""

from essaygrade.answers.readers.columns import ColumnRole, guess_roles
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.files import read_file
from essaygrade.answers.readers.rows import Repeats, read_records
from essaygrade.answers.readers.tables import MAX_FILE_BYTES, Table, read_table

__all__ = [
    "MAX_FILE_BYTES",
    "ColumnRole",
    "Repeats",
    "Table",
    "UnreadableFile",
    "guess_roles",
    "read_file",
    "read_records",
    "read_table",
]
