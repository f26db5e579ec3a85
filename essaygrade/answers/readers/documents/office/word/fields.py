"""Fields and notes' marks, whose text Word works out."""

import re

from lxml import etree

from essaygrade.answers.readers.documents.office.draft import (
    Draft,
    Element,
    remove,
)
from essaygrade.answers.readers.documents.office.word.parts import (
    NAMES,
    W,
    is_on,
    value,
    write,
)

_FORMULA_FIELD = re.compile(r"\s*(EQ|SYMBOL)\b", re.IGNORECASE)
_OWN_MARKS = etree.XPath(
    "descendant::*[@w:customMarkFollows]/following-sibling::*[self::w:t or self::w:sym]",
    namespaces=NAMES,
)
_NOTE_FIELD = re.compile(r"\s*NOTEREF\b", re.IGNORECASE)


def show_fields(draft: Draft, root: Element) -> None:
    """Leave what each field shows. A form's boxes and lists keep that in their settings."""
    for field in list(root.iter(f"{W}instrText", f"{W}fldSimple", f"{W}fldChar")):
        code = field.get(f"{W}instr") or field.text or ""
        if _FORMULA_FIELD.match(code):
            draft.has_unreadable_formula = True
        elif _NOTE_FIELD.match(code):
            _bracket_note_number(field)
        elif (box := field.find(f"{W}ffData/{W}checkBox")) is not None:
            states = [*box.iter(f"{W}checked"), *box.iter(f"{W}default")]
            write(field, "☒" if states and is_on(states[0]) else "☐")
        elif (menu := field.find(f"{W}ffData/{W}ddList")) is not None:
            entries = [one.get(f"{W}val") for one in menu.iter(f"{W}listEntry")]
            chosen = int(value(menu, "result") or value(menu, "default") or 0)
            write(field, "".join(entries[chosen : chosen + 1]))
    etree.strip_elements(root, f"{W}instrText", f"{W}fldChar")
    remove(root, _OWN_MARKS(root))


def _bracket_note_number(field: Element) -> None:
    """A note that is cited again has a raised number, which would read as a power."""
    shown = field.xpath("(descendant::w:t | following::w:t[1])[1]", namespaces=NAMES)
    if shown and (shown[0].text or "").isdigit():
        shown[0].text = f"[{shown[0].text}]"
