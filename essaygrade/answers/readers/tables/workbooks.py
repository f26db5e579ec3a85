"""An XLSX workbook's sheets as the text that their cells show."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

import openpyxl
from django.utils.translation import gettext as _
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from essaygrade.answers.readers.archives import check_workbook, open_archive
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.tables.grids import GridReader, Row


def read_sheets(content: bytes) -> dict[str, list[Row]]:
    try:
        with open_archive(content) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise UnreadableFile(
                    _(
                        "It is a document or an archive, not a spreadsheet. If it is a ZIP or "
                        "DOCX, give its name that ending; if it is an ODS file, save it as CSV or "
                        "XLSX."
                    )
                )
            check_workbook(archive)
        return _visible_sheets(content)
    except (UnreadableFile, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise
        raise UnreadableFile(_("The workbook is damaged. Save it again and retry.")) from error


def _visible_sheets(content: bytes) -> dict[str, list[Row]]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, never cells
        results, formulas = (
            openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
            for data_only in (True, False)
        )
        grid = GridReader()
        return {
            shown.title: grid.filled_rows(_texts(shown, typed))
            for shown, typed in zip(results.worksheets, formulas.worksheets, strict=True)
            if shown.sheet_state == "visible"
        }


def _texts(shown: Any, typed: Any) -> Iterator[list[str]]:
    for rows in zip(_rows(shown), _rows(typed), strict=True):
        cells = zip(*rows, strict=True)
        yield ["" if cell is EMPTY_CELL else _text(cell, formula) for cell, formula in cells]


def _rows(sheet: Any) -> Any:
    # Some exporters state a size of one cell, and openpyxl would believe them.
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _text(shown: Any, typed: Any) -> str:
    value = shown.value
    # An answer that starts with "=" is taken for a formula, with no result or with an error.
    if shown.data_type == "e" or (value is None and shown.data_type != "str"):
        value = typed.value
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if "%" in shown.number_format:
            return f"{value * 100:.15g}%"
        case int() if re.fullmatch("0+", shown.number_format):
            return str(value).zfill(len(shown.number_format))
        case float():
            return f"{value:.15g}"
        case datetime.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case _:
            return _unescaped(str(value))


def _unescaped(text: str) -> str:
    """An emoji may be escaped as the two halves that it has in UTF-16."""
    if "_x" not in text:
        return text
    return str(unescape(text)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
