"""Template filters, available on every page."""

from decimal import Decimal

from django import template

from essaygrade.answers.points import format_points, signed_points
from essaygrade.core.wording import ago, chance, percent

register = template.Library()
for _filter in (ago, chance, percent, signed_points):
    register.filter(_filter.__name__, _filter)


@register.filter
def points(value: Decimal | str | None) -> str:
    # A variable that a template cannot resolve arrives as "".
    return value if isinstance(value, str) else format_points(value)
