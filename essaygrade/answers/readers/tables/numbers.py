"""The numbers in a table's cells, as an LMS writes them or a program saves them again."""

import re
from decimal import Decimal

from essaygrade.answers.points import parse_points
from essaygrade.answers.readers.tables.headers import narrowed

_NUMBER = re.compile(r"-?\d{1,30}(?:[.,]\d{1,20})?(?:[Ee][-+]\d\d)?", re.ASCII)
_COMPUTED = re.compile(r"[Ee]|[.,]\d{10}")
# "1.00 / 2", or "-- / 2" before it is marked. A fraction that a student types has no such spaces.
OUT_OF = re.compile(r"(?:--|(?P<points>-?\d{1,5}(?:[.,]\d\d?)?)) / (?P<most>\d{1,5}(?:[.,]\d\d?)?)")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def number_from(cell: str) -> Decimal | None:
    return Decimal(cell.replace(",", ".")) if is_number(cell) else None


def is_scientific(cell: str) -> bool:
    return is_number(cell) and "e" in cell.lower()


def points_in_cell(cell: str) -> Decimal:
    """As `parse_points`, but also as programs save a number: 2.5E+00, 0.30000000000000004."""
    typed = narrowed(cell)
    value = number_from(typed) if _COMPUTED.search(typed) else None
    if value is not None and abs(value) < 10**5 and abs(value - round(value, 2)) < Decimal("1E-9"):
        typed = f"{value:.2f}"
    return parse_points(typed)
