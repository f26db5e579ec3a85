"""What students and graders post about regrade requests."""

from datetime import datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.forms.utils import from_current_timezone
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from essaygrade.core.forms import IdField, TextField, TickedIdsField
from essaygrade.grading.models import RegradeWindow
from essaygrade.grading.regrades.asking import LONGEST_REASON
from essaygrade.grading.regrades.windows import Times
from essaygrade.grading.web.forms import PointsField

LONGEST_REPLY = 5000
_LONGEST_WINDOW = timedelta(days=2 * 366)
_TYPED = "%Y-%m-%dT%H:%M"


class AskForm(forms.Form):
    reason = TextField(label=_("Your reason"), max_length=LONGEST_REASON)


class ReplyForm(forms.Form):
    asked = IdField()
    replied = forms.CharField(required=False, help_text="When the reply on the page was written.")
    outcome = forms.CharField(required=False, help_text="Of the mark on the page.")
    verdict = forms.ChoiceField(choices=[(one, one) for one in ("change", "keep", "save")])
    points = PointsField(label=_("Points"), required=False)
    items = TickedIdsField(required=False)
    feedback = TextField(label=_("Feedback"), required=False)
    identical = TickedIdsField(required=False)
    near = TickedIdsField(required=False)
    reply = TextField(label=_("Reply"), required=False, max_length=LONGEST_REPLY)
    overrule = IdField(required=False)


@cache
def _time_zones() -> list[tuple[str, str]]:
    places = sorted(one for one in available_timezones() if "/" in one and one[:4] != "Etc/")
    return [(one, one.replace("_", " ")) for one in ["UTC", *places]]


class _ClockTime(forms.CharField):
    """A date and a time, in no zone yet."""

    widget = forms.TextInput({"type": "datetime-local"})

    def clean(self, value: Any) -> datetime | None:
        text = super().clean(value)
        try:
            return datetime.strptime(text, _TYPED) if text else None
        except ValueError:
            raise forms.ValidationError(_("Give both a date and a time.")) from None


class WindowForm(forms.Form):
    opens_at = _ClockTime(
        label=pgettext_lazy("a time", "From"),
        required=False,
        help_text=_("If it is empty, at once."),
    )
    closes_at = _ClockTime(label=_("Until"))
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=_time_zones, widget=forms.Select({"translate": "no"})
    )

    def __init__(self, window: RegradeWindow | None, data: Any = None) -> None:
        initial = {}
        if window:
            zone, initial["time_zone"] = ZoneInfo(window.time_zone), window.time_zone
            for name in () if window.has_ended else ("opens_at", "closes_at"):
                if moment := getattr(window, name):
                    initial[name] = moment.astimezone(zone).strftime(_TYPED)
        super().__init__(data, initial=initial, use_required_attribute=False)

    def clean(self) -> None:
        if self.errors:
            return
        zone, now = self.cleaned_data["time_zone"], timezone.now()
        # This refuses a time that the change to or from summer time skips or repeats.
        with timezone.override(ZoneInfo(zone)):
            closes_at = from_current_timezone(self.cleaned_data["closes_at"])
            opens_at = self.cleaned_data["opens_at"]
            opens_at = from_current_timezone(opens_at) if opens_at else now
        if closes_at <= now:
            self.add_error("closes_at", _("That time has passed."))
        elif closes_at > now + _LONGEST_WINDOW:
            self.add_error("closes_at", _("That is more than two years away."))
        elif closes_at <= opens_at:
            self.add_error("closes_at", _("The end must come after the start."))
        self.times = Times(opens_at if opens_at > now else None, closes_at, zone)

    @property
    def chosen_zone(self) -> str:
        """Whatever else is wrong with the form."""
        zone = self["time_zone"].value()
        return str(zone) if zone in dict(_time_zones()) else "UTC"
