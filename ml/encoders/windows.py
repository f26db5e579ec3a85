"""Reading a text that is longer than a model's window in parts."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ml.encoders.base import Vectors, unit_rows

# Room for the special tokens, and for a cut word that needs more tokens on its own.
_SPARE_TOKENS = 8
# Their mean is all that is kept, so more would add time and little else.
_MOST_WINDOWS = 64
# Their tokens are held in memory together.
_TEXTS_AT_ONCE = 4096


def windows_of(text: str, offsets: Sequence[tuple[int, int]], most_tokens: int) -> list[str]:
    """The text in the fewest equal parts that fit the model, or an even sample of them."""
    count = max(1, -(-len(offsets) // (most_tokens - _SPARE_TOKENS)))
    cuts = [offsets[len(offsets) * part // count][0] for part in range(1, count)]
    parts = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    kept = min(count, _MOST_WINDOWS)
    return [parts[place * count // kept] for place in range(kept)]


def mean_of_windows(
    texts: Sequence[str],
    width: int,
    cut: Callable[[Sequence[str]], list[list[str]]],
    encode: Callable[[list[str]], Vectors],
) -> Vectors:
    totals = np.zeros((len(texts), width), np.float32)
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        windows = cut(texts[start : start + _TEXTS_AT_ONCE])
        rows = [start + row for row, parts in enumerate(windows) for _ in parts]
        np.add.at(totals, rows, encode([part for parts in windows for part in parts]))
    return unit_rows(totals)
