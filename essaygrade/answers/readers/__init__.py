"""From files to records.

A table's columns are each given a role, by an LMS's format, a guess or the instructor. Documents
are sorted by student, and each student's become one answer.
"""

from essaygrade.answers.readers.documents import answer_text, html_text, read_document, unread_in
from essaygrade.answers.readers.entries import Entry, within_limits
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.files import EXPORT_QUESTION_TEXT, open_files, read_file
from essaygrade.answers.readers.limits import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, MAX_UPLOAD_BYTES
from essaygrade.answers.readers.repeats import Repeats
from essaygrade.answers.readers.submissions import StudentsBy, read_submissions
from essaygrade.answers.readers.tables.columns import ColumnRole, guess_roles
from essaygrade.answers.readers.tables.formats import format_of
from essaygrade.answers.readers.tables.rows import read_records
from essaygrade.answers.readers.tables.table import Table, read_table

__all__ = [
    "EXPORT_QUESTION_TEXT",
    "MAX_DOCUMENT_BYTES",
    "MAX_FILE_BYTES",
    "MAX_UPLOAD_BYTES",
    "ColumnRole",
    "Entry",
    "Repeats",
    "StudentsBy",
    "Table",
    "UnreadableFile",
    "answer_text",
    "format_of",
    "guess_roles",
    "html_text",
    "open_files",
    "unread_in",
    "read_document",
    "read_file",
    "read_records",
    "read_submissions",
    "read_table",
    "within_limits",
]
