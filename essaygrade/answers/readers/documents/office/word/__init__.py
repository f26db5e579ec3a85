"""A DOCX without what pandoc would drop or misread. The names are those of ECMA-376, part 1."""

from essaygrade.answers.readers.documents.office.word.simplifying import simplify

__all__ = ["simplify"]
