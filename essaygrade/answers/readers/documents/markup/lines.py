"""Writing a line's runs of text and its formulas so that none changes how its neighbour reads."""

from dataclasses import dataclass
from itertools import groupby

from essaygrade.answers.readers.documents.formulas import on_a_line
from essaygrade.answers.readers.documents.markup.equations import Formula
from essaygrade.answers.readers.text import lowered, raised

_CONTEXT = 20


@dataclass(frozen=True, slots=True)
class Run:
    content: str | Formula
    shifts: str = ""


def written(runs: list[Run], depth: int = 0) -> str:
    pieces: list[str | Formula] = []
    for shift, group in groupby(runs, lambda run: run.shifts[depth : depth + 1]):
        if shift:
            text = written(list(group), depth + 1)
            before = pieces[-1] if pieces and isinstance(pieces[-1], str) else ""
            pieces.append(raised(text, before) if shift == "^" else lowered(text))
        else:
            pieces += (run.content for run in group)
    return _with_formulas(_merged(pieces))


def _merged(pieces: list[str | Formula]) -> list[str | Formula]:
    """Text and formulas in turn. Formulas that touch are one, unless each has its own line."""
    merged: list[str | Formula] = []
    for kind, group in groupby(pieces, lambda one: isinstance(one, Formula) and one.is_displayed):
        if kind:
            merged += [piece for one in group for piece in ("\n", one)][1:]
            continue
        for is_text, same in groupby(group, lambda one: isinstance(one, str)):
            parts = [one if isinstance(one, str) else one.latex for one in same]
            merged.append("".join(parts) if is_text else Formula(" ".join(parts)))
    return merged


def _with_formulas(pieces: list[str | Formula]) -> str:
    parts, before = [], ""
    for place, piece in enumerate(pieces):
        if isinstance(piece, Formula):
            # Whatever a later formula starts with, it may be a factor.
            later = pieces[place + 1 : place + 3]
            after = "".join(one[:_CONTEXT] if isinstance(one, str) else "x" for one in later)
            piece = _placed(piece, before, after)
        parts.append(piece)
        before = (before + piece)[-_CONTEXT:]
    return "".join(parts)


def _placed(formula: Formula, before: str, after: str) -> str:
    left, right = (" " * (formula.is_displayed and x.isalnum()) for x in (before[-1:], after[:1]))
    line = on_a_line(formula.latex, before + left, right + after)
    if line is None:
        opening, closing = (r"\[", r"\]") if formula.is_displayed else (r"\(", r"\)")
        line = opening + " ".join(formula.latex.split()) + " " * formula.latex.endswith("\\")
        line += closing
    return left + line + right
