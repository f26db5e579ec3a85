"""Two versions of a text, with the words marked in which they differ."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# A word or a sign, with the space after it. In scripts without spaces, a letter.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]+|\S)\s*")
_CONTEXT = 15
# Beyond this, commonly used words are not tried as anchors, which would take seconds.
_COMPARED_IN_FULL = 1000
_LONGEST_PART = 5000


class Part(NamedTuple):
    text: str
    is_changed: bool


class Differences(NamedTuple):
    old: list[Part]
    new: list[Part]

    @property
    def has_changes(self) -> bool:
        return any(part.is_changed for part in (*self.old, *self.new))


def differences(old: str, new: str) -> Differences:
    """Long stretches that the two share are shortened."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    bare = ([word.rstrip() for word in words] for words in (before, after))
    matcher = SequenceMatcher(None, *bare, autojunk=len(after) > _COMPARED_IN_FULL)  # type: ignore[call-overload]
    found = Differences([], [])
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        sides = (found.old, before[old_start:old_end]), (found.new, after[new_start:new_end])
        for parts, words in sides:
            if words:
                parts.append(_part(words, is_changed=tag != "equal"))
    return found


def _part(words: list[str], *, is_changed: bool) -> Part:
    if len(words) > (_LONGEST_PART if is_changed else 3 * _CONTEXT):
        kept = _LONGEST_PART // 2 if is_changed else _CONTEXT
        words = [*words[:kept], "[…] ", *words[-kept:]]
    return Part("".join(words), is_changed)
