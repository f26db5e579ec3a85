"""Points that stay exact when a question is scaled."""

from decimal import ROUND_HALF_UP, Decimal

from django.db import models

_SHOWN, _KEPT = Decimal("0.01"), Decimal("0.00000001")


def hundredths(points: Decimal) -> Decimal:
    # First to millionths, so that three thirds make a whole.
    return round(points, 6).quantize(_SHOWN, ROUND_HALF_UP)


class Scalable(models.Model):
    """Were each part rounded before they are summed, equal marks would become unequal."""

    points: "models.DecimalField[Decimal, Decimal]"
    exact = models.DecimalField(
        max_digits=14, decimal_places=8, null=True, help_text="If scaling has rounded its points."
    )

    class Meta:
        abstract = True

    @property
    def worth(self) -> Decimal:
        """What it adds to a sum. Points that have been typed since outrank the exact ones."""
        is_current = self.exact is not None and hundredths(self.exact) == self.points
        return self.exact if is_current and self.exact else self.points

    def scaled(self, ratio: float) -> dict[str, Decimal | None]:
        """Its fields at another scale. What is worth something stays so."""
        exact = (self.worth * Decimal(ratio)).quantize(_KEPT)
        points = hundredths(exact) or (_SHOWN.copy_sign(exact) if exact else exact)
        return {"points": points, "exact": None if round(exact, 6) == points else exact}
