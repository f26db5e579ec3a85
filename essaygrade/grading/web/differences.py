"""The words in which one answer differs from another."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# Signs and decimal points count, since −8 is not 8. A sentence's punctuation does not.
_WORD = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:['’]\w+)*|[^\w\s.,;:!?'\"“”‘’()]")
_LONGEST = 400
_NEAR, _FEW = 0.7, 3


class Differences(NamedTuple):
    pieces: list[tuple[str, bool]]
    """The whole text in order, and whether each piece is one that the other lacks."""
    left_out: str
    """The few words of the other that it lacks, where the two are otherwise nearly the same."""


def differences(text: str, other: str) -> Differences:
    ours, theirs = list(_WORD.finditer(text)), _WORD.findall(other)
    if not theirs or max(len(ours), len(theirs)) > _LONGEST:
        return Differences([(text, False)], "")
    matcher = SequenceMatcher(
        None, [one.casefold() for one in theirs], [one[0].casefold() for one in ours], False
    )
    pieces, left_out, place = [], [], 0
    for change, first, last, start, end in matcher.get_opcodes():
        if change == "delete":
            left_out += theirs[first:last]
        elif change != "equal":
            left, right = ours[start].start(), ours[end - 1].end()
            pieces += [(text[place:left], False), (text[left:right], True)]
            place = right
    pieces.append((text[place:], False))
    is_telling = matcher.ratio() >= _NEAR and len(left_out) <= _FEW
    return Differences([one for one in pieces if one[0]], " ".join(left_out) * is_telling)
