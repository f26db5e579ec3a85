"""Writing a table as CSV or XLSX, so that text stays text."""

import csv
import io
import re
from collections.abc import Iterator
from decimal import Decimal

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from essaygrade.answers.points import format_points

Cell = str | Decimal | None
# Where Excel's separator is not a comma, a cell can also begin after a semicolon, a tab or a line
# break. Apostrophes that are there already get one more, so that a reader can always take one off.
_BEFORE_A_FORMULA = re.compile(r"""(?:\A|(?<=[;\t\r\n]))(?=['" ]*[-=+@])|\A(?=['" ]*[\t\r])""")
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# In a workbook, "_x0041_" stands for "A".
_READ_AS_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_LONGEST_XLSX_CELL = 32_767
_CUT = "… [cut here; the CSV export has all of it]"


def as_csv(table: Iterator[list[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_csv_cell(cell) for cell in row] for row in table)
    # Without the byte-order mark, Excel reads UTF-8 as a legacy encoding.
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(table: Iterator[list[Cell]]) -> bytes:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Marks")
    sheet.freeze_panes = "B2"

    def text_cell(text: str, bold: bool = False) -> object:
        cell = WriteOnlyCell(sheet, _xlsx_text(text))
        cell.data_type = "s"  # never a formula
        if bold:
            cell.font = Font(bold=True)
        return cell

    header = [str(title) for title in next(table)]
    for column in range(1, len(header) + 1):
        sheet.column_dimensions[get_column_letter(column)].width = 18
    sheet.append([text_cell(title, bold=True) for title in header])
    for row in table:
        sheet.append([(text_cell(c) if c else None) if isinstance(c, str) else c for c in row])
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _xlsx_text(text: str) -> str:
    text = _READ_AS_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub(" ", text))
    fits = len(text) <= _LONGEST_XLSX_CELL
    return text if fits else text[: _LONGEST_XLSX_CELL - len(_CUT)] + _CUT


def _csv_cell(cell: Cell) -> str:
    if not isinstance(cell, str):
        return format_points(cell)
    return _BEFORE_A_FORMULA.sub("'", cell)
