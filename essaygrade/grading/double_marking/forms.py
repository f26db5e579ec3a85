"""What the pages for second marks post."""

from django import forms
from django.utils.translation import gettext_lazy as _

from essaygrade.core.forms import IdField, TextField, TickedIdsField
from essaygrade.grading.web.forms import PointsField


class SampleForm(forms.Form):
    size = forms.IntegerField(label=_("Answers"), min_value=1, max_value=1000)
    graders = TickedIdsField(required=False)


class ChosenForm(forms.Form):
    answer = IdField(required=False)


class SecondMarkForm(forms.Form):
    answer = IdField()
    most = PointsField()
    action = forms.ChoiceField(choices=[(one, one) for one in ("save", "full", "zero")])
    points = PointsField(label=_("Points"), required=False)
    note = TextField(label=_("Note for the instructor"), required=False)


class SettleForm(forms.Form):
    answer = IdField()
    settle = forms.ChoiceField(choices=[(one, one) for one in ("typed", "keep", "second")])
    points = PointsField(label=_("Points"), required=False)
    kept = PointsField(required=False, help_text="The mark that the page shows.")
    offered = PointsField(required=False, help_text="The second mark that the page shows.")
    feedback = TextField(label=_("Feedback"), required=False)
