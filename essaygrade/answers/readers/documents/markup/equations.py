"""Where editors and renderers keep the source of a formula that they show."""

import re
from dataclasses import dataclass
from html import unescape

from essaygrade.answers.readers.documents.elements import Element, parse
from essaygrade.answers.readers.documents.formulas import UnknownFormula, latex_of

# MathType (WIRIS) writes MathML with these, to get it past HTML filters.
_MATHTYPE = str.maketrans("«»¨§`", "<>\"&'")
MATHTYPE_TEXT = re.compile(r"(«math\b(?:(?!«math\b).)*?«/math»)", re.DOTALL)
_RENDERED = {"katex", "mwe-math-element", "MathJax", "MathJax_SVG", "MathJax_CHTML"}
_WRAPPERS = {"math", "math-tex", "math_equation_latex"}
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$", re.DOTALL)
_IMAGE_SERVICE = re.compile(r"/equation_images/|/filter/tex/pix\.php|/math\.svg\?latex=")


@dataclass(frozen=True)
class Formula:
    latex: str
    is_displayed: bool = False


def formula_in(element: Element) -> Formula | None:
    """The formula that the element is, if it is one. Raises `UnknownFormula`."""
    tag, classes = element.tag, element.classes
    if tag == "math":
        return Formula(latex_of(element).strip(), element.get("display") == "block")
    if tag == "omath":
        raise UnknownFormula
    if _is_tex_script(element):
        return Formula(unescape(element.text()).strip(), "display" in element.get("type"))
    if latex := element.get("data-equation-content"):
        return Formula(latex.strip())
    if source := element.get("data-mathml"):
        return from_mathml(source)
    if "ql-formula" in classes and (latex := element.get("data-value")):
        return Formula(latex.strip())
    if tag == "mjx-container" or classes & _RENDERED:
        return _only_formula(element)
    is_picture = classes & {"equation_image", "texrender", "math"}
    if tag == "img" and (is_picture or _IMAGE_SERVICE.search(element.get("src")[:500])):
        latex = (element.get("alt") or element.get("title")).removeprefix("LaTeX:").strip()
        return Formula(latex) if latex else None
    is_wrapper = classes & _WRAPPERS and all(isinstance(one, str) for one in element.children)
    if is_wrapper and (found := _DELIMITED.fullmatch(element.text().strip())):
        return Formula(found[found.lastindex or 0].strip(), found.lastindex in (2, 3))
    return None


def from_mathml(source: str) -> Formula | None:
    return _only_formula(parse(source.translate(_MATHTYPE) if source[0] == "«" else source))


def without_previews(children: list[Element | str]) -> list[Element | str]:
    """MathJax 2 and Moodle's TeX filter show a formula just before a script with its source."""
    kept: list[Element | str] = []
    for child in children:
        if isinstance(child, Element) and _is_tex_script(child):
            while kept and isinstance(kept[-1], Element) and "MathJax" in kept[-1].get("class"):
                kept.pop()
        kept.append(child)
    return kept


def _is_tex_script(element: Element) -> bool:
    return element.tag == "script" and element.get("type").startswith("math/tex")


def _only_formula(element: Element) -> Formula | None:
    found = element.find_all("math")
    if len(found) != 1:
        raise UnknownFormula
    return formula_in(found[0])
