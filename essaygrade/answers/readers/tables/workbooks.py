"""An XLSX workbook's sheets as the text that their cells show."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Sequence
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
from essaygrade.answers.readers.text import clean

_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_EFFECT = re.compile(rb'"su(?:per|b)script"|strike(?: ?/?>| val="[1t])')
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
            has_effects = _has_effects(archive)
        return _visible_sheets(content, has_effects)
    except (UnreadableFile, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise
        raise UnreadableFile(_("The workbook is damaged. Save it again and retry.")) from error


def _has_effects(archive: zipfile.ZipFile) -> bool:
    """Whether any text is raised, lowered or struck out. Reading how it is formatted is slow."""
    parts = [one for one in archive.infolist() if re.search("Strings|sheets/|styles", one.filename)]
    chunks = chain([b""], *(chunks_of(archive, part) for part in parts))
    return any(_EFFECT.search(last[-20:] + chunk) for last, chunk in pairwise(chunks))


def _visible_sheets(content: bytes, has_effects: bool) -> dict[str, list[Row]]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, never cells
        results, formulas = (
            openpyxl.load_workbook(
                io.BytesIO(content),
                read_only=True,
                data_only=is_shown,
                rich_text=is_shown and has_effects,
            )
            for is_shown in (True, False)
        )
        grid = GridReader()
        return {
            shown.title: _filled_rows(grid, shown, typed, has_effects)
            for shown, typed in zip(results.worksheets, formulas.worksheets, strict=True)
            if shown.sheet_state == "visible"
        }


def _filled_rows(grid: GridReader, shown: Any, typed: Any, has_effects: bool) -> list[Row]:
    rich = _rich_cells(shown) if has_effects else {}
    struck: dict[int, dict[int, str]] = defaultdict(dict)

    def text_of(cell: Any, formula: Any) -> str:
        if cell is EMPTY_CELL:
            return ""
        text = _text(cell, formula, rich)
        if has_effects and clean(text):
            runs = rich.get((cell.row, cell.column), [text])
            left = [run for run in runs if not _is_struck(run, cell)]
            if len(left) < len(runs):
                struck[cell.row][cell.column - 1] = clean(_rich_text(left))
        return text

    pairs = zip(_rows(shown), _rows(typed), strict=True)
    rows = grid.filled_rows([text_of(*two) for two in zip(*pair, strict=True)] for pair in pairs)
    for row in rows:
        row.struck.update(struck.get(row.number, {}))
    return rows


def _is_struck(run: str | TextBlock, cell: Any) -> bool:
    """A run without a font of its own has the cell's."""
    return bool((cell if isinstance(run, str) else run).font.strike and str(run).strip())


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
        case CellRichText():
            return _rich_text(value)
        case _:
            return _unescaped(str(value))


def _rich_text(runs: Sequence[str | TextBlock]) -> str:
    text = "".join(map(str, runs))
    if any(map(_script, runs)) and len(text) <= MAX_CELL_LENGTH:
        return html_text("".join(map(_as_html, runs)))
    return _unescaped(text)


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
