"""Keeping each of a table's values in its column, though cells before it are merged."""

import re

from essaygrade.answers.readers.documents.elements import Element

_WIDEST = 30


class Columns:
    def __init__(self) -> None:
        self._covered: dict[int, int] = {}
        """For how many more rows a cell from above takes up each column."""

    def of(self, row: Element) -> list[Element | str]:
        """The next row's cells, with "" in each column that a merged cell reaches into."""
        above = self._covered
        self._covered = {column: rows - 1 for column, rows in above.items() if rows > 1}
        cells: list[Element | str] = []
        for cell in (one for one in row.children if isinstance(one, Element) or one.strip()):
            while len(cells) in above:
                cells.append("")
            start = len(cells)
            cells.append(cell)
            if isinstance(cell, Element):
                taken = range(start, min(start + _span(cell, "colspan"), _WIDEST))
                cells += [""] * (len(taken) - 1)
                if (rows := _span(cell, "rowspan")) > 1:
                    self._covered |= dict.fromkeys(taken, rows - 1)
        return cells


def _span(cell: Element, name: str) -> int:
    return int(cell.get(name)) if re.fullmatch(r"[1-9]\d{0,3}", cell.get(name)) else 1
