"""What an element's tag and CSS do to the meaning of its text."""

import re
from dataclasses import dataclass

from essaygrade.answers.readers.documents.elements import BLOCKS, Element

_UNSEEN = {"style", "template", "title", "xml", "rp"}
# What Moodle, Canvas and Bootstrap add for screen readers.
_UNSEEN_CLASSES = {"accesshide", "sr-only", "visually-hidden", "screenreader-only"}
_UNSEEN_CLASSES |= {"hidden-readable"}
_SHIFTS = {"sup": "^", "super": "^", "sub": "_"}
_CLASS_SELECTOR = re.compile(r"(\w*\.[\w-]+)")
_MOST_SHIFTS = 5

Declarations = dict[str, str]


@dataclass(frozen=True, slots=True)
class Style:
    is_struck: bool = False
    keeps_lines: bool = False
    shifts: str = ""
    """A ^ for each raising and a _ for each lowering, from the outside in."""
    font: str = ""

    def inside(self, element: Element, css: Declarations) -> "Style":
        tag = element.tag
        lines = css.get("text-decoration", "") + css.get("text-decoration-line", "")
        is_box = tag in BLOCKS or tag in ("img", "math", "input")
        shift = "" if is_box else _SHIFTS.get(css.get("vertical-align", ""), "")
        font = css.get("font-family") or element.get("face").lower()
        return Style(
            self.is_struck or tag in ("s", "strike", "del") or "line-through" in lines,
            self.keeps_lines or tag in ("pre", "textarea"),
            (self.shifts + _SHIFTS.get(tag, shift))[:_MOST_SHIFTS],
            font.partition(",")[0].strip("\"' ") or self.font,
        )


class Sheet:
    """A page's rules for single classes, by which Google Docs and LibreOffice style their text."""

    def __init__(self, page: Element) -> None:
        self._rules: dict[str, Declarations] = {}
        source = " ".join(one.text() for one in page.find_all("style"))
        source = re.sub(r"/\*.*?(?:\*/|\Z)|<!--|-->", "", source, flags=re.DOTALL)
        depth = 0
        for rule in source.split("}"):
            *heads, body = rule.split("{")
            # A rule inside another, such as one for printing, does not always hold.
            if not depth and len(heads) == 1:
                declared = _declarations(body)
                for selector in heads[0].rpartition(";")[2].split(","):
                    if _CLASS_SELECTOR.fullmatch(selector := selector.strip()):
                        self._rules.setdefault(selector, {}).update(declared)
            depth = max(0, depth + len(heads) - 1)

    def of(self, element: Element) -> Declarations:
        css: Declarations = {}
        for name in element.get("class").split() if self._rules else ():
            css |= self._rules.get(f".{name}", {}) | self._rules.get(f"{element.tag}.{name}", {})
        return css | _declarations(element.get("style"))


def is_hidden(element: Element, css: Declarations) -> bool:
    return (
        element.tag in _UNSEEN
        or "hidden" in element.attributes
        or css.get("display") == "none"
        or css.get("visibility") == "hidden"
        or not _UNSEEN_CLASSES.isdisjoint(element.classes)
    )


_READ = {"display", "visibility", "vertical-align", "font-family", "list-style-type"}
_READ |= {"text-decoration", "text-decoration-line"}


def _declarations(source: str) -> Declarations:
    pairs = (one.partition(":") for one in source.lower().replace("!important", "").split(";"))
    return {name.strip(): value.strip() for name, _colon, value in pairs if name.strip() in _READ}
