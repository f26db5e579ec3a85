"""What the essay pages post."""

import re
from decimal import Decimal
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Fineness, Matching
from essaygrade.core.forms import IdField, TextField, posted
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.essays.looking_over import Shown
from essaygrade.grading.models import Stance
from essaygrade.grading.web.forms import PassagesForm, PointsField


class ArgumentForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    points = PointsField(label=_("Points"))
    description = TextField(label=_("Description"), required=False)
    comment = TextField(label=_("Comment"), required=False)
    stance = forms.ChoiceField(label=_("Kind"), choices=Stance.choices, required=False)
    colour = forms.IntegerField(label=_("Colour"), required=False)
    parent_id = IdField(label=_("Nested in"), required=False)
    counts_at_most = forms.IntegerField(
        label=_("Nested arguments that count"), required=False, min_value=1, max_value=1000
    )


def posted_argument(request: HttpRequest) -> dict[str, Any]:
    """The posted fields of an argument.

    Those that the page lacks are left out, so that they stay as they are.
    """
    form = posted(request, ArgumentForm)
    return {name: value for name, value in form.items() if name in request.POST}


class RemarksForm(forms.Form):
    feedback = TextField(label=_("Overall comment"), required=False)
    adjustment = PointsField(label=_("Adjustment"), required=False)

    def clean_adjustment(self) -> Decimal:
        return self.cleaned_data["adjustment"] or Decimal(0)


class CommentForm(forms.Form):
    text = TextField(label=_("Comment"), required=False)
    comment = IdField(required=False)
    delete = forms.BooleanField(required=False)


class MoveForm(forms.Form):
    target = IdField(required=False)
    name = forms.CharField(label=_("Name"), required=False)


class TickedForm(PassagesForm):
    def __init__(self, data: Any) -> None:
        super().__init__({"passages": " ".join(data.getlist("ticked"))})


class _Several(forms.Field):
    """A field that is posted once for each essay."""

    widget = forms.MultipleHiddenInput

    def __init__(self, pattern: str) -> None:
        super().__init__(required=False)
        self._pattern = re.compile(pattern)

    def to_python(self, value: Any) -> list[str]:
        if not all(map(self._pattern.fullmatch, value or ())):
            raise forms.ValidationError(_("This page is out of date. Reload it."))
        return list(dict.fromkeys(value or ()))


class SheetForm(forms.Form):
    shown = _Several(r"[0-9]{1,18}-[0-9]{1,10}(?: [0-9]{1,18}-[0-9]{1,9}-[0-9]{1,9})*")
    out = _Several(r"[0-9]{1,18}")

    def clean_shown(self) -> list[Shown]:
        found = []
        for text in self.cleaned_data["shown"]:
            (pk, stamp), *places = ([*map(int, part.split("-"))] for part in text.split())
            accepted = tuple((of, Passage(pk, start, end)) for of, start, end in places)
            found.append(Shown(pk, stamp, accepted))
        return found

    def clean_out(self) -> set[int]:
        return set(map(int, self.cleaned_data["out"]))


class CreditForm(PassagesForm):
    target = IdField()


class ClusterForm(forms.Form):
    board = forms.BooleanField(required=False, help_text="The grader is naming, and stays there.")
    cluster = IdField(required=False)
    argument = IdField(required=False)


class ClusteringForm(forms.Form):
    matching = forms.ChoiceField(label=_("Matching"), choices=Matching.choices)
    fineness = forms.TypedChoiceField(label=_("Clusters"), choices=Fineness.choices, coerce=int)
