"""Page numbers, and the headers and footers that repeat."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from essaygrade.answers.pdf_pages.found import Line, Page

_PAGE_NUMBER = re.compile(
    r"[-–—(\[ ]*(?:(?:page|p\.|sivu|seite|sida|página)[ :]*)?(\d{1,3})"
    r"(?: ?(?:/|of|von|av|de|\() ?\d{1,3})?[-–—)\] ]*(?:\| ?p ?a ?g ?e)?",
    re.IGNORECASE,
)
_NAME_AND_NUMBER = re.compile(r"\D{2,40} (\d{1,3})")
# Of a page's height: where a header may be, and where the body never is.
_EDGE_SHARE, _MARGIN_SHARE = 0.14, 0.07
_FOLIO_SHARE = 0.2
_MOST_EDGE_LINES, _MOST_NUMBERS = 100, 20


def without_margins(pages: Sequence[Page]) -> list[Page]:
    edges = [_edge_lines(page) for page in pages]
    pages_with = defaultdict(set)
    for number, (page, lines) in enumerate(zip(pages, edges, strict=True), 1):
        for line in lines:
            for signature in _signatures(line, page, number):
                pages_with[signature].add(number)
    bodies = []
    for number, (page, lines) in enumerate(zip(pages, edges, strict=True), 1):
        dropped = set()
        for line in lines:
            times = max(len(pages_with[one]) for one in _signatures(line, page, number))
            repeats = times >= max(2, len(pages) / 2)
            if (repeats or _is_page_number(line, page, number)) and _stands_apart(line, page):
                dropped.add(line)
        bodies.append(page._replace(lines=[line for line in page.lines if line not in dropped]))
    if any(page.lines for page in bodies):
        return bodies
    # An answer may be nothing but a number.
    return [page._replace(lines=page.lines[:1]) for page in pages if page.lines][:1]


def _edge_lines(page: Page) -> list[Line]:
    heights = sorted({round(line.base) for line in page.lines if not line.is_added})
    outermost = {*heights[:2], *heights[-2:]}
    lines = [
        line
        for line in page.lines
        if round(line.base) in outermost
        and (_is_near_edge(_EDGE_SHARE, line, page) or _is_folio(line, page, heights))
        and not (line.is_added or line.has_field)
    ]
    # Each is then compared with the whole page.
    return lines[:_MOST_EDGE_LINES]


def _is_folio(line: Line, page: Page, heights: Sequence[int]) -> bool:
    """TeX centres a bare number under the text, well above the paper's edge."""
    is_centred = abs(line.left + line.right - page.width) < 0.06 * page.width
    is_last = round(line.base) == heights[0] and line.base < _FOLIO_SHARE * page.height
    return line.text.isdecimal() and is_centred and is_last


def _is_near_edge(share: float, line: Line, page: Page) -> bool:
    return not share * page.height < line.base < (1 - share) * page.height


def _is_page_number(line: Line, page: Page, number: int) -> bool:
    found = _PAGE_NUMBER.fullmatch(line.text)
    if not found and _is_near_edge(_MARGIN_SHARE, line, page):
        found = _NAME_AND_NUMBER.fullmatch(line.text)
    # A title page may not be counted.
    return found is not None and abs(int(found[1]) - number) <= 2


def _signatures(line: Line, page: Page, number: int) -> Iterator[tuple[str, int]]:
    """What a header has on every page: its words, but for one number that counts the pages."""
    text, height = line.text, round(line.base)
    yield text, height
    # A short line at the left may be "Question 2".
    if line.right > page.width / 2 or _is_near_edge(_MARGIN_SHARE, line, page):
        for found in islice(re.finditer(r"\d{1,4}", text), _MOST_NUMBERS):
            yield f"{text[: found.start()]}#{int(found[0]) - number}{text[found.end() :]}", height


def _stands_apart(line: Line, page: Page) -> bool:
    """Whether it is not simply the body's first or last line, such as a wrapped "42"."""
    lines = [other for other in page.lines if not other.is_added]
    is_flush = line.left < min(other.left for other in lines) + 1
    is_close = any(0 < abs(other.base - line.base) < 1.6 * line.size for other in lines)
    return _is_near_edge(_MARGIN_SHARE, line, page) or not (is_flush and is_close)
