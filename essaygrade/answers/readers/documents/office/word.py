"""A DOCX without what pandoc would drop or misread. The names are those of ECMA-376, part 1."""

import posixpath
import re
from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property
from urllib.parse import unquote

from lxml import etree

from essaygrade.answers.readers.documents.office.draft import (
    UNKNOWN_SYMBOL,
    Draft,
    Element,
    has_any,
    move_out,
    remove,
)

_SCHEMAS = "http://schemas.openxmlformats.org"
_NAMES = {
    "w": f"{_SCHEMAS}/wordprocessingml/2006/main",
    "m": f"{_SCHEMAS}/officeDocument/2006/math",
    "r": f"{_SCHEMAS}/officeDocument/2006/relationships",
    "mc": f"{_SCHEMAS}/markup-compatibility/2006",
}
W, M, R, MC = (f"{{{name}}}" for name in _NAMES.values())
_RELATIONSHIPS = f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">%s</Relationships>'
_MAIN = f'<Relationship Id="a" Type="{_NAMES["r"]}/officeDocument" Target="word/document.xml"/>'
_OFF = ("0", "false", "off", "none")
# A paragraph's deleted mark is left for pandoc, which joins the paragraphs.
_UNSEEN = etree.XPath(
    """descendant::*[(self::w:del or self::w:moveFrom) and not(parent::w:rPr) or w:trPr/w:del
    or self::m:*/*/m:ctrlPr/w:del or w:sdtPr/w:showingPlcHdr or self::w:p and not(*)]""",
    namespaces=_NAMES,
)
_NOT_TEXT = [W + tag for tag in ("sdtPr", "sdtEndPr", "rt", "lastRenderedPageBreak")]
_MORE_THAN_PARAGRAPHS = etree.XPath(
    """*[not(self::w:p | self::w:sectPr | self::w:bookmarkStart | self::w:bookmarkEnd)]
    or w:p/*[* and not(self::w:r | self::w:pPr)]
    or w:p/w:pPr[w:numPr | w:framePr | w:rPr/w:del | w:rPr/w:moveFrom]
    or w:p/w:r/*[not(self::w:t | self::w:rPr | self::w:tab | self::w:br)]
    or w:p/w:r/w:rPr[w:strike | w:vertAlign | w:rFonts]""",
    namespaces=_NAMES,
)
_SPACING = {f"{W}tab": " ", f"{W}br": "\n"}
_WRAPPERS = "ins moveTo sdt sdtContent smartTag customXml fldSimple hyperlink dir bdo"
_OBJECTS = (f"{W}drawing", f"{W}pict", f"{W}object", f"{W}contentPart")
_SHAPES = "wsp shape rect roundrect oval line polyline curve arc graphicFrame contentPart"
_FORMULA_FIELD = re.compile(r"\s*(EQ|SYMBOL)\b", re.IGNORECASE)
_LEAST_SHIFT = 4
"""In half-points. Converters from PDF nudge whole words by less."""
# Those that Word puts in for "-->", ":)" and the like, and ticks, crosses and boxes.
_WINGDINGS = dict(
    zip(
        b" JKLo\xa8\xdf\xe0\xe1\xe2\xe7\xe8\xef\xf0\xf3\xfb\xfc\xfd\xfe",
        " ☺😐☹☐☐←→↑↓←→⇦⇨⇔✗✓☒☑",
        strict=True,
    )
)
_SYMBOL_FONT = re.compile("Wingdings|Webdings|.*Dingbats|MT Extra|Marlett")


def simplify(draft: Draft) -> None:
    main = next(name for _id, kind, name in _links(draft, "") if kind == "officeDocument")
    links = [link for link in _links(draft, main) if draft.has(link[2])]
    linked = {kind: name for _id, kind, name in links}
    styles = _Styles(draft, linked.get("styles"))
    document = _parse(draft, main)
    _simplify_part(draft, main, document, styles)
    draft.parts["word/document.xml"] = document
    for kind in ("footnote", "endnote"):
        cited = {one.get(f"{W}id") for one in document.iter(f"{W}{kind}Reference")}
        if cited and (name := linked.get(f"{kind}s")):
            notes = _parse(draft, name)
            remove(notes, [note for note in notes if note.get(f"{W}id") not in cited])
            _simplify_part(draft, name, notes, styles)
            draft.parts[f"word/{kind}s.xml"] = notes
    draft.parts["word/styles.xml"] = styles.kept
    if "numbering" in linked and any(has_any(part, f"{W}numPr") for part in draft.parts.values()):
        draft.parts["word/numbering.xml"] = _parse(draft, linked["numbering"])
    draft.parts["_rels/.rels"] = etree.fromstring(_RELATIONSHIPS % _MAIN)
    draft.paragraphs = None if has_any(styles.kept, f"{W}numPr") else _paragraphs(document)
    if not draft.text.strip() and not draft.formulas:
        margins = {name for _id, kind, name in links if kind in ("header", "footer", "comments")}
        texts = (one.text or "" for name in margins for one in draft.parse(name).iter(f"{W}t"))
        draft.has_text_in_margins = any(map(str.strip, texts))


def _parse(draft: Draft, name: str) -> Element:
    """With the usual prefixes, by which pandoc goes."""
    given = draft.parse(name)
    if given.prefix == "w" and "m" in given.nsmap:
        return given
    root = etree.Element(given.tag, nsmap=_NAMES)
    root.extend(given)
    return root


def _paragraphs(document: Element) -> list[str] | None:
    (body,) = document.iterchildren(f"{W}body")
    if _MORE_THAN_PARAGRAPHS(body):
        return None
    return [
        "".join(_SPACING.get(one.tag, one.text or "") for one in paragraph.iterfind(f"{W}r/*"))
        for paragraph in body.iterchildren(f"{W}p")
    ]


def _links(draft: Draft, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, the kind and the part of each of a part's relationships."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    for link in draft.parse(listing) if draft.has(listing) else ():
        target = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", ""))))
        yield link.get("Id"), link.get("Type", "").rpartition("/")[2], target.lstrip("/")


class _Styles:
    """pandoc takes "Title" and others for metadata, and overlooks what a style hides or raises."""

    def __init__(self, draft: Draft, part: str | None) -> None:
        self._draft, self._part = draft, part
        self._looks: dict[str, dict[str, Element]] = {}
        self._is_kept: dict[str, bool] = {}
        self.kept = etree.Element(f"{W}styles", nsmap={"w": _NAMES["w"]})

    def look(self, name: str) -> dict[str, Element]:
        """The properties of a run in this style, by their tags."""
        if name not in self._looks:
            chain = reversed(self._chain(name))
            self._looks[name] = {one.tag: one for s in chain for one in s.iterfind(f"{W}rPr/*")}
        return self._looks[name]

    def keep(self, name: str) -> bool:
        """Pass a paragraph style on to pandoc, if it makes a heading or a list."""
        if name not in self._is_kept:
            chain = self._chain(name)
            label = _value(chain[0], "name") if chain else ""
            numbering = [one for style in chain for one in style.iterfind(f"{W}pPr/{W}numPr")]
            is_heading = label.lower().startswith("heading ")
            self._is_kept[name] = is_heading or bool(numbering)
            if self._is_kept[name]:
                given = {f"{W}type": "paragraph", f"{W}styleId": name}
                style = etree.SubElement(self.kept, f"{W}style", given)
                etree.SubElement(style, f"{W}name", {f"{W}val": label if is_heading else "Item"})
                etree.SubElement(style, f"{W}pPr").extend(map(deepcopy, numbering[:1]))
        return self._is_kept[name]

    @cached_property
    def _by_id(self) -> dict[str, Element]:
        listed = self._draft.parse(self._part).iterchildren(f"{W}style") if self._part else ()
        return {style.get(f"{W}styleId"): style for style in listed}

    def _chain(self, name: str) -> list[Element]:
        chain: dict[str, Element] = {}
        while name and name in self._by_id and name not in chain and len(chain) < 20:
            chain[name] = self._by_id[name]
            name = _value(chain[name], "basedOn")
        return list(chain.values())


def _simplify_part(draft: Draft, name: str, root: Element, styles: _Styles) -> None:
    for choices in list(root.iter(f"{MC}AlternateContent")):
        # The first is a drawing in its newest form. Otherwise the last is the plainest.
        is_drawing = has_any(choices, f"{W}drawing")
        remove(choices, choices[1:] if is_drawing else choices[:-1])
    remove(root, _UNSEEN(root))
    etree.strip_elements(root, *_NOT_TEXT)
    _show_fields(draft, root)
    etree.strip_tags(root, f"{MC}*", *(W + tag for tag in _WRAPPERS.split()))
    for ruby in list(root.iter(f"{W}ruby")):
        _write(ruby, "".join(one.text or "" for one in ruby.iter(f"{W}t")))
    layouts = {one.getparent(): one for one in root.iter(f"{W}pPr")}
    for run in list(root.iter(f"{W}r")):
        _restyle(run, layouts.get(next(run.iterancestors(f"{W}p"), None)), styles)
    named = root.iter(f"{W}pStyle")
    remove(root, [one for one in named if not styles.keep(one.get(f"{W}val"))])
    if objects := list(root.iter(*_OBJECTS)):
        parts = {link: part for link, _kind, part in _links(draft, name)}
        for one in reversed(objects):
            figures = _figures(draft, one, parts)
            move_out(list(one.iter(f"{W}txbxContent")), one, f"{W}p")
            _write(one, figures)
    for chunk in list(root.iter(f"{W}altChunk")):
        chunk.clear()
        chunk.tag = f"{W}p"
        etree.SubElement(etree.SubElement(chunk, f"{W}r"), f"{W}t").text = draft.drawing()
    # pandoc turns the Symbol font's letters into others.
    plain = "descendant::w:t[not(../*[1]/w:rFonts or ancestor::m:oMath)]"
    draft.text += "".join(one.text or "" for one in root.xpath(plain, namespaces=_NAMES))
    for formula in root.iter(f"{M}oMath"):
        if written := "".join(one.text or "" for one in formula.iter(f"{M}t", f"{W}t")).strip():
            draft.formulas.append(written)
        # pandoc would read these parts as written.
        if any(map(_is_on, formula.iter(f"{W}strike", f"{W}dstrike", f"{W}vanish"))):
            draft.has_unreadable_formula = True


def _show_fields(draft: Draft, root: Element) -> None:
    """Leave what each field shows. A form's boxes and lists keep that in their settings."""
    for field in list(root.iter(f"{W}instrText", f"{W}fldSimple", f"{W}fldChar")):
        if _FORMULA_FIELD.match(field.get(f"{W}instr") or field.text or ""):
            draft.has_unreadable_formula = True
        if (box := field.find(f"{W}ffData/{W}checkBox")) is not None:
            states = [*box.iter(f"{W}checked"), *box.iter(f"{W}default")]
            _write(field, "☒" if states and _is_on(states[0]) else "☐")
        elif (menu := field.find(f"{W}ffData/{W}ddList")) is not None:
            entries = [one.get(f"{W}val") for one in menu.iter(f"{W}listEntry")]
            chosen = int(_value(menu, "result") or _value(menu, "default") or 0)
            _write(field, "".join(entries[chosen : chosen + 1]))
    etree.strip_elements(root, f"{W}instrText", f"{W}fldChar")


def _restyle(run: Element, layout: Element, styles: _Styles) -> None:
    """Give the run the look that it has on the page, in the terms that pandoc knows."""
    own = run.find(f"{W}rPr")
    look = styles.look(_value(layout, "pStyle"))
    if own is not None:
        look = look | styles.look(_value(own, "rStyle")) | {one.tag: one for one in own}
        run.remove(own)
    if _is_on(look.get(f"{W}vanish")):
        run.clear()
        return
    font = look[f"{W}rFonts"].get(f"{W}ascii", "") if f"{W}rFonts" in look else ""
    for part in list(run.iterchildren(f"{W}sym", f"{W}t", f"{W}cr", f"{W}ptab", f"{W}br")):
        _respell(part, font)
    if not look or next(run.iterchildren(f"{W}t", f"{W}sym"), None) is None:
        return
    wanted = {tag: {f"{W}val": "1"} for tag in ("b", "i") if _is_on(look.get(W + tag))}
    if _is_on(look.get(f"{W}strike")) or _is_on(look.get(f"{W}dstrike")):
        wanted["strike"] = {}
    for tag in ("u", "highlight"):
        if _is_on(look.get(W + tag)):
            wanted[tag] = dict(look[W + tag].attrib)
    if level := _level(look, layout):
        wanted["vertAlign"] = {f"{W}val": level}
    if font == "Symbol" and run.find(f"{W}t") is not None:
        wanted["rFonts"] = {f"{W}ascii": font}
    run.insert(0, etree.Element(f"{W}rPr"))
    for tag, given in wanted.items():
        etree.SubElement(run[0], W + tag, given)


def _level(look: dict[str, Element], layout: Element) -> str:
    level = look[f"{W}vertAlign"].get(f"{W}val") if f"{W}vertAlign" in look else ""
    if level in ("superscript", "subscript"):
        return str(level)
    # LibreOffice may give a distance from the baseline. So does a drop cap, which is in a frame.
    if f"{W}position" not in look or (layout is not None and has_any(layout, f"{W}framePr")):
        return ""
    found = re.match(r"(-?\d+)(?:\.\d+)?(pt)?", look[f"{W}position"].get(f"{W}val", ""))
    shift = int(found[1]) * (2 if found[2] else 1) if found else 0
    return "" if abs(shift) < _LEAST_SHIFT else "superscript" if shift > 0 else "subscript"


def _respell(part: Element, font: str) -> None:
    text = part.text or ""
    if part.tag == f"{W}sym":
        font, code = part.get(f"{W}font", ""), int(part.get(f"{W}char", "0"), 16)
        if font == "Symbol" and 0x20 <= code & 0xFF < 0xFF and code >> 8 in (0, 0xF0):
            part.set(f"{W}char", f"F0{code & 0xFF:02X}")
            return
        _write(part, text := chr(code) if code >= 0x20 else UNKNOWN_SYMBOL)
    elif part.tag != f"{W}t":
        part.attrib.clear()  # or a break of page or column would join two words
        part.tag = f"{W}tab" if part.tag == f"{W}ptab" else f"{W}br"
    if text and _SYMBOL_FONT.match(font):
        known = _WINGDINGS if font == "Wingdings" else {0x20: " "}
        part.text = "".join(
            known.get(ord(one) & 0xFF, UNKNOWN_SYMBOL) if ord(one) >> 8 in (0, 0xF0) else one
            for one in text
        )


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


def _write(element: Element, text: str) -> None:
    element.clear()
    element.tag, element.text = f"{W}t", text


def _value(element: Element, tag: str) -> str:
    child = None if element is None else element.find(W + tag)
    return "" if child is None else str(child.get(f"{W}val", ""))


def _is_on(switch: Element) -> bool:
    return switch is not None and switch.get(f"{W}val") not in _OFF
