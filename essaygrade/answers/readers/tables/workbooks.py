"""An XLSX workbook's sheets as the text that their cells show."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from html import escape
from itertools import chain, pairwise
from typing import Any

import openpyxl
from django.utils.translation import gettext as _
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from essaygrade.answers.readers.archives import check_workbook, chunks_of, open_archive
from essaygrade.answers.readers.documents import html_text
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_CELL_LENGTH
from essaygrade.answers.readers.tables.grids import GridReader, Row

_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
# Google Sheets keeps a quiz's total as a number, and what it is out of in the cell's format.
_OUT_OF = re.compile(r'0[.0#]*"( / \d{1,5})"')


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
            has_scripts = _has_scripts(archive)
        return _visible_sheets(content, has_scripts)
    except (UnreadableFile, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise
        raise UnreadableFile(_("The workbook is damaged. Save it again and retry.")) from error


def _has_scripts(archive: zipfile.ZipFile) -> bool:
    """Whether any text is raised or lowered. Reading how text is formatted is slow."""
    parts = [part for part in archive.infolist() if re.search("Strings|sheets/", part.filename)]
    chunks = chain([b""], *(chunks_of(archive, part) for part in parts))
    marks = (b'"superscript"', b'"subscript"')
    return any(mark in last[-20:] + chunk for last, chunk in pairwise(chunks) for mark in marks)


def _visible_sheets(content: bytes, has_scripts: bool) -> dict[str, list[Row]]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, never cells
        results, formulas = (
            openpyxl.load_workbook(
                io.BytesIO(content),
                read_only=True,
                data_only=is_shown,
                rich_text=is_shown and has_scripts,
            )
            for is_shown in (True, False)
        )
        grid = GridReader()
        return {
            shown.title: grid.filled_rows(_texts(shown, typed, has_scripts))
            for shown, typed in zip(results.worksheets, formulas.worksheets, strict=True)
            if shown.sheet_state == "visible"
        }


def _texts(shown: Any, typed: Any, has_scripts: bool) -> Iterator[list[str]]:
    rich = _rich_cells(shown) if has_scripts else {}
    for rows in zip(_rows(shown), _rows(typed), strict=True):
        cells = zip(*rows, strict=True)
        yield ["" if cell is EMPTY_CELL else _text(cell, formula, rich) for cell, formula in cells]


def _rich_cells(sheet: Any) -> dict[tuple[int, int], CellRichText]:
    """A read-only sheet drops the formatting of text that is kept in the sheet itself."""
    with sheet._get_source() as source:
        parser = WorkSheetParser(source, sheet._shared_strings, data_only=True, rich_text=True)
        return {
            (cell["row"], cell["column"]): cell["value"]
            for _number, cells in parser.parse()
            for cell in cells
            if isinstance(cell["value"], CellRichText)
        }


def _rows(sheet: Any) -> Any:
    # Some exporters state a size of one cell, and openpyxl would believe them.
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _text(shown: Any, typed: Any, rich: dict[tuple[int, int], CellRichText]) -> str:
    value = rich.get((shown.row, shown.column), shown.value)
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
        case int() | float() if out_of := _OUT_OF.fullmatch(shown.number_format):
            return f"{value:.15g}{out_of[1]}"
        case int() if re.fullmatch("0+", shown.number_format):
            return str(value).zfill(len(shown.number_format))
        case float():
            return f"{value:.15g}"
        case datetime.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case CellRichText() if any(map(_script, value)) and len(str(value)) <= MAX_CELL_LENGTH:
            return html_text("".join(map(_as_html, value)))
        case _:
            return _unescaped(str(value))


def _script(run: str | TextBlock) -> str:
    return "" if isinstance(run, str) else _SCRIPTS.get(run.font.vertAlign or "", "")


def _as_html(run: str | TextBlock) -> str:
    html = escape(_unescaped(str(run))).replace("\n", "<br>")
    return f"<{tag}>{html}</{tag}>" if (tag := _script(run)) else html


def _unescaped(text: str) -> str:
    """An emoji may be escaped as the two halves that it has in UTF-16."""
    if "_x" not in text:
        return text
    return str(unescape(text)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
