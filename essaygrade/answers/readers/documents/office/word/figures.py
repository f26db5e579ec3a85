"""Pictures, drawings and text boxes."""

from lxml import etree

from essaygrade.answers.readers.documents.office.draft import (
    Draft,
    Element,
    has_any,
    move_out,
)
from essaygrade.answers.readers.documents.office.word.parts import (
    M,
    R,
    W,
    links_of,
    write,
)

_OBJECTS = (f"{W}drawing", f"{W}pict", f"{W}object", f"{W}contentPart")
_SHAPES = "wsp shape rect roundrect oval line polyline curve arc graphicFrame contentPart"


def place_figures(draft: Draft, name: str, root: Element) -> None:
    """Move text out of its boxes, and stand in for anything else that is drawn."""
    if objects := list(root.iter(*_OBJECTS)):
        parts = {link: part for link, _kind, part in links_of(draft, name)}
        for one in reversed(objects):
            figures = _figures(draft, one, parts)
            move_out(list(one.iter(f"{W}txbxContent")), one, f"{W}p")
            write(one, figures)
    for chunk in list(root.iter(f"{W}altChunk")):
        chunk.clear()
        chunk.tag = f"{W}p"
        etree.SubElement(etree.SubElement(chunk, f"{W}r"), f"{W}t").text = draft.drawing()


def _figures(draft: Draft, holder: Element, parts: dict[str, str]) -> str:
    """What stands for a drawing. Text boxes and lines across the page need nothing."""
    if holder.tag == f"{W}object":
        return draft.drawing()
    pictures = "".join(
        draft.picture(parts.get(one.get(f"{R}embed") or one.get(f"{R}id"), ""))
        for one in holder.iter("{*}blip", "{*}imagedata")
        if one.tag.endswith("blip") or one.get(f"{R}id")
    )
    shapes = list(holder.iter(*(f"{{*}}{tag}" for tag in _SHAPES.split())))
    is_plain = bool(pictures or shapes) and all(map(_is_plain, shapes))
    return pictures + ("" if is_plain else draft.drawing())


def _is_plain(shape: Element) -> bool:
    is_rule = shape.get("{urn:schemas-microsoft-com:office:office}hr") == "t"
    if is_rule or has_any(shape, f"{W}t", f"{M}t", "{*}imagedata"):
        return True
    # An arrow may have an empty text box too.
    outlines = {one.get("prst") for one in shape.iter("{*}prstGeom", "{*}custGeom")}
    return has_any(shape, f"{W}txbxContent") and outlines <= {"rect"}
