"""Batches for a GPU, where starting one costs more than a little padding does."""

from collections.abc import Sequence, Sized


def similar_lengths(texts: Sequence[Sized], most_tokens: int, most_padding: int) -> list[list[int]]:
    """The rows in batches, the longest first. Both limits are for a batch once it is padded."""
    batches: list[list[int]] = []
    longest = padding = 0
    for row in sorted(range(len(texts)), key=lambda row: -len(texts[row])):
        padding += longest - len(texts[row])
        if not batches or padding > most_padding or (len(batches[-1]) + 1) * longest > most_tokens:
            batches.append([])
            longest, padding = len(texts[row]), 0
        batches[-1].append(row)
    return batches
