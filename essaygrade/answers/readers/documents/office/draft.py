"""A document on its way to pandoc: the parts to convert, and what must come out of them."""

import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from essaygrade.answers.readers.archives import DocumentPackage

Element = Any
FIGURE = re.compile("\ufdd0[0-9]*\ufdd1")
"""Stands for a picture or a drawing, in characters that Unicode keeps for programs' own use."""
MATHML = re.compile("\ufdd2[0-9]+\ufdd3")
"""Stands for a formula that is MathML already, and of which pandoc would lose some."""
_STRICT = re.compile(rb'="http://purl\.oclc\.org/ooxml/(\w+)/')
_TRANSITIONAL = rb'="http://schemas.openxmlformats.org/\1/2006/'


@dataclass
class Draft:
    package: DocumentPackage
    parts: dict[str, Element] = field(default_factory=dict)
    pictures: dict[str, str] = field(default_factory=dict)
    """Each picture's part by its `FIGURE`, or "" if it is kept elsewhere."""
    text: str = ""
    paragraphs: list[str] | None = None
    """Set if the document is nothing more than these."""
    formulas: list[str] = field(default_factory=list)
    """The characters of each that pandoc converts."""
    mathml: dict[str, str] = field(default_factory=dict)
    link_text: str = ""
    """The words of its links to other places, whose addresses are left out."""
    has_unreadable_formula: bool = False
    has_text_in_margins: bool = False
    """In a header, a footer or a comment. Looked for only if there is no other text."""

    def has(self, name: str) -> bool:
        return name in self.package.sizes

    def parse(self, name: str) -> Element:
        xml = _STRICT.sub(_TRANSITIONAL, self.package.read_xml(name))
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(xml, parser)
        if root.getroottree().docinfo.internalDTD and has_any(root, etree.Entity):
            raise ValueError("no word processor defines entities")
        return root

    def picture(self, name: str) -> str:
        figure = f"\ufdd0{len(self.pictures)}\ufdd1"
        self.pictures[figure] = name if self.has(name) else ""
        return figure

    def formula(self, mathml: str) -> str:
        mark = f"\ufdd2{len(self.mathml)}\ufdd3"
        self.mathml[mark] = mathml
        return mark

    def drawing(self) -> str:
        return "\ufdd0\ufdd1"

    def packed(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as package:
            for name, part in self.parts.items():
                package.writestr(name, etree.tostring(part, encoding="utf-8"))
        return content.getvalue()


def has_any(root: Element, *tags: object) -> bool:
    return next(root.iter(*tags), None) is not None


def remove(root: Element, elements: Iterable[Element]) -> None:
    """All at once, and not the text after them."""
    for element in list(elements):
        element.tag = "removed"
    etree.strip_elements(root, "removed", with_tail=False)


def move_out(boxes: Iterable[Element], holder: Element, *paragraph_tags: str) -> None:
    """Put what text boxes hold after the paragraph in which their holder is anchored."""
    anchor = next(holder.iterancestors(*paragraph_tags), holder)
    for block in reversed([block for box in boxes for block in box]):
        block.tail = None
        anchor.addnext(block)
