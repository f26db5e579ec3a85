"""Points as people type and read them."""

import re
from decimal import Decimal
from typing import TypedDict

from django.utils.translation import gettext as _


class _Digits(TypedDict):
    max_digits: int
    decimal_places: int


DIGITS = _Digits(max_digits=7, decimal_places=2)

# Exactly three decimals are refused, since 1,000 could be one or a thousand.
_POINTS = re.compile(r"[-+]?(?:\d{1,5}(?:[.,](?:\d{0,2}|\d{2}0{2,}))?|[.,]\d{1,2})", re.ASCII)


def parse_points(text: str) -> Decimal:
    """A number with a decimal point or comma; ValueError says what is wrong with anything else."""
    typed = text.strip().replace("−", "-")
    if not _POINTS.fullmatch(typed):
        raise ValueError(
            _("“%(text)s” is not a number of points with at most two decimals")
            % {"text": text[:40]}
        )
    return Decimal(typed.replace(",", ".")).quantize(Decimal("0.01")) + 0


def format_points(points: Decimal | None) -> str:
    return "" if points is None else f"{points.normalize():f}"


def signed_points(value: Decimal) -> str:
    return f"{'−' if value < 0 else '+'}{format_points(abs(value))}"
