"""When a row was sent, however its country or a spreadsheet writes that."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

_LONGEST = 70
_YEAR_FIRST = r"\d{4}(?:[-/.]|\s?[年년])\s?\d\d?(?:[-/.]|\s?[月월])\s?\d\d?"
_YEAR_LAST = r"\d\d?[-/.]\s?\d\d?[-/.]\s?(?:\d{4}|\d\d)"
_NAMED = r"\d\d?\W{1,2}(?:de )?[^\W\d]{3,}\W{1,2}(?:de )?\d{2,4}|[^\W\d]{3,}\.? \d\d?,? \d{4}"
_MOMENT = re.compile(
    rf"(?:[^\W\d]+,? )?(?P<date>{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED})"
    r"(?:(?P<before>\D{1,10})(?P<time>\d\d?[:.]\d\d(?:[:.]\d\d)?)(?:[.,]\d+)?"
    r"(?P<after>\D{0,20}?)(?:[-+−]\d\d?(?::?\d\d)?)?|[.日일]?)"
)
# Days since 1900, from 2009 to 2064: what a date is once its cell has lost its format.
_SERIAL = re.compile(r"[45]\d{4}[.,]\d{4,}", re.ASCII)
_AFTERNOON = re.compile(r"\b(?:p\.? ?m|ip|em|ös|ch|μ\.?μ|م)\b|午後|下午|晚上|오후")
_MORNING = re.compile(r"\b(?:a\.? ?m|ap|fm|öö|sa|π\.?μ|ص)\b|午前|上午|凌晨|오전")


def is_date(cell: str) -> bool:
    return len(cell) <= _LONGEST and bool(_MOMENT.fullmatch(cell) or _SERIAL.fullmatch(cell))


def is_timestamp(cell: str) -> bool:
    """Whether it is a date with a time of day."""
    found = _MOMENT.fullmatch(cell[:_LONGEST])
    return is_date(cell) and (found is None or bool(found["time"]))


def in_time_order(cells: Sequence[str]) -> list[int]:
    """The places of a column's cells, earliest first, or as they come if that cannot be told.

    Where 3/4 could be March or April, the reading that puts the rows closest together is taken.
    """
    places = list(range(len(cells)))
    readings = []
    for is_day_first in (False, True):
        with suppress(ValueError):
            readings.append([_moment(cell, is_day_first) for cell in cells])
    if not readings or any(times == sorted(times) for times in readings):
        return places
    return sorted(places, key=min(readings, key=lambda times: max(times) - min(times)).__getitem__)


def from_serial(cell: str) -> datetime | None:
    if not _SERIAL.fullmatch(cell):
        return None
    return datetime(1899, 12, 30) + timedelta(float(cell.replace(",", ".")))


def _moment(cell: str, is_day_first: bool) -> datetime:
    if moment := from_serial(cell):
        return moment
    found = _MOMENT.fullmatch(cell[:_LONGEST])
    if not found:
        raise ValueError("not a date")
    year, month, day = numbers = re.findall(r"\d+", found["date"])
    if len(year) < 4:
        month, day, year = (month, year, day) if is_day_first else numbers
    hour, minute, second, *_ = map(int, [*re.findall(r"\d+", found["time"] or ""), "0", "0", "0"])
    words = f"{found['before']} {found['after']}".casefold()
    if _AFTERNOON.search(words):
        hour = hour % 12 + 12
    elif _MORNING.search(words):
        hour %= 12
    elif re.match(r"\s*[^\W\d]\S*\s+(?:gmt|utc)", (found["after"] or "").casefold()):
        raise ValueError("an unknown word for a half of the day")
    return datetime(2000 + int(year) % 100, int(month), int(day), hour, minute, second)
