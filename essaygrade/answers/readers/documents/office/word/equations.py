"""Word's equations, of which pandoc reads neither the line breaks nor the formatting."""

from lxml import etree

from essaygrade.answers.readers.documents.office.draft import (
    Draft,
    Element,
    has_any,
)
from essaygrade.answers.readers.documents.office.word.parts import (
    M,
    W,
    is_on,
)
from essaygrade.answers.readers.documents.office.word.styles import respell

_MISREAD = (*(W + tag for tag in ("strike", "dstrike", "vanish", "vertAlign", "br")), f"{M}strikeH")


def prepare_equations(draft: Draft, root: Element) -> None:
    for formula in list(root.iter(f"{M}oMath")):
        _split_lines(formula)
    for display in list(root.iter(f"{M}oMathPara")):
        # pandoc would run them together.
        for formula in reversed(display.findall(f"{M}oMath")[1:]):
            if has_any(formula, f"{M}t", f"{W}t"):
                display.addnext(own := etree.Element(display.tag))
                own.append(formula)
    for formula in root.iter(f"{M}oMath"):
        for run in formula.iter(f"{M}r"):
            respell(run)
        if written := "".join(one.text or "" for one in formula.iter(f"{M}t", f"{W}t")).strip():
            draft.formulas.append(written)
        if any(map(is_on, formula.iter(*_MISREAD))):
            draft.has_unreadable_formula = True


def _split_lines(formula: Element) -> None:
    """Or "x=2" and "3y=4" become "x=23y=4"."""
    line = formula
    for part in list(formula):
        line.append(part)
        if (cut := part.find(f"{W}br")) is not None:
            line.addnext(gap := etree.Element(f"{W}r"))
            gap.addnext(line := etree.Element(formula.tag))
            etree.SubElement(line, part.tag).extend(list(cut.itersiblings()))
            gap.append(cut)
