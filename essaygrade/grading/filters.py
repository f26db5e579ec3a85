"""Template filters, available on every page."""

from datetime import datetime, timedelta
from decimal import Decimal

from django import template
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from essaygrade.answers.points import format_points

register = template.Library()


@register.filter
def points(value: Decimal | str | None) -> str:
    # A variable that a template cannot resolve arrives as "".
    return value if isinstance(value, str) else format_points(value)


@register.filter
def signed_points(value: Decimal) -> str:
    return f"{'−' if value < 0 else '+'}{format_points(abs(value))}"


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def chance(value: float) -> str:
    """Rounded down, so that a guess never looks certain, nor a doubtful one fit to accept."""
    return percent(value and max(0.01, int(round(100 * value, 6)) / 100))


@register.filter
def ago(moment: datetime) -> str:
    is_recent = timezone.now() - moment < timedelta(minutes=1)
    return _("just now") if is_recent else _("%(time)s ago") % {"time": timesince(moment, depth=1)}
