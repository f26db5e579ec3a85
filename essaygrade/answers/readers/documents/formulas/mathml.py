"""Presentation MathML as LaTeX, after the W3C's MathML 3."""

import re

from essaygrade.answers.readers.documents.elements import Element
from essaygrade.answers.readers.documents.formulas.signs import FUNCTIONS

_TEX = {"application/x-tex", "application/x-latex", "tex", "latex"}
_ROWS = {"math", "mrow", "mstyle", "mpadded", "mtd"}
_UNSEEN = {"annotation", "annotation-xml", "mphantom", "none", "maligngroup", "malignmark"}
_LAYOUTS = {
    "mfrac": r"\frac{%s}{%s}",
    "msup": "{%s}^{%s}",
    "msub": "{%s}_{%s}",
    "msubsup": "{%s}_{%s}^{%s}",
}
_LARGE = {"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "∮": r"\oint", "lim": r"\lim"}
_ESCAPED = str.maketrans(
    {sign: f"\\{sign}" for sign in "{}%#&$_"}
    | {"\\": r"\backslash ", "^": r"\hat{}", "~": r"\sim ", "\u00a0": "\\ "}
    | dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", "")
)
_OVER = (
    dict.fromkeys("¯‾―_\u0304\u0305", "overline")
    | dict.fromkeys("^ˆ\u0302", "hat")
    | dict.fromkeys("→\u20d7", "vec")
    | dict.fromkeys("˙.\u0307", "dot")
    | dict.fromkeys("¨\u0308", "ddot")
    | dict.fromkeys("~˜\u0303", "tilde")
)
_VARIANTS = {"bold": "mathbf", "bold-italic": "boldsymbol", "double-struck": "mathbb"}
_VARIANTS |= {"script": "mathcal", "fraktur": "mathfrak"}
_ENCLOSURES = {"box": "boxed", "top": "overline", "bottom": "underline", "radical": "sqrt"}
_ENCLOSURES |= {"updiagonalstrike": "cancel", "downdiagonalstrike": "bcancel"}


class UnknownFormula(Exception):
    """It has a part that LaTeX would not show as it was written."""


def latex_of(element: Element) -> str:
    tag, children = element.tag, [one for one in element.children if isinstance(one, Element)]
    if tag in _UNSEEN:
        return ""
    if tag == "semantics":
        notes = (one.text().strip() for one in children if one.get("encoding").lower() in _TEX)
        return next(filter(None, notes), "") or "".join(map(latex_of, children[:1]))
    if tag in ("mi", "mn", "mo", "mtext", "ms") and not children:
        return _in_variant(element, _token(element))
    if tag == "mspace":
        return "\\\\ " if element.get("linebreak") == "newline" else "\\ "
    if tag in _ROWS:
        row = _joined(
            [
                latex_of(one) if isinstance(one, Element) else one.strip().translate(_ESCAPED)
                for one in element.children
            ]
        )
        is_broken = any(one.get("linebreak") == "newline" for one in children)
        return (
            rf"\begin{{array}}{{l}}{row}\end{{array}}" if is_broken else _in_variant(element, row)
        )
    if tag == "mmultiscripts":
        return _with_scripts(children)
    return _laid_out(element, children, [latex_of(one) for one in children])


def _joined(parts: list[str]) -> str:
    """LaTeX stretches the brackets of a matrix, or of a list of cases, only when it is told to."""
    match [one for one in parts if one]:
        case [("(" | "[" | "|" | "\\{") as opening, inside, *rest] if r"\begin{" in inside:
            if (closing := "".join(rest)) in ("", ")", "]", "|", "\\}"):
                return rf"\left{opening}{inside}\right{closing or '.'}"
    return "".join(parts)


def _laid_out(element: Element, children: list[Element], parts: list[str]) -> str:
    match element.tag, parts:
        case "mfrac", [above, below] if re.fullmatch(r"0[.0]*\D*", element.get("linethickness")):
            return rf"\begin{{matrix}}{above}\\ {below}\end{{matrix}}"
        case tag, _ if tag in _LAYOUTS and _LAYOUTS[tag].count("%s") == len(parts):
            return _LAYOUTS[tag] % tuple(parts)
        case "msqrt", _:
            return rf"\sqrt{{{''.join(parts)}}}"
        case "mroot", [base, index]:
            return rf"\sqrt[{index}]{{{base}}}"
        case "mover", [base, _] if accent := _OVER.get(children[1].text().strip()):
            return rf"\{accent}{{{base}}}"
        case "mover", [base, above]:
            return rf"\overset{{{above}}}{{{base}}}"
        case "munder", [base, _] if children[1].text().strip() in ("_", "\u0332"):
            return rf"\underline{{{base}}}"
        case "munder", [base, below]:
            return rf"\underset{{{below}}}{{{base}}}"
        case "munderover", [base, below, above] if base.strip() in _LARGE.values():
            return f"{base.strip()}_{{{below}}}^{{{above}}}"
        case "munderover", [base, below, above]:
            return rf"\overset{{{above}}}{{\underset{{{below}}}{{{base}}}}}"
        case "mfenced", _:
            return _fenced(element, parts)
        case "menclose", _ if command := _ENCLOSURES.get(element.get("notation")):
            return rf"\{command}{{{''.join(parts)}}}"
        case "mtr", _:
            return " & ".join(parts)
        case "mtable", [row] if len(children[0].find_all("mtd")) == 1:
            return row
        case "mtable", _:
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    raise UnknownFormula


def _token(element: Element) -> str:
    text = element.text().strip(" \t\r\n")
    if element.tag in ("mtext", "ms"):
        pieces = re.split(r"([\\{}%#&$_^~])", element.text())
        return "".join(
            one.translate(_ESCAPED) if place % 2 else one and rf"\text{{{one}}}"
            for place, one in enumerate(pieces)
        )
    if text in _LARGE or text in FUNCTIONS:
        return _LARGE.get(text, f"\\{text}") + " "
    return rf"\mathrm{{{text}}}" if text[1:] and text.isalpha() else text.translate(_ESCAPED)


def _in_variant(element: Element, latex: str) -> str:
    command = _VARIANTS.get(element.get("mathvariant"))
    return rf"\{command}{{{latex}}}" if command else latex


def _fenced(element: Element, parts: list[str]) -> str:
    given = {"open": "(", "close": ")", "separators": ","} | element.attributes
    opening, closing = (given[end].translate(_ESCAPED) or "." for end in ("open", "close"))
    marks = "".join(given["separators"].split())
    inside = "".join(
        (marks[:place][-1:].translate(_ESCAPED) + " ") * bool(place) + part
        for place, part in enumerate(parts)
    )
    return rf"\left{opening}{inside}\right{closing}"


def _with_scripts(children: list[Element]) -> str:
    """A base, its pairs of lowered and raised scripts, and then those that stand before it."""
    tags = [one.tag for one in children]
    cut = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
    sides = children[cut + 1 :], children[1:cut]
    if not cut or any(len(side) not in (0, 2) for side in sides):
        raise UnknownFormula
    before, after = (
        "".join(
            f"{sign}{{{script}}}"
            for sign, script in zip("_^", map(latex_of, side), strict=False)
            if script
        )
        for side in sides
    )
    return f"{before and '{}'}{before}{{{latex_of(children[0])}}}{after}"
