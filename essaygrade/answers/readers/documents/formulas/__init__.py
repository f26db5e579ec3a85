"""Formulas as an answer's text: on one line where that cannot be misread, and else as LaTeX."""

from essaygrade.answers.readers.documents.formulas.line import on_a_line
from essaygrade.answers.readers.documents.formulas.mathml import UnknownFormula, latex_of

__all__ = ["UnknownFormula", "latex_of", "on_a_line"]
