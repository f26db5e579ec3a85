"""What the short-answer pages post."""

from decimal import Decimal
from itertools import zip_longest
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Fineness
from essaygrade.core.forms import IdField, IdsField, TextField
from essaygrade.grading.models import FULL
from essaygrade.grading.short_answers.looking_over import Given, Verdict
from essaygrade.grading.web.forms import MarkForm, PointsField


class ListingForm(forms.Form):
    """How the page lists the groups, and how much of one group it shows."""

    page = forms.IntegerField(required=False)
    ungraded = IdField(required=False, help_text="The revision at which the filter was set.")
    more = forms.BooleanField(required=False, help_text="A page of its different answers.")
    expanded = forms.BooleanField(required=False, help_text="A page of its students.")
    skip = IdField(required=False, help_text="How many come before that page.")
    watched = IdsField(required=False, help_text="Lines that are shown beyond the first few.")
    provisional = forms.BooleanField(required=False, help_text="It has the first stage's groups.")


class _StartField(PointsField):
    def to_python(self, value: Any) -> Decimal | None:
        return FULL if value == "full" else super().to_python(value)


class PanelForm(MarkForm):
    action = forms.ChoiceField(
        choices=[(a, a) for a in ("save", "full", "zero", "clear", "next")], required=False
    )
    answers = IdsField()
    shown = IdsField(required=False, help_text="Given when a whole group is marked.")
    off_screen = IdsField(required=False, help_text="Of those, the ones never scrolled to.")
    alone = forms.BooleanField(required=False, help_text="The page is about one student.")
    old_points = PointsField(required=False)
    start = _StartField(required=False, help_text="The points that were given outright.")
    old_feedback = TextField(required=False)
    toggle = IdField(required=False, help_text="A rubric item, in place of an action.")
    items = IdsField(required=False, help_text="The rubric items that the page showed in use.")
    adjustment = PointsField(required=False)


class AnswersForm(forms.Form):
    answers = IdsField()


class MoveForm(AnswersForm):
    to = forms.RegexField(r"^(own|back|[1-9][0-9]{0,17})\Z", help_text="Or an answer to join.")


class DestinationsForm(AnswersForm):
    words = forms.CharField(required=False)
    provisional = forms.BooleanField(required=False)


class RegroupForm(forms.Form):
    fineness = forms.TypedChoiceField(choices=Fineness.choices, coerce=int)


class ItemForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    points = PointsField(label=_("Points"))
    comment = TextField(label=_("Feedback"), required=False)


class ChosenItemForm(forms.Form):
    item = IdField()
    delete = forms.BooleanField(required=False)


class ReferenceForm(forms.Form):
    text = TextField(label=_("Reference answer"), required=False)
    answers = IdsField(required=False, help_text="The first of them is promoted.")
    remove = forms.BooleanField(required=False)


class ChosenReferenceForm(forms.Form):
    reference = IdField(required=False, help_text="Its place among them.")


class SplitForm(forms.Form):
    """A name and points for each row."""

    name = forms.Field(label=_("Name"), widget=forms.MultipleHiddenInput)
    points = forms.Field(label=_("Points"), widget=forms.MultipleHiddenInput)

    def clean_name(self) -> list[str]:
        return [forms.CharField(required=False).clean(one) for one in self.cleaned_data["name"]]

    def clean_points(self) -> list[tuple[str, Decimal]]:
        """The name and points of each row that has a name."""
        names = self.cleaned_data.get("name", [])
        rows = zip_longest(names, self.cleaned_data["points"], fillvalue="")
        return [(name, PointsField().clean(points)) for name, points in rows if name]


class GuidedForm(forms.Form):
    answer = IdField(required=False)
    alone = forms.BooleanField(required=False, help_text="Without those who wrote the same.")
    all = forms.BooleanField(required=False, help_text="Read on, in place of looking over.")


class SheetForm(forms.Form):
    unseen = forms.BooleanField(required=False, help_text="Unseen marks too, in place of an audit.")


class _GivenField(forms.RegexField):
    """A `Choice.value`, or "later"."""

    def __init__(self) -> None:
        super().__init__(r"^(later|[0-9]{1,8}\.[0-9]{2}:([0-9]{1,18}(,[0-9]{1,18})*)?)\Z")

    def clean(self, value: Any) -> Given | None:
        points, _colon, items = super().clean(value).partition(":")
        if points == "later":
            return None
        return Decimal(points), tuple(int(pk) for pk in items.split(",") if pk)


class VerdictsForm(forms.Form):
    """The lines that were on screen, by their keys. Each has its own fields."""

    lines = forms.Field(widget=forms.MultipleHiddenInput, required=False)

    def clean_lines(self) -> list[Verdict]:
        verdicts = []
        for key in dict.fromkeys(self.cleaned_data["lines"] or ()):
            offered = _GivenField().clean(self.data.get(f"offered-{key}"))
            if offered is None:
                raise forms.ValidationError("A line is always offered a mark.")
            answer_ids = IdsField().clean(self.data.get(f"answers-{key}"))
            given = _GivenField().clean(self.data.get(f"given-{key}"))
            verdicts.append(Verdict(answer_ids, offered, given))
        return verdicts
