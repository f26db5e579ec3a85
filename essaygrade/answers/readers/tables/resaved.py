"""Undoing what a spreadsheet or a data tool does to a table that it saves again.

`Table.headers` has been through this, so a format sees "ItemID" where the file has "ItemID.1".
"""

import re
from collections import Counter
from collections.abc import Sequence

_REPEAT = re.compile(r"(?P<header>.+)\.(?P<number>[1-9]\d{0,3})")


def without_repeat_numbers(headers: Sequence[str]) -> list[str]:
    """pandas and R call a header's later copies "Answer.1", "Answer.2" and so on."""
    seen: Counter[str] = Counter()
    restored = []
    for header in headers:
        found = _REPEAT.fullmatch(header)
        is_copy = found and seen[found["header"]] == int(found["number"])
        restored.append(found["header"] if found and is_copy else header)
        seen[restored[-1]] += 1
    return restored
