"""A CSV or XLSX file as a header and rows of text, however it was saved."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePath
from statistics import median_high

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.decoding import read_text
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.limits import MAX_COLUMNS, MAX_FILE_BYTES, too_large
from essaygrade.answers.readers.tables.grids import GridReader, Row, require_few_cells
from essaygrade.answers.readers.tables.headers import (
    Meaning,
    asks_something,
    heads_an_export,
    meaning_of,
)
from essaygrade.answers.readers.tables.resaved import (
    holds_whole_numbers,
    is_index,
    restored_headers,
    whole_numbers,
    without_placeholders,
)
from essaygrade.answers.readers.tables.times import is_timestamp
from essaygrade.answers.readers.tables.workbooks import read_sheets
from essaygrade.answers.records import Decoding
from ml.datasets.csv_text import DELIMITERS, UnclosedQuote, parse_csv, without_delimiter_line

TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
_ROWS_SAMPLED = 40
_LENGTH_SAMPLED = 500_000
_RULE = re.compile(r"[-=_*`~ ]{3,}")
_OTHER_FORMATS = {
    b"%PDF": gettext_noop("It is a PDF."),
    b"\xd0\xcf\x11\xe0": gettext_noop("It is an old Office file or a password-protected workbook."),
    b"{\\rtf": gettext_noop("It is an RTF document."),
}
_LIST_HEADERS = {"answer", "response"}
_NOT_TABLES = {".json", ".jsonl", ".html", ".htm", ".xml", ".md"}


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[Row]
    rows_above: int
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    """The workbook's sheets that hold anything."""
    decoding: Decoding | None = None


def read_table(content: bytes, file_name: str, sheet: str = "", encoding: str = "") -> Table:
    """The file's table: from `sheet` if a workbook has it, else from the likeliest sheet."""
    require_table_size(len(content), file_name)
    try:
        if content.startswith(b"PK\x03\x04"):
            return _workbook_table(content, sheet)
        return _csv_table(content, PurePath(file_name).suffix.lower(), encoding)
    except UnreadableFile as error:
        raise _unreadable(file_name, error) from error


def require_table_size(size: int, file_name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise _unreadable(file_name, too_large(MAX_FILE_BYTES))


def _unreadable(file_name: str, reason: UnreadableFile) -> UnreadableFile:
    return UnreadableFile(
        _("%(file_name)s cannot be read. %(reason)s") % {"file_name": file_name, "reason": reason}
    )


def is_table(content: bytes) -> bool:
    """Whether a text file has a header row, rather than being someone's prose."""
    text, _decoding = read_text(content)
    for delimiter in DELIMITERS:
        rows = _sample(text, delimiter)
        if len(rows) < 2:
            return False
        header = rows[_header_place(rows)]
        known, cells = _header_score(header), header.cells
        is_answer_list = len(cells) == 1 and cells[0].casefold().rstrip("s") in _LIST_HEADERS
        is_headed = known > 1 or (known and any(map(asks_something, cells[1:])))
        is_tabbed = delimiter == "\t" and median_high(sum(map(bool, r.cells)) for r in rows) > 1
        if is_headed or is_answer_list or is_tabbed:
            return True
    return False


def _workbook_table(content: bytes, wanted: str) -> Table:
    grids = {name: rows for name, rows in read_sheets(content).items() if rows}
    if not grids:
        raise UnreadableFile(_("It is empty."))

    def promise(name: str) -> tuple[bool, int]:
        rows = grids[name]
        known = _header_score(rows[_header_place(rows)])
        return known > 0, sum(len(cell) for row in rows for cell in row.cells)

    sheet = wanted if wanted in grids else max(grids, key=promise)
    return replace(_table(grids[sheet]), sheet=sheet, sheets=list(grids))


def _csv_table(content: bytes, suffix: str, encoding: str) -> Table:
    if not content.strip(f"{DELIMITERS} \r\n".encode()):
        raise UnreadableFile(_("It is empty."))
    text, decoding = read_text(content, encoding)
    text = without_delimiter_line(text)
    other = next((_(it) for start, it in _OTHER_FORMATS.items() if content.startswith(start)), "")
    if other or "\0" in text or suffix in _NOT_TABLES:
        what = other or (
            _("It is binary data, not a table.") if "\0" in text else _("It is not a table.")
        )
        raise UnreadableFile(" ".join([what, _("A table must be a CSV or XLSX file.")]))
    delimiter = max(DELIMITERS, key=lambda delimiter: _fit(text, delimiter))
    try:
        rows = GridReader().filled_rows(parse_csv(text, delimiter, check_width=require_few_cells))
    except UnclosedQuote as error:
        raise UnreadableFile(
            _(
                "Row %(number)s has a quotation mark that is not closed where its cell ends, or "
                "the file is cut short."
            )
            % {"number": error.row_number}
        ) from error
    if not rows:
        raise UnreadableFile(_("It is empty."))
    header, *body = rows[_header_place(rows) :]
    for row in body:
        if len(row.cells) > header.written_width:
            raise UnreadableFile(
                _(
                    "Row %(number)s has more cells than the header. Put quotation marks around "
                    "text that contains “%(delimiter)s”."
                )
                % {"number": row.number, "delimiter": delimiter}
            )
    return replace(_table(rows), decoding=decoding)


def _fit(text: str, delimiter: str) -> tuple[int, float, int]:
    """How well a delimiter explains the first rows: known headers, then rows that fit them."""
    rows = _sample(text, delimiter)
    if not rows:
        return 0, 0, 0
    header, *body = rows[_header_place(rows) :]
    fitting = sum(len(row.cells) <= len(header.cells) for row in body) / max(1, len(body))
    return _header_score(header), fitting, len(header.cells)


def _sample(text: str, delimiter: str) -> list[Row]:
    """The first rows, cut to the limits, since this delimiter may be the wrong one."""
    rows = islice(parse_csv(text[:_LENGTH_SAMPLED], delimiter, strict=False), _ROWS_SAMPLED)
    return GridReader().filled_rows(row[:MAX_COLUMNS] for row in rows)


def _known_meanings(row: Row) -> set[Meaning | None]:
    return {meaning_of(cell) for cell in row.cells if len(cell) < 40} - {None, Meaning.OTHER}


def _header_score(row: Row) -> int:
    return len(_known_meanings(row))


def _header_place(rows: Sequence[Row]) -> int:
    """The first row that looks like a header. A later one is a student's, however like it is."""
    sample = rows[:_ROWS_SAMPLED]
    known = [_known_meanings(row) for row in sample]
    for place, meanings in enumerate(known):
        if Meaning.ANSWER in meanings and len(meanings) > 1:
            return place
    widths = [sum(map(bool, without_placeholders(row.cells))) for row in sample]
    # Titles and notes are narrower than the table.
    usual = median_high(widths)
    wide = [place for place, width in enumerate(widths) if width >= usual]
    for place, row in enumerate(sample[: wide[0] + 4]):
        is_caption = widths[place] <= 2 and (place not in wide or row.cells[0].endswith(":"))
        below = rows[place + 1].cells if place + 1 < len(rows) else []
        # A question that other rows repeat is in a column of questions.
        others = {cell for one in sample if one.cells != row.cells for cell in one.cells}
        asking = (asks_something(cell) for cell in row.cells if cell not in others)
        is_telling = known[place] or any(asking)
        is_response = any(map(is_timestamp, row.cells[:3]))
        if is_caption or is_response:
            continue
        if is_telling or heads_an_export(restored_headers(row.cells), below):
            return place
    return wide[0]


def _table(rows: Sequence[Row]) -> Table:
    above = _header_place(rows)
    header, *body = rows[above:]
    # Joining two exports leaves the second one's header in the middle.
    body = [row for row in body if row.cells != header.cells]
    # A rule or a code fence, in a table too wide for that to be someone's answer.
    if len(header.cells) > 1:
        body = [row for row in body if not _RULE.fullmatch(" ".join(row.cells))]
    if not body:
        raise UnreadableFile(_("It has a header but no answers below it."))
    width = max(len(row.cells) for row in [header, *body])
    require_few_cells(width * (len(body) + 1))
    for row in (header, *body):
        row.cells.extend([""] * (width - len(row.cells)))
    return Table(_restore(header, body), body, above)


def _restore(header: Row, body: Sequence[Row]) -> list[str]:
    """Put the rows back as they were before a tool saved them again, and return their headers."""
    headers = restored_headers(without_placeholders(header.cells))
    if is_index(headers, [row.cells[0] for row in body]):
        del headers[0]
        for row in body:
            del row.cells[0]
            moved = {place - 1: text for place, text in row.struck.items() if place}
            row.struck.clear()
            row.struck.update(moved)
    for place, name in enumerate(headers):
        if holds_whole_numbers(name):
            for row, cell in zip(body, whole_numbers([r.cells[place] for r in body]), strict=True):
                row.cells[place] = cell
    return headers
