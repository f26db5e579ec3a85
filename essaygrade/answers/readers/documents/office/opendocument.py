"""An ODT without what pandoc would drop or misread. The names are those of OpenDocument 1.3."""

import posixpath
import re

from lxml import etree

from essaygrade.answers.readers.documents.markup import as_shown
from essaygrade.answers.readers.documents.office.draft import (
    Draft,
    Element,
    has_any,
    move_out,
    remove,
)
from essaygrade.answers.readers.documents.office.mathml import inert

MANIFEST = "META-INF/manifest.xml"
_NAMES = {
    prefix: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"
    for prefix, name in {
        "office": "office",
        "text": "text",
        "table": "table",
        "style": "style",
        "draw": "drawing",
        "fo": "xsl-fo-compatible",
    }.items()
}
OFFICE, TEXT, TABLE, STYLE, DRAW, FO = (f"{{{name}}}" for name in _NAMES.values())
_HREF = "{http://www.w3.org/1999/xlink}href"
_MATH = "{http://www.w3.org/1998/Math/MathML}"
_PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
_GROUPS = (f"{DRAW}a", f"{DRAW}g")
_UNSEEN = (
    *(OFFICE + tag for tag in ("annotation", "forms", "binary-data")),
    *(TEXT + tag for tag in ("tracked-changes", "note-citation", "number", "ruby-text", "script")),
    f"{TEXT}index-title-template",
    "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}*",
)
_HIDDEN = etree.XPath(
    """descendant::*[@text:display="none" or @text:is-hidden="true"
    or text:hidden-paragraph/@text:is-hidden="true"
    or text:span/text:hidden-paragraph/@text:is-hidden="true"
    or following-sibling::*[1]/self::text:index-body]""",
    namespaces=_NAMES,
)
# pandoc skips an element that it does not know, such as a field, with all the text in it.
_KNOWN = {
    *(TEXT + tag for tag in ("p", "h", "span", "line-break", "note", "note-body")),
    *(TEXT + tag for tag in ("list", "list-item", "list-header")),
    *(TABLE + tag for tag in ("table", "table-row", "table-cell")),
}
_PIECES = etree.XPath(
    "descendant::node()[self::text() or self::text:line-break]",
    namespaces=_NAMES,
    smart_strings=False,
)
_RESTARTED = etree.XPath(
    "descendant::text:list-item[@text:start-value]/*[1][self::text:p]", namespaces=_NAMES
)
_RESTART = re.compile("(<li>(?:<\\w+>){0,6})?\ufdd4([0-9]+)\ufdd4")
# Without a default to compare it with, pandoc takes any style for bold, italic and struck out.
_DEFAULTS = f"""<office:document-styles xmlns:office="{_NAMES["office"]}"
    xmlns:style="{_NAMES["style"]}"><office:styles><style:default-style style:family="text">
    <style:text-properties/></style:default-style></office:styles></office:document-styles>"""
_LOOKS = (f"{FO}font-weight", f"{FO}font-style", f"{STYLE}text-underline-style")
_LEAST_SHIFT = 8
"""In percent of the letters' height, as in LibreOffice's subscript."""


def simplify(draft: Draft) -> None:
    content = draft.parse("content.xml")
    body = content.find(f"{OFFICE}body/{OFFICE}text")
    is_styled = any(one.get(f"{TEXT}style-name") for one in body.iter(f"{TEXT}*"))
    common = _common_styles(draft) if is_styled else []
    has_comments = has_any(body, f"{OFFICE}annotation")
    etree.strip_elements(body, *_UNSEEN, with_tail=False)
    remove(body, _HIDDEN(body))
    draft.link_text = "".join(text for one in body.iter(f"{TEXT}a") for text in one.itertext())
    styles = _restyle(body, [*common, content])
    for space in list(body.iter(f"{TEXT}s", f"{TEXT}tab")):
        _write(space, " ")
    # A note that is cited again has a raised number, which would read as a power.
    for cited in body.iter(f"{TEXT}note-ref"):
        cited.text = re.sub(r"^\d+$", r"[\g<0>]", cited.text or "")
    for mark in body.iter("{*}fieldmark"):
        _show_field(mark)
    for shape in reversed(list(body.iter(f"{DRAW}*", "{*}scene"))):
        if _is_shape(shape):
            _place(draft, shape)
    for holder in list(body.iter(f"{TEXT}note-body", f"{TABLE}table-cell")):
        _flatten(holder)
    etree.strip_tags(body, *{one.tag for one in body.iterdescendants()} - _KNOWN)
    etree.strip_attributes(body, f"{TABLE}number-rows-repeated", f"{TABLE}number-columns-repeated")
    draft.text = etree.tostring(body, method="text", encoding=str)
    for first in _RESTARTED(body):
        number = first.getparent().get(f"{TEXT}start-value")
        first.text = f"\ufdd4{int(number)}\ufdd4{first.text or ''}"
    content[:] = [styles, body.getparent()]
    draft.parts["content.xml"] = content
    draft.parts["styles.xml"] = etree.fromstring(_DEFAULTS)
    draft.paragraphs = _paragraphs(body, styles)
    if not draft.text.strip():
        roots = _common_styles(draft)
        pages = (page for root in roots for page in root.iter(f"{STYLE}master-page"))
        texts = (text for page in pages for text in page.itertext())
        draft.has_text_in_margins = has_comments or any(map(str.strip, texts))


def with_restarts(html: str) -> str:
    """pandoc's HTML, with the numbers at which the writer started a list's count again."""
    return _RESTART.sub(lambda one: (one[1] or "").replace("<li>", f'<li value="{one[2]}">'), html)


def _common_styles(draft: Draft) -> list[Element]:
    return [draft.parse("styles.xml")] if draft.has("styles.xml") else []


def _paragraphs(body: Element, styles: Element) -> list[str] | None:
    looks = {name for one in styles.iter(f"{STYLE}text-properties") for name in one.attrib}
    tags = {one.tag for one in body.iterdescendants()}
    if looks - {*_LOOKS} or tags - {*_PARAGRAPHS, f"{TEXT}span", f"{TEXT}line-break"}:
        return None
    return ["".join(map(_spaced, _PIECES(one))) for one in body]


def _spaced(piece: str | Element) -> str:
    """A line's end in the XML is a space."""
    return piece.replace("\n", " ") if isinstance(piece, str) else "\n"


def _restyle(body: Element, roots: list[Element]) -> Element:
    """Drop hidden text, and make the styles in use anew, each whole and in pandoc's terms."""
    kept = etree.Element(f"{OFFICE}automatic-styles", nsmap=_NAMES)
    defined = {
        (style.get(f"{STYLE}family"), style.get(f"{STYLE}name")): style
        for root in roots
        for style in root.iter(f"{STYLE}style")
    }
    used: dict[tuple[str, str], list[Element]] = {}
    for one in body.iter(f"{TEXT}span", *_PARAGRAPHS):
        family = "paragraph" if one.tag in _PARAGRAPHS else "text"
        used.setdefault((family, one.attrib.pop(f"{TEXT}style-name", "")), []).append(one)
    hidden: list[Element] = []
    names: dict[tuple[tuple[str, str], ...], str] = {}
    for (family, name), elements in used.items():
        given: dict[str, str] = {}
        for _depth in range(20):
            if (style := defined.get((family, name))) is None:
                break
            for properties in style.iterchildren(f"{STYLE}text-properties"):
                given = dict(properties.attrib) | given
            name = style.get(f"{STYLE}parent-style-name")
        for one in elements:
            _respell(one, given.get(f"{STYLE}font-name") or given.get(f"{FO}font-family", ""))
        if given.get(f"{TEXT}display") == "none":
            hidden += elements
        elif look := _look(given):
            name = names.setdefault(tuple(look.items()), f"look{len(names)}")
            for one in elements:
                one.set(f"{TEXT}style-name", name)
    remove(body, hidden)
    for items, name in names.items():
        style = etree.SubElement(kept, f"{STYLE}style", {f"{STYLE}name": name})
        style.set(f"{STYLE}family", "text")
        etree.SubElement(style, f"{STYLE}text-properties", dict(items))
    lists = {one.get(f"{TEXT}style-name") for one in body.iter(f"{TEXT}list")}
    list_styles = [one for root in roots for one in root.iter(f"{TEXT}list-style")]
    kept.extend(one for one in list_styles if one.get(f"{STYLE}name") in lists)
    # pandoc would number a list that has no style.
    bullets = etree.SubElement(kept, f"{TEXT}list-style", {f"{STYLE}name": "bullets"})
    etree.SubElement(bullets, f"{TEXT}list-level-style-bullet", {f"{TEXT}level": "1"})
    for one in body.xpath(".//text:list[not(ancestor::text:list)]", namespaces=_NAMES):
        one.set(f"{TEXT}style-name", one.get(f"{TEXT}style-name", "bullets"))
    return kept


def _respell(element: Element, font: str) -> None:
    # A second declaration of a font is named "Symbol1".
    font = re.sub(r"'|(?<! )\d$", "", font)
    element.text = as_shown(element.text or "", font)
    for child in element:
        child.tail = as_shown(child.tail or "", font)


def _look(given: dict[str, str]) -> dict[str, str]:
    look = {name: given[name] for name in _LOOKS if name in given}
    if given.get(f"{STYLE}text-line-through-style", "none") != "none":
        look[f"{STYLE}text-line-through-style"] = "solid"
    found = re.match(r"super|sub|-?\d+", given.get(f"{STYLE}text-position", ""))
    if found and found[0].isalpha():
        look[f"{STYLE}text-position"] = found[0]
    elif found and abs(int(found[0])) >= _LEAST_SHIFT:
        look[f"{STYLE}text-position"] = "sub" if found[0].startswith("-") else "super"
    return look


def _show_field(mark: Element) -> None:
    """A form that came from Word keeps its boxes' and lists' values in their settings."""
    field = mark.tag.removesuffix("fieldmark")
    settings = [(one.get(f"{field}name"), one.get(f"{field}value")) for one in mark]
    given = dict(settings)
    entries = [value for name, value in settings if name == "Dropdown_ListEntry"]
    if entries:
        mark.text = "".join(entries[int(given.get("Dropdown_Selected", 0)) :][:1])
    elif any("FORMCHECKBOX" in value for value in mark.attrib.values()):
        mark.text = "☒" if given.get("Checkbox_Checked") == "true" else "☐"


def _write(element: Element, text: str = "") -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = f"{TEXT}span", text


def _is_shape(element: Element) -> bool:
    """And not a group of them, or a part of one."""
    parent = element.getparent().tag
    is_part = parent.startswith(DRAW) and parent not in (*_GROUPS, f"{DRAW}text-box")
    return not is_part and element.tag not in _GROUPS


def _place(draft: Draft, shape: Element) -> None:
    """Move a box's text out, and stand in for anything else."""
    holder = next(shape.iterancestors(*_PARAGRAPHS, f"{DRAW}text-box", f"{OFFICE}text"))
    if holder.tag not in _PARAGRAPHS:
        shape.addprevious(paragraph := etree.Element(f"{TEXT}p"))
        paragraph.append(shape)
    inner = shape.find(f"{DRAW}object")
    if inner is not None and (mathml := _mathml(draft, inner)):
        _write(shape, draft.formula(mathml))
    elif (box := shape.find(f"{DRAW}text-box")) is not None:
        move_out([box], shape, *_PARAGRAPHS)
        _write(shape)
    elif len(shape) and shape[0].tag == f"{DRAW}image":
        _write(shape, draft.picture(posixpath.normpath(shape[0].get(_HREF, ""))))
    elif "".join(shape.itertext()).strip():
        remove(shape, shape.iterchildren(f"{DRAW}*"))
        move_out([shape], shape, *_PARAGRAPHS)
        _write(shape)
    else:
        _write(shape, draft.drawing())


def _mathml(draft: Draft, holder: Element) -> str:
    part = posixpath.normpath(posixpath.join(holder.get(_HREF, ""), "content.xml"))
    math = holder.find(f"{_MATH}math")
    if math is None and part != "content.xml" and draft.has(part):
        math = draft.parse(part)
    if math is None or math.tag != f"{_MATH}math":
        return ""
    etree.strip_elements(math, f"{_MATH}annotation", f"{_MATH}annotation-xml", with_tail=False)
    return inert(math)


def _flatten(holder: Element) -> None:
    """pandoc reads only paragraphs and lists in a cell, and only paragraphs in a note."""
    for heading in holder.iter(f"{TEXT}h"):
        heading.tag = f"{TEXT}p"
    lists = [f"{TEXT}list", f"{TEXT}list-item"] * (holder.tag == f"{TEXT}note-body")
    etree.strip_tags(holder, f"{TABLE}*", *lists)
