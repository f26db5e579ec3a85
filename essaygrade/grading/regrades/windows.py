"""The time within which an assessment's students may ask for a regrade."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.grading.models import RegradeWindow


@dataclass(frozen=True)
class Times:
    opens_at: datetime | None
    closes_at: datetime
    time_zone: str


def window_of(assessment: Assessment) -> RegradeWindow | None:
    return RegradeWindow.objects.filter(assessment=assessment).first()


def set_window(assessment: Assessment, times: Times) -> None:
    RegradeWindow.objects.update_or_create(assessment=assessment, defaults=vars(times))


def end_window(assessment: Assessment, time_zone: str) -> None:
    """Take no more requests. Those that have been made stay in the queue."""
    window = window_of(assessment)
    if not (window and window.has_ended):
        set_window(assessment, Times(None, timezone.now(), time_zone))


def in_words(window: RegradeWindow | None) -> str:
    """Where the window stands, as students and graders are both told."""
    if window is None:
        return ""
    times = {"end": _moment(window.closes_at, window.time_zone)}
    if window.has_ended:
        return _("The time for regrade requests ended on %(end)s.") % times
    if window.is_open or window.opens_at is None:
        return _("Regrade requests are open until %(end)s.") % times
    times["start"] = _moment(window.opens_at, window.time_zone)
    return _("Regrade requests are open from %(start)s until %(end)s.") % times


def _moment(moment: datetime, time_zone: str) -> str:
    local = moment.astimezone(ZoneInfo(time_zone))
    return _("%(date)s at %(time)s (%(zone)s)") % {
        "date": format_date(local, _("j F Y")),
        "time": f"{local:%H:%M}",
        "zone": time_zone.replace("_", " "),
    }
