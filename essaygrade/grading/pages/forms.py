"""What the pages for a course, its graders and original files post."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from essaygrade.core.forms import IdField, TickedIdsField
from essaygrade.courses.models import Role
from essaygrade.grading.web.forms import MarkForm


class PairsField(forms.Field):
    """Values such as "3-7", each on its own or several with spaces between."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> set[tuple[int, int]]:
        pairs = re.findall(r"\b([0-9]{1,18})-([0-9]{1,18})\b", " ".join(value or ()))
        return {(int(first), int(second)) for first, second in pairs}


class TitleForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=240)


class GraderForm(forms.Form):
    username = forms.CharField(label=_("Username"))
    role = forms.ChoiceField(
        label=_("Role"),
        choices=[(one, one) for one in (Role.ASSISTANT.value, Role.INSTRUCTOR.value, "none")],
    )


class AllowForm(forms.Form):
    limits = TickedIdsField(required=False)
    allow = forms.BooleanField(required=False)


class AssignmentsForm(forms.Form):
    ticked = PairsField(required=False)
    shown = PairsField(required=False)


class SplitForm(forms.Form):
    graders = TickedIdsField(label=_("Graders"), required=False)


class OriginalMarkForm(MarkForm):
    items = TickedIdsField(label=_("Rubric items"), required=False)


class AfterForm(forms.Form):
    after = IdField(required=False)
