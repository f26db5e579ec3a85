"""What the pages that manage a course post."""

from django import forms
from django.utils.translation import gettext_lazy as _

from essaygrade.courses.models import Role


class CopyForm(forms.Form):
    rubric = forms.CharField(label=_("Rubric"))
    scale = forms.BooleanField(required=False)
    summing = forms.BooleanField(required=False)


class TitleForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=240)


class GraderForm(forms.Form):
    username = forms.CharField(label=_("Username"))
    role = forms.ChoiceField(
        label=_("Role"),
        choices=[(one, one) for one in (Role.ASSISTANT.value, Role.INSTRUCTOR.value, "none")],
    )
