"""Numbers, times, names and lists as they stand in a sentence, in the reader's language."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.formats import number_format
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

_SHOWN = 5


def grouped(number: int) -> str:
    """A number with its digits grouped: 12,000 in English."""
    return number_format(number, force_grouping=True)


def first_few(items: Sequence[object]) -> str:
    """The first few items as a list in words, with a count of the rest."""
    listed, more = ", ".join(map(str, items[:_SHOWN])), len(items) - _SHOWN
    if more <= 0:
        return listed
    text = ngettext("%(items)s and %(count)s more", "%(items)s and %(count)s more", more)
    return text % {"items": listed, "count": more}


def clean_label(text: str) -> str:
    """A name on one line, and without what XML or the database cannot hold."""
    kept = (" " if unicodedata.category(one) in ("Cc", "Cs") else one for one in text)
    return " ".join(unicodedata.normalize("NFC", "".join(kept)).split())


def percent(share: float) -> str:
    return f"{share:.0%}"


def chance(value: float) -> str:
    """A probability in per cent.

    It is rounded down, so that it never looks certain, nor seems to reach a threshold that it
    misses.
    """
    return percent(value and max(0.01, int(round(100 * value, 6)) / 100))


def ago(moment: datetime) -> str:
    is_recent = timezone.now() - moment < timedelta(minutes=1)
    return _("just now") if is_recent else _("%(time)s ago") % {"time": timesince(moment, depth=1)}


def about_how_long(seconds: float) -> str:
    """A rough duration, such as "about 15 minutes"."""
    minutes = max(1, round(seconds / 60))
    if minutes > 12:
        minutes = 5 * round(minutes / 5)
    if minutes < 120:
        text = ngettext("about %(number)s minute", "about %(number)s minutes", minutes)
        return text % {"number": minutes}
    hours = round(minutes / 60)
    return ngettext("about %(number)s hour", "about %(number)s hours", hours) % {"number": hours}
