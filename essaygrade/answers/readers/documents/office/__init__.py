"""DOCX and ODT, as they read with tracked changes accepted and without comments or page headers.

`word` and `opendocument` simplify what pandoc would misread, pandoc makes HTML of the rest, and
`checking` compares the two.
"""

from essaygrade.answers.readers.documents.office.converting import as_html, read_office

__all__ = ["as_html", "read_office"]
