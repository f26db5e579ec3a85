"""Each run's look on the page, whichever style it comes from."""

import re
from copy import deepcopy
from functools import cached_property

from lxml import etree

from essaygrade.answers.readers.documents.markup import as_shown
from essaygrade.answers.readers.documents.office.draft import (
    Draft,
    Element,
    has_any,
)
from essaygrade.answers.readers.documents.office.word.parts import (
    NAMES,
    W,
    is_on,
    value,
    write,
)

_LEAST_SHIFT = 4
"""In half-points. Converters from PDF nudge whole words by less."""


class Styles:
    """pandoc takes "Title" and others for metadata, and overlooks what a style hides or raises."""

    def __init__(self, draft: Draft, part: str | None) -> None:
        self._draft, self._part = draft, part
        self._looks: dict[str, dict[str, Element]] = {}
        self._is_kept: dict[str, bool] = {}
        self.kept = etree.Element(f"{W}styles", nsmap={"w": NAMES["w"]})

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
            label = value(chain[0], "name") if chain else ""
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
            name = value(chain[name], "basedOn")
        return list(chain.values())


def restyle(run: Element, layout: Element, styles: Styles) -> None:
    """Give the run the look that it has on the page, in the terms that pandoc knows."""
    own = run.find(f"{W}rPr")
    look = styles.look(value(layout, "pStyle"))
    if own is not None:
        look = look | styles.look(value(own, "rStyle")) | {one.tag: one for one in own}
        run.remove(own)
    if is_on(look.get(f"{W}vanish")):
        run.clear()
        return
    respell(run, look[f"{W}rFonts"].get(f"{W}ascii", "") if f"{W}rFonts" in look else "")
    if not look or run.find(f"{W}t") is None:
        return
    wanted = {tag: {f"{W}val": "1"} for tag in ("b", "i") if is_on(look.get(W + tag))}
    if is_on(look.get(f"{W}strike")) or is_on(look.get(f"{W}dstrike")):
        wanted["strike"] = {}
    for tag in ("u", "highlight"):
        if is_on(look.get(W + tag)):
            wanted[tag] = dict(look[W + tag].attrib)
    if level := _level(look, layout):
        wanted["vertAlign"] = {f"{W}val": level}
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


def respell(run: Element, font: str = "") -> None:
    """Write symbols as the characters that they show, and breaks as those of a line."""
    for part in run:
        if part.tag == f"{W}t":
            part.text = as_shown(part.text or "", font)
        elif part.tag == f"{W}sym":
            write(part, as_shown(chr(int(part.get(f"{W}char"), 16)), part.get(f"{W}font", "")))
        elif part.tag == f"{W}noBreakHyphen":
            write(part, "\u2011")
        elif part.tag in (f"{W}cr", f"{W}ptab", f"{W}br"):
            part.attrib.clear()  # or a break of page or column would join two words
            part.tag = f"{W}tab" if part.tag == f"{W}ptab" else f"{W}br"
