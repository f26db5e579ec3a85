"""What the audit's pages send."""

from django import forms
from django.utils.translation import gettext_lazy as _

from essaygrade.core.forms import IdField, TickedIdsField
from essaygrade.grading.web.forms import PointsField


class TicksForm(forms.Form):
    draw = IdField(label=_("Answer"))
    ticked = TickedIdsField(label=_("Rubric"), required=False)


class ReadingForm(TicksForm):
    action = forms.ChoiceField(
        label=_("Action"), choices=[(one, one) for one in ("save", "full", "zero")]
    )
    points = PointsField(label=_("Points"), required=False)
    most = PointsField(required=False, help_text="The maximum that the page shows.")
    corrects = forms.BooleanField(required=False)


class CorrectingForm(forms.Form):
    correct = IdField(required=False, help_text="A draw that the reader has read.")
