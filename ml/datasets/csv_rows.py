"""A data set's CSV file as cells under the column names that it must have."""

import logging
import re
from collections.abc import Sequence

from ml.datasets.csv_text import DELIMITERS, UnclosedQuote, parse_csv, without_delimiter_line
from ml.datasets.encodings import decode, encoding_of, is_unicode
from ml.datasets.errors import DatasetError
from ml.datasets.files import File

_log = logging.getLogger(__name__)
_FORMULA_GUARD = re.compile(r"""(?:\A|(?<=[;\t\n]))'(?=['" ]*[-=+@])|\A'(?=['" ]*[\t\n])""")


def csv_rows(
    path: File, required: Sequence[str], optional: Sequence[str] = ()
) -> dict[int, dict[str, str]]:
    """Cells by column name, by row number. The first required name marks the header."""
    in_header = re.compile(required[0].replace("_", r"[\s_-]+") + r"\s*", re.IGNORECASE)
    content = path.read_bytes()
    if not content.strip():
        return {}
    encoding = encoding_of(content)
    if not is_unicode(encoding):
        _log.warning("%s is not Unicode, and is read as %s. Save it as UTF-8.", path, encoding)
    text = without_delimiter_line(decode(content, encoding))
    if "\0" in text:
        raise DatasetError(f"{path} is not text. Save it as CSV.")
    written = [line for line in text.splitlines() if line.strip(f"{DELIMITERS} ")]
    header_line = next(filter(in_header.search, written), "".join(written[:1]))
    delimiter = max(DELIMITERS, key=header_line.count)
    try:
        grid = list(parse_csv(text, delimiter))
    except UnclosedQuote as error:
        raise DatasetError(
            f"{path}, row {error.row_number}: a quotation mark is not closed where its cell ends."
        ) from error
    filled = [(n, row) for n, row in enumerate(grid, 1) if any(cell.strip() for cell in row)]
    if not filled:
        return {}
    # Above the header there may be a title.
    starts = (n for n, (_, row) in enumerate(filled) if any(map(in_header.fullmatch, row)))
    filled = filled[next(starts, 0) :]
    header = _column_names(path, filled[0][1], required, optional)
    needed = max(place for place, name in enumerate(header, 1) if name in (*required, *optional))
    rows = {}
    for number, cells in filled[1:]:
        place = f"{path}, row {number}"
        if any(cell.strip() for cell in cells[len(header) :]):
            raise DatasetError(
                f"{place}: more cells than the header. Quote text that contains “{delimiter}”."
            )
        if len(cells) < needed:
            raise DatasetError(f"{place}: fewer cells than the header.")
        # Joining two files leaves the second one's header in the middle.
        if cells != filled[0][1]:
            rows[number] = dict(zip(header, map(_text, cells), strict=False))
    return rows


def _column_names(
    path: File, cells: list[str], required: Sequence[str], optional: Sequence[str]
) -> list[str]:
    names = [re.sub(r"[\s-]+", "_", cell.strip().casefold()) for cell in cells]
    if missing := " and ".join(f"“{name}”" for name in required if name not in names):
        found = ", ".join(names)[:200]
        raise DatasetError(f"{path}: every row needs {missing}, but the header has: {found}.")
    for name in (*required, *optional):
        if names.count(name) > 1:
            raise DatasetError(f"{path} has two columns named “{name}”.")
    return names


def _text(cell: str) -> str:
    """Less the apostrophe by which an export keeps a spreadsheet from running it as a formula."""
    return _FORMULA_GUARD.sub("", cell).strip()
