"""What an answer's cell holds, where that is an editor's HTML or nothing that can be seen."""

import re
import unicodedata
from collections.abc import Sequence

from essaygrade.answers.readers.documents import html_text, is_markup

# Letters and symbols by Unicode's account, but drawn as nothing.
_FILLERS = "\u034f\u115f\u1160\u2800\u3164\uffa0\ufe0e\ufe0f"
_TAG = re.compile(r"</?[a-z][a-z\d]*(?:\s[^<>]{0,500})?/?>|&[a-z]{2,8};", re.IGNORECASE)
_EMPTY = re.compile(r"(?:</?(?:p|div|span|br)\b[^<>]{0,200}>|&nbsp;|&#160;|\s)+", re.IGNORECASE)
_PARAGRAPH = re.compile(r"<(?:p|div|span|ul|ol)\b", re.IGNORECASE)
_ABOUT_MARKUP = re.compile(
    r"(?<![a-z])(?:x?html|xml|css|jsx|markup|tags|(?:which|what|a|the) tag)(?![a-z])"
    r"|\bweb ?page|</?[a-z][a-z\d]*>",
    re.IGNORECASE,
)


def is_invisible(cell: str) -> bool:
    return all(
        one.isspace() or one in _FILLERS or unicodedata.category(one) in ("Cf", "Cc")
        for one in cell
    )


def is_from_editor(cell: str) -> bool:
    return ("<" in cell or "&" in cell) and (bool(_EMPTY.fullmatch(cell)) or is_markup(cell))


def is_about_markup(question: str, cells: Sequence[str]) -> bool:
    """Whether the tags are the answer, by the question's words or by how most students use them."""
    if _ABOUT_MARKUP.search(html_text(question) if is_markup(question) else question):
        return True
    filled = [cell for cell in cells if cell]
    tagged = [cell for cell in filled if _TAG.search(cell)]
    typed = [cell for cell in tagged if not (_PARAGRAPH.match(cell) and is_from_editor(cell))]
    return 2 * len(typed) > len(filled)
