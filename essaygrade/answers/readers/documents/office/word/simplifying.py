"""From a DOCX's parts to those that pandoc is given."""

from lxml import etree

from essaygrade.answers.readers.documents.office.draft import (
    Draft,
    Element,
    has_any,
    remove,
)
from essaygrade.answers.readers.documents.office.word.equations import prepare_equations
from essaygrade.answers.readers.documents.office.word.fields import show_fields
from essaygrade.answers.readers.documents.office.word.figures import place_figures
from essaygrade.answers.readers.documents.office.word.parts import (
    MC,
    NAMES,
    SCHEMAS,
    W,
    links_of,
    write,
)
from essaygrade.answers.readers.documents.office.word.styles import Styles, restyle

_RELATIONSHIPS = f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">%s</Relationships>'
_MAIN = f'<Relationship Id="a" Type="{NAMES["r"]}/officeDocument" Target="word/document.xml"/>'
# A paragraph's deleted mark is left for pandoc, which joins the paragraphs.
_UNSEEN = etree.XPath(
    """descendant::*[(self::w:del or self::w:moveFrom) and not(parent::w:rPr) or w:trPr/w:del
    or self::m:*/*/m:ctrlPr/w:del or w:sdtPr/w:showingPlcHdr or self::w:p and not(*)]""",
    namespaces=NAMES,
)
_NOT_TEXT = "sdtPr sdtEndPr rPrChange pPrChange rt lastRenderedPageBreak"
_MORE_THAN_PARAGRAPHS = etree.XPath(
    """*[not(self::w:p | self::w:sectPr | self::w:bookmarkStart | self::w:bookmarkEnd)]
    or w:p/*[* and not(self::w:r | self::w:pPr)]
    or w:p/w:pPr[w:numPr | w:framePr | w:rPr/w:del | w:rPr/w:moveFrom]
    or w:p/w:r/*[not(self::w:t | self::w:rPr | self::w:tab | self::w:br)]
    or w:p/w:r/w:rPr[w:strike | w:vertAlign]""",
    namespaces=NAMES,
)
_OUTSIDE_FORMULAS = etree.XPath("descendant::w:t[not(ancestor::m:oMath)]", namespaces=NAMES)
_SPACING = {f"{W}tab": " ", f"{W}br": "\n"}
_WRAPPERS = "ins moveTo sdt sdtContent smartTag customXml fldSimple hyperlink dir bdo"


def simplify(draft: Draft) -> None:
    main = next(name for _id, kind, name in links_of(draft, "") if kind == "officeDocument")
    links = [link for link in links_of(draft, main) if draft.has(link[2])]
    linked = {kind: name for _id, kind, name in links}
    styles = Styles(draft, linked.get("styles"))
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
    root = etree.Element(given.tag, nsmap=NAMES)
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


def _simplify_part(draft: Draft, name: str, root: Element, styles: Styles) -> None:
    for choices in list(root.iter(f"{MC}AlternateContent")):
        # The first is a drawing in its newest form. Otherwise the last is the plainest.
        is_drawing = has_any(choices, f"{W}drawing")
        remove(choices, choices[1:] if is_drawing else choices[:-1])
    remove(root, _UNSEEN(root))
    etree.strip_elements(root, *(W + tag for tag in _NOT_TEXT.split()))
    show_fields(draft, root)
    links = root.xpath("descendant::w:hyperlink[@r:id]//w:t/text()", namespaces=NAMES)
    draft.link_text += "".join(links)
    etree.strip_tags(root, f"{MC}*", *(W + tag for tag in _WRAPPERS.split()))
    for ruby in list(root.iter(f"{W}ruby")):
        write(ruby, "".join(one.text or "" for one in ruby.iter(f"{W}t")))
    layouts = {one.getparent(): one for one in root.iter(f"{W}pPr")}
    for run in list(root.iter(f"{W}r")):
        restyle(run, layouts.get(next(run.iterancestors(f"{W}p"), None)), styles)
    named = root.iter(f"{W}pStyle")
    remove(root, [one for one in named if not styles.keep(one.get(f"{W}val"))])
    place_figures(draft, name, root)
    prepare_equations(draft, root)
    draft.text += "".join(one.text or "" for one in _OUTSIDE_FORMULAS(root))
