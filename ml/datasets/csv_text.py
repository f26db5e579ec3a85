"""The one CSV reader, for data sets and for uploads, however a spreadsheet saved them.

Callers find the header, since only they know which column names to expect.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator

DELIMITERS = ",;\t|"

# The text is in memory already, and callers have limits of their own.
csv.field_size_limit(2**31 - 1)


class UnclosedQuote(Exception):
    def __init__(self, row_number: int) -> None:
        super().__init__(row_number)
        self.row_number = row_number


def without_delimiter_line(text: str) -> str:
    """The file without the line by which Excel names its delimiter."""
    return re.sub(r"\Asep=.\r?\n", "", text)


def parse_csv(
    text: str,
    delimiter: str,
    *,
    strict: bool = True,
    check_width: Callable[[int], None] = lambda delimiters: None,
) -> Iterator[list[str]]:
    """Yield each row's cells, blank rows included. If `strict`, it can raise `UnclosedQuote`.

    `check_width` is given each line's count of delimiters, and may raise. It comes first because
    the parser holds all of a row's cells before they can be counted.
    """

    def lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=None):
            check_width(line.count(delimiter))
            yield line

    rows_read = 0
    try:
        for row in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=strict):
            yield row
            rows_read += 1
    except csv.Error as error:
        raise UnclosedQuote(rows_read + 1) from error
