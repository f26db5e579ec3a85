"""Finding a DOCX's parts, and reading and writing their elements."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from essaygrade.answers.readers.documents.office.draft import Draft, Element

SCHEMAS = "http://schemas.openxmlformats.org"
NAMES = {
    "w": f"{SCHEMAS}/wordprocessingml/2006/main",
    "m": f"{SCHEMAS}/officeDocument/2006/math",
    "r": f"{SCHEMAS}/officeDocument/2006/relationships",
    "mc": f"{SCHEMAS}/markup-compatibility/2006",
}
W, M, R, MC = (f"{{{name}}}" for name in NAMES.values())
_OFF = ("0", "false", "off", "none")


def links_of(draft: Draft, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, the kind and the part of each of a part's relationships."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    for link in draft.parse(listing) if draft.has(listing) else ():
        target = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", ""))))
        yield link.get("Id"), link.get("Type", "").rpartition("/")[2], target.lstrip("/")


def write(element: Element, text: str) -> None:
    element.clear()
    element.tag, element.text = f"{W}t", text


def value(element: Element, tag: str) -> str:
    child = None if element is None else element.find(W + tag)
    return "" if child is None else str(child.get(f"{W}val", ""))


def is_on(switch: Element) -> bool:
    return switch is not None and switch.get(f"{W}val") not in _OFF
