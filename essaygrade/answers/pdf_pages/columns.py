"""Which of a page's lines are in a column, beside another."""

from collections.abc import Sequence
from itertools import pairwise

from essaygrade.answers.pdf_pages.found import Line


def column_numbers(lines: Sequence[Line]) -> list[int]:
    """A number for each line's column, or 0 for a line that has the page's width to itself."""
    numbers = [0] * len(lines)
    tops = [
        place
        for place, (line, following) in enumerate(pairwise(lines), 1)
        if following.base > line.base + line.size / 2
    ]
    edges = [0, *tops, len(lines)]
    for start, top, end in zip(edges, tops, edges[2:], strict=False):
        head = lines[top]
        first = top
        while first > start and _is_beside(lines[first - 1], head):
            # A short heading above both columns belongs to neither.
            if lines[first - 1].base > head.base + 2.5 * head.size:
                break
            first -= 1
        if not (before := lines[first:top]):
            continue
        left, right = min(line.left for line in before), max(line.right for line in before)
        column = head._replace(left=left, right=right)
        last = top
        while last < end and _is_beside(lines[last], column):
            last += 1
        numbers[first:top] = [numbers[top - 1] or first + 1] * len(before)
        numbers[top:last] = [top + 1] * (last - top)
    return numbers


def _is_beside(line: Line, other: Line) -> bool:
    return line.right < other.left or other.right < line.left
