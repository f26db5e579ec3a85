"""Points that stay exact when a question is scaled."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any, TypedDict

from django.db import models

_SHOWN, _KEPT = Decimal("0.01"), Decimal("0.00000001")
EXACT_DIGITS: dict[str, Any] = {"max_digits": 14, "decimal_places": 8}


class Points(TypedDict):
    points: Any
    exact: Decimal | None


def hundredths(points: Decimal) -> Decimal:
    # First to millionths, so that three thirds make a whole.
    return round(points, 6).quantize(_SHOWN, ROUND_HALF_UP)


class Worth:
    """A part of a sum. Were each rounded before they are summed, equal marks would differ."""

    points: Any
    """As they are shown and typed."""
    exact: Any
    """If those have been rounded."""

    @property
    def worth(self) -> Decimal:
        """What it adds to a sum. Points that have been typed since outrank the exact ones."""
        is_current = self.exact and hundredths(self.exact) == self.points
        return Decimal(self.exact if is_current else self.points or 0)

    def scaled(self, ratio: float) -> Points:
        """Its fields at another scale. What is worth something stays so."""
        if self.points is None:
            return Points(points=None, exact=None)
        exact = (self.worth * Decimal(ratio)).quantize(_KEPT)
        points = hundredths(exact) or (_SHOWN.copy_sign(exact) if exact else exact)
        return Points(points=points, exact=None if round(exact, 6) == points else exact)


class Scalable(Worth, models.Model):
    exact = models.DecimalField(
        **EXACT_DIGITS, null=True, help_text="If scaling has rounded its points."
    )

    class Meta:
        abstract = True
