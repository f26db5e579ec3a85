"""One form for text, so that saving it again or in another format changes no answer."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

_INVISIBLE = re.compile("[\0\u00ad\u200b\ufeff\ud800-\udfff]")
_MANY_MARKS = re.compile(r"[^\w\s\0-\u02ff]{30,}")
# Joiners and direction marks shape the letters beside them, but alone they show nothing.
_BLANK = re.compile(
    r"[\s\u00ad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164"
    r"\ufe00-\ufe0f\ufeff\uffa0]*"
)
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ"
LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
_FORMS = {
    sign: {unicodedata.normalize("NFKC", form): form for form in forms}
    | dict.fromkeys("-–‐‑", minus)
    for sign, forms, minus in [("^", RAISED, "⁻"), ("_", LOWERED, "₋")]
}
_SAME_ON_THE_LINE = re.compile(r"[.,;:*†‡°′″'’™®©]+|(?:\[\d+\])+")
_ENDING = re.compile(r"st|nd|rd|th|ers?|res?|ères?|i?[eè]mes?|ndes?", re.IGNORECASE)
_ORDINAL = re.compile(r"(?:1st|2nde?s?|3rd|[\dnki]th|[1I](?:er|re|ère)s?|[\dIVX]i?[eè]mes?)$", re.I)


def clean(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").replace("\0", "")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _MANY_MARKS.sub(_in_canonical_order, text))
    return "" if is_blank(text) else text.strip()


def is_blank(text: str) -> bool:
    return bool(_BLANK.fullmatch(text))


def _in_canonical_order(marks: re.Match[str]) -> str:
    """`normalize` would sort a pile of accents itself, in time that grows with its square."""
    decomposed = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(decomposed, lambda mark: bool(unicodedata.combining(mark)))
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def from_paragraphs(paragraphs: Iterable[str]) -> str:
    """Join paragraphs by blank lines, without the spacing that only lays out a page."""
    text = _INVISIBLE.sub("", "\n\n".join(paragraphs))
    lines = ("" if is_blank(line) else " ".join(line.split()) for line in text.splitlines())
    return clean(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)))


def raised(text: str, before: str | None = None) -> str:
    """A superscript, so that 10² does not become 102.

    The text `before` it, where that is known, tells the ending of 1st from a power.
    """
    ending = text.strip()
    if _ENDING.fullmatch(ending) and (before is None or _ORDINAL.match(before[-1:] + ending)):
        return text
    return _shifted(text, "^")


def lowered(text: str) -> str:
    """A subscript, as in H₂O."""
    return _shifted(text, "_")


def _shifted(text: str, sign: str) -> str:
    core, forms = text.strip(), _FORMS[sign]
    is_shifted = set(core) <= set(forms.values())
    if is_shifted or is_blank(core) or _SAME_ON_THE_LINE.fullmatch(core):
        return text
    # Several small letters are hard to read, and many fonts lack some of them.
    if all(one in forms for one in core) and sum(map(str.isalpha, core)) <= 1:
        return text.replace(core, "".join(forms[one] for one in core))
    return text.replace(core, f"{sign}({core})")
