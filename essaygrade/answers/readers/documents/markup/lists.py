"""The numbers and letters that a browser puts before the items of an ordered list."""

import re
from collections.abc import Iterator

from essaygrade.answers.readers.documents.elements import Element

_TYPES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_TYPES |= {"lower-roman": "i", "upper-roman": "I"}
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def markers(ordered: Element, style_type: str) -> Iterator[str]:
    """One for each of the list's own items."""
    items = [one for one in ordered.children if isinstance(one, Element) and one.tag == "li"]
    kind = _TYPES.get(style_type) or ordered.get("type")
    step = -1 if "reversed" in ordered.attributes else 1
    number = _number(ordered.get("start"), len(items) if step < 0 else 1)
    for item in items:
        number = _number(item.get("value"), number)
        is_plain = style_type in ("none", "disc", "circle", "square")
        yield "" if is_plain else _marker(number, kind)
        number += step


def _number(given: str, otherwise: int) -> int:
    return int(given) if re.fullmatch(r"-?\d{1,9}", given) else otherwise


def _marker(number: int, kind: str) -> str:
    if kind in ("a", "A") and 1 <= number <= 26:
        return f"{chr(ord(kind) + number - 1)}) "
    if kind in ("i", "I") and 1 <= number < 40:
        numeral = "x" * (number // 10) + _ONES[number % 10]
        return f"{numeral.upper() if kind == 'I' else numeral}) "
    return f"{number}. "
