"""A question's marks counted into columns, and laid out for an SVG."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from math import ceil

from django.utils.translation import gettext as _

from essaygrade.answers.points import format_points

_MOST_VALUES = 21
_MOST_RANGES = 10
_MOST_GRIDLINES = 4
_GAP = 0.2


@dataclass(frozen=True)
class Column:
    label: str
    count: int
    x: float
    width: float
    y: float
    height: float

    @property
    def middle(self) -> float:
        return round(self.x + self.width / 2, 1)


class Histogram:
    """A column per mark where there are few possible ones, and otherwise per range."""

    width, height = 560, 250
    left, right, top, bottom = 56, 545, 20, 200

    def __init__(self, points: Sequence[Decimal], most: Decimal) -> None:
        step = _step_through([*points, most])
        self.has_ranges = step is None
        if step is None:
            step = next(one for one in _round_numbers(-2) if most / one <= _MOST_RANGES)
            marks = [min(step * n, most) for n in range(ceil(most / step) + 1)]
            labels = [
                (_("%(low)s to %(high)s") if high == most else _("%(low)s to under %(high)s"))
                % {"low": format_points(low), "high": format_points(high)}
                for low, high in zip(marks, marks[1:], strict=False)
            ]
        else:
            marks = [step * n for n in range(int(most / step) + 1)]
            labels = [format_points(mark) for mark in marks]
        counts = Counter(min(int(one / step), len(labels) - 1) for one in points)

        tallest = max(counts.values(), default=1)
        apart = int(next(one for one in _round_numbers(0) if tallest / one <= _MOST_GRIDLINES))
        self._ceiling = apart * ceil(tallest / apart)
        self.gridlines = [(n, self._y(n)) for n in range(0, self._ceiling + 1, apart)]

        slot = (self.right - self.left) / len(labels)
        gap = 2 if self.has_ranges else max(_GAP * slot, slot - 72)
        self.columns = [
            Column(
                label,
                counts[n],
                round(self.left + slot * n + gap / 2, 1),
                round(slot - gap, 1),
                self._y(counts[n]),
                round(self.bottom - self._y(counts[n]), 1),
            )
            for n, label in enumerate(labels)
        ]
        offset, every = 0 if self.has_ranges else 0.5, 1 if step >= 1 or len(marks) < 13 else 2
        self.ticks = [
            (format_points(mark), round(self.left + slot * (n + offset), 1))
            for n, mark in enumerate(marks)
        ][::every]

    def _y(self, number: int) -> float:
        return round(self.bottom - (self.bottom - self.top) * number / self._ceiling, 1)


def _step_through(points: Sequence[Decimal]) -> Decimal | None:
    for step in map(Decimal, ("1", "0.5", "0.25")):
        if max(points) / step < _MOST_VALUES and not any(one % step for one in points):
            return step
    return None


def _round_numbers(first_power: int) -> Iterator[Decimal]:
    return (digit * Decimal(10) ** power for power in count(first_power) for digit in (1, 2, 5))
