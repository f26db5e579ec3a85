"""What the audit's pages send."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from essaygrade.grading.forms import IdField, PointsField


class IdListField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [IdField().clean(one) for one in value or ()]


class TicksForm(forms.Form):
    draw = IdField(label=_("Answer"))
    ticked = IdListField(label=_("Rubric"), required=False)


class ReadingForm(TicksForm):
    action = forms.ChoiceField(
        label=_("Action"), choices=[(one, one) for one in ("save", "full", "zero")]
    )
    points = PointsField(label=_("Points"), required=False)
