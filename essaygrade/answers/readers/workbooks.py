"""An XLSX workbook's sheets as the text that their cells show."""

import datetime
import io
import re
import warnings
import zipfile
from typing import Any

import openpyxl
from django.utils.translation import gettext as _
from openpyxl.utils.escape import unescape

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_UNPACKED_BYTES

_MAX_COLUMNS = 5000


def read_sheets(content: bytes) -> dict[str, list[list[str]]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
            if unpacked > MAX_UNPACKED_BYTES:
                raise UnreadableFile(
                    _("It unpacks to over %(limit)s MB.") % {"limit": MAX_UNPACKED_BYTES >> 20}
                )
            if "xl/workbook.xml" not in archive.namelist():
                raise UnreadableFile(
                    _(
                        "It is a document or an archive, not a spreadsheet. If it is a ZIP or "
                        "DOCX, give its name that ending; if it is an ODS file, save it as CSV or "
                        "XLSX."
                    )
                )
        return _visible_sheets(content)
    except UnreadableFile:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise
        raise UnreadableFile(_("The workbook is damaged. Save it again and retry.")) from error


def _visible_sheets(content: bytes) -> dict[str, list[list[str]]]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, never cells
        results, formulas = (
            openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
            for data_only in (True, False)
        )
        sheets = {}
        for shown, typed in zip(results.worksheets, formulas.worksheets, strict=True):
            if shown.sheet_state == "visible":
                sheets[shown.title] = [
                    [_text(*cells) for cells in zip(*rows, strict=True)][:_MAX_COLUMNS]
                    for rows in zip(_rows(shown), _rows(typed), strict=True)
                ]
        return sheets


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
            return str(unescape(str(value)))
