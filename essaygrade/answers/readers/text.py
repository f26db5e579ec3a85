"""One form for text, so that saving it again or in another format changes no answer."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

_INVISIBLE = re.compile("[\0\u00ad\u200b\ufeff\ud800-\udfff]")
_MANY_MARKS = re.compile(r"[^\w\s\0-\u02ff]{30,}")
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def clean(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").replace("\0", "")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _MANY_MARKS.sub(_in_canonical_order, text))
    return text.strip()


def _in_canonical_order(marks: re.Match[str]) -> str:
    """`normalize` would sort a pile of accents itself, in time that grows with its square."""
    decomposed = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(decomposed, lambda mark: bool(unicodedata.combining(mark)))
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def from_paragraphs(paragraphs: Iterable[str]) -> str:
    """Join paragraphs by blank lines, without the spacing that only lays out a page."""
    text = _INVISIBLE.sub("", "\n\n".join(paragraphs))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return clean(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)))


def raised(text: str) -> str:
    """A superscript, so that 10² does not become 102."""
    return text.translate(_RAISED)
