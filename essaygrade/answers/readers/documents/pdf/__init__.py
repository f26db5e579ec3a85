"""A PDF's text, from the lines that `pdf_pages` finds in a capped process."""

from essaygrade.answers.readers.documents.pdf.reading import read_pdf

__all__ = ["read_pdf"]
