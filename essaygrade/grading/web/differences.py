"""The words in which one answer differs from another."""

import re
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ml.text.formulas import LATEX

# Signs and decimal points count, since −8 is not 8. A sentence's punctuation does not.
# A formula is one word, since a page draws only a whole one. So are the brackets of x^(a+b).
_WORD = re.compile(
    rf"{LATEX.pattern}|[/^_√]\([^()]*\)|\([^()]*\)(?=[/^])"
    r"|\d+(?:[.,]\d+)+|\w+(?:['’]\w+)*|[^\w\s.,;:!?'\"“”‘’()]"
)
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
    words, known = [_key(one[0]) for one in ours], [_key(one) for one in theirs]
    matcher = SequenceMatcher(None, known, words, autojunk=False)
    is_new, left_out = [word not in known for word in words], []
    # Order tells only between near copies, as when two words have changed places.
    for change, first, last, start, end in matcher.get_opcodes() * (matcher.ratio() >= _NEAR):
        is_new[start:end] = [change != "equal"] * (end - start)
        left_out += theirs[first:last] * (change == "delete")
    pieces, place = [], 0
    for differs, run in groupby(zip(ours, is_new, strict=True), key=itemgetter(1)):
        if differs:
            found = [word for word, _is_new in run]
            left, right = found[0].start(), found[-1].end()
            pieces += [(text[place:left], False), (text[left:right], True)]
            place = right
    pieces.append((text[place:], False))
    missing = " ".join(left_out) if len(left_out) <= _FEW else ""
    return Differences([one for one in pieces if one[0]], missing)


def _key(word: str) -> str:
    """In a formula, case matters and spacing does not."""
    unspaced = "".join(word.split())
    return unspaced if LATEX.fullmatch(word) else unspaced.casefold()
