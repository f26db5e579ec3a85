"""A file's rows of cells, counted as they are read so that too many are never held."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import (
    MAX_CELL_LENGTH,
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_TABLE_LENGTH,
    too_long,
)
from essaygrade.answers.readers.text import clean
from essaygrade.core.wording import grouped


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """As a spreadsheet program shows it."""
    cells: list[str]
    written_width: int
    """With the empty cells that the file has at its end."""
    struck: dict[int, str] = field(default_factory=dict)
    """By column, what is left of each cell that has struck-out words."""


class GridReader:
    """Collects rows within the limits. One serves a whole file, whose sheets share them."""

    def __init__(self) -> None:
        self.number = 0
        """Of the last row read."""
        self._cells = self._length = 0

    def filled_rows(self, grid: Iterable[Sequence[str]]) -> list[Row]:
        """The rows that hold anything, without their trailing empty cells."""
        rows = []
        for self.number, raw in enumerate(grid, 1):
            self._count(raw)
            if any(raw) and (cells := self._cleaned(raw)):
                rows.append(Row(self.number, cells, len(raw)))
        return rows

    def _count(self, raw: Sequence[str]) -> None:
        if self.number > MAX_ROWS:
            raise UnreadableFile(
                _("It has more than the limit of %(limit)s rows.") % {"limit": grouped(MAX_ROWS)}
            )
        self._cells += len(raw) or 1
        require_few_cells(self._cells)
        self._length += sum(map(len, raw))
        if self._length > MAX_TABLE_LENGTH:
            raise too_long(MAX_TABLE_LENGTH)

    def _cleaned(self, raw: Sequence[str]) -> list[str]:
        if any(cell.strip() for cell in raw[MAX_COLUMNS:]):
            raise UnreadableFile(
                _("Row %(number)s has a cell beyond the limit of %(limit)s columns.")
                % {"number": self.number, "limit": grouped(MAX_COLUMNS)}
            )
        if max(map(len, raw)) > MAX_CELL_LENGTH:
            raise UnreadableFile(
                _("Row %(number)s has a cell of over %(limit)s characters.")
                % {"number": self.number, "limit": grouped(MAX_CELL_LENGTH)}
            )
        cells = [cell and clean(cell) for cell in raw[:MAX_COLUMNS]]
        while cells and not cells[-1]:
            cells.pop()
        return cells


def require_few_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise UnreadableFile(
            _(
                "It has more than the limit of %(limit)s cells, counting empty ones. Delete the "
                "rows and columns that are not needed."
            )
            % {"limit": grouped(MAX_CELLS)}
        )
