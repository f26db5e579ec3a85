"""Numbers and lists inside a sentence, in the reader's language."""

from collections.abc import Sequence

from django.utils.formats import number_format
from django.utils.translation import ngettext

_SHOWN = 5


def grouped(number: int) -> str:
    """12,000 in English."""
    return number_format(number, force_grouping=True)


def first_few(items: Sequence[object]) -> str:
    listed, more = ", ".join(map(str, items[:_SHOWN])), len(items) - _SHOWN
    if more <= 0:
        return listed
    text = ngettext("%(items)s and %(count)s more", "%(items)s and %(count)s more", more)
    return text % {"items": listed, "count": more}
