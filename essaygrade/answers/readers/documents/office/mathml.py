"""A document's own MathML, made fit to stand in a web page."""

from html import escape

from essaygrade.answers.readers.documents.office.draft import Element

_TAGS = """math semantics mi mn mo mtext ms mspace mrow mstyle mpadded mphantom mfrac msqrt mroot
    mfenced menclose msub msup msubsup munder mover munderover mmultiscripts mprescripts none
    mtable mtr mtd"""
_ATTRIBUTES = """mathvariant linethickness notation open close separators linebreak stretchy form
    accent accentunder width columnalign"""
_KEPT_TAGS, _KEPT_ATTRIBUTES = frozenset(_TAGS.split()), frozenset(_ATTRIBUTES.split())


def inert(element: Element) -> str:
    """Without links or HTML. Any other element becomes an error, which flags the formula."""
    name = element.tag.rpartition("}")[2]
    tag = name if name in _KEPT_TAGS else "merror"
    kept = "".join(f' {key}="{escape(x)}"' for key, x in element.items() if key in _KEPT_ATTRIBUTES)
    inside = "".join(inert(one) + escape(one.tail or "") for one in element)
    return f"<{tag}{kept}>{escape(element.text or '')}{inside}</{tag}>"
