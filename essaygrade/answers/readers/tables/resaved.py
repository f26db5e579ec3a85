"""Undoing what a spreadsheet or a data tool does to a table that it saves again.

`Table` has been through this, so a format sees "ItemID" where the file has "ItemID.1".
"""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from essaygrade.answers.readers.tables.headers import (
    CANVAS_QUESTION,
    Meaning,
    meaning_of,
    narrowed,
)
from essaygrade.answers.readers.tables.numbers import is_scientific, number_from
from essaygrade.answers.readers.tables.times import from_serial

_UNNAMED = re.compile(r"Unnamed: \d{1,4}|\.\.\.\d{1,4}")
_REPEAT = re.compile(r"(?P<header>.+)\.(?P<number>[1-9]\d{0,3})")
_NUMBERED_PART = re.compile(r"(?:\S+ )?\S*\d")
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ（）［］]|(?<=\\d)[．，：]|／(?= ?\\d)")
_COUNT = re.compile(r"attempt|itemid|q#|\w+ #|\w{2,}#")
_IDS = (Meaning.STUDENT_ID, Meaning.ROW_ID, Meaning.QUESTION_ID)
_PEOPLE = {Meaning.STUDENT_ID, Meaning.NAME, Meaning.LAST_NAME, Meaning.EMAIL}
_DIGITS_THAT_EXCEL_SHOWS = 11


def without_placeholders(cells: Sequence[str]) -> list[str]:
    """pandas and R make up a name for each empty cell of the first row."""
    return ["" if _UNNAMED.fullmatch(cell) else cell for cell in cells]


def restored_headers(cells: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    headers: list[str] = []
    for place, cell in enumerate(cells, 1):
        header = _plainly(" ".join(cell.split()).removesuffix(f"...{place}"))
        # The later copies of a header are saved as "Answer.1", "Answer.2" and so on.
        found = _REPEAT.fullmatch(header)
        is_in_turn = found and seen[found["header"]] == int(found["number"])
        if found and is_in_turn and not _has_parts(found["header"], before=headers[-1]):
            header = found["header"]
        seen[header] += 1
        headers.append(header)
    return headers


def _has_parts(header: str, before: str) -> bool:
    """Whether it is like "Q2", whose "Q2.1" is another question, and not a number of points."""
    return bool(_NUMBERED_PART.fullmatch(header)) and not CANVAS_QUESTION.fullmatch(before)


def _plainly(header: str) -> str:
    # In Chinese, Japanese and Korean, full-width brackets are part of the question's wording.
    if not _EAST_ASIAN.search(header):
        header = _WIDE.sub(lambda wide: narrowed(wide[0]), header)
    return plain_form(header) if is_scientific(header) else header


def is_index(headers: Sequence[str], first_column: Sequence[str]) -> bool:
    """Whether the first column is the row numbers that pandas counts from 0, and R from 1."""
    if headers[0] or not all(map(str.isdecimal, first_column)):
        return False
    if len(set(first_column)) < len(first_column):
        return False
    is_needless = len(headers) > 6 or not _PEOPLE.isdisjoint(map(meaning_of, headers))
    is_counting = list(first_column) == [str(n) for n in range(1, len(first_column) + 1)]
    return "0" in first_column or (is_counting and is_needless)


def holds_whole_numbers(header: str) -> bool:
    name = header.rstrip("0123456789._ ").casefold()
    return bool(_COUNT.fullmatch(name)) or meaning_of(header) in _IDS


def whole_numbers(cells: Sequence[str]) -> list[str]:
    """A column of IDs with "1001.0" and "1.001E+03" as 1001. Beside "1.1", "1.0" stays."""
    plain = [narrowed(cell) for cell in cells]
    values = {cell: value for cell in plain if (value := number_from(cell)) is not None}
    if any(value != value.to_integral_value() for value in values.values()):
        return list(cells)
    lengths = {value.adjusted() + 1 for value in values.values() if not _is_padded(value)}
    whole = {
        cell: cell if cell.isdecimal() else f"{value:.0f}"
        for cell, value in values.items()
        # "1.01E+03" has lost nothing if its neighbours were written with all four digits.
        if not _is_padded(value)
        or (value.adjusted() < _DIGITS_THAT_EXCEL_SHOWS and value.adjusted() + 1 in lengths)
    }
    return [whole.get(narrow, cell) for narrow, cell in zip(plain, cells, strict=True)]


def plain_form(cell: str) -> str:
    """A number or a date as it is usually written, for telling what a column holds."""
    if date := from_serial(cell):
        return date.isoformat(" ", "seconds")
    number = number_from(cell)
    return cell if number is None else f"{number.normalize():f}"


def _is_padded(value: Decimal) -> bool:
    return int(value.as_tuple().exponent) > 0
