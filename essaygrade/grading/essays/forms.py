"""What the essay pages post."""

from decimal import Decimal
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Fineness, Matching
from essaygrade.core.forms import IdField, TextField, posted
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


class ClusterForm(forms.Form):
    cluster = IdField(required=False)
    argument = IdField(required=False)


class ClusteringForm(forms.Form):
    matching = forms.ChoiceField(label=_("Matching"), choices=Matching.choices)
    fineness = forms.TypedChoiceField(label=_("Clusters"), choices=Fineness.choices, coerce=int)
