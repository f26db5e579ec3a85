"""The scores and counts that an LMS writes, with any number of decimals."""

import re
from decimal import Decimal

_NUMBER = re.compile(r"-?\d{1,12}(?:[.,]\d{1,20})?(?:e[-+]0\d)?", re.ASCII | re.I)


def number_from(cell: str) -> Decimal | None:
    return Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))
