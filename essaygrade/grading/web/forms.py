"""The fields and forms that several of grading's packages share."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points, parse_points
from essaygrade.answers.readers.questions import REFERENCE_SEPARATOR, split_references
from essaygrade.answers.records import Kind, QuestionRecord
from essaygrade.core.forms import IdField, TextField
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.models import FULL


class PointsField(forms.Field):
    widget = forms.TextInput(attrs={"inputmode": "decimal", "class": "points"})

    def to_python(self, value: Any) -> Decimal | None:
        if not (value or "").strip():
            return None
        try:
            return parse_points(value)
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from error


class QuestionForm(forms.Form):
    kind = forms.ChoiceField(label=_("Kind"), choices=Kind.choices)
    text = TextField(label=_("Question"), required=False, widget=forms.Textarea({"rows": 3}))
    max_points = PointsField(label=_("Maximum points"))
    references = TextField(
        label=_("Reference answer"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=format_lazy(
            _("Optional. Put {separator} between alternatives."), separator=REFERENCE_SEPARATOR
        ),
    )

    def __init__(self, record: QuestionRecord, data: Any = None, prefix: str | None = None) -> None:
        self.record = record
        initial = {
            "kind": record.kind,
            "text": record.text,
            "max_points": format_points(record.max_points),
            "references": f" {REFERENCE_SEPARATOR} ".join(record.references),
        }
        super().__init__(data, initial=initial, prefix=prefix, use_required_attribute=False)

    @classmethod
    def for_stored(cls, question: Question, data: Any = None) -> "QuestionForm":
        kind, references = Kind(question.kind), tuple(question.references)
        stored = QuestionRecord(
            question.key, question.label, question.text, kind, question.max_points, references
        )
        return cls(stored, data)

    def clean_max_points(self) -> Decimal:
        max_points: Decimal = self.cleaned_data["max_points"]
        if max_points <= 0:
            raise forms.ValidationError(_("The maximum must be above zero."))
        return max_points

    def edited_record(self) -> QuestionRecord:
        is_as_offered = self.cleaned_data["max_points"] == self.record.max_points
        return replace(
            self.record,
            is_max_guessed=self.record.is_max_guessed and is_as_offered,
            kind=Kind(self.cleaned_data["kind"]),
            text=self.cleaned_data["text"],
            max_points=self.cleaned_data["max_points"],
            references=tuple(split_references(self.cleaned_data["references"])),
        )


class MarkForm(forms.Form):
    action = forms.ChoiceField(choices=[(a, a) for a in ("save", "full", "zero", "clear")])
    points = PointsField(label=_("Points"), required=False)
    feedback = TextField(label=_("Feedback"), required=False)


class PassagesForm(forms.Form):
    passages = forms.RegexField(r"^(?:[0-9]{1,18}-[0-9]{1,9}-[0-9]{1,9}(?: |\Z))+\Z")

    def clean_passages(self) -> list[Passage]:
        return [Passage(*map(int, one.split("-"))) for one in self.cleaned_data["passages"].split()]


class DecisionForm(PassagesForm):
    verdict = forms.ChoiceField(choices=[(v, v) for v in ("confirm", "reject", "undo")])

    def clean_verdict(self) -> bool | None:
        return {"confirm": True, "reject": False}.get(self.cleaned_data["verdict"])


class SeenForm(forms.Form):
    seen = IdField(required=False)
    tab = forms.CharField(required=False, max_length=32)
    most = PointsField(required=False, help_text="The maximum that the page shows.")
    overrule = IdField(required=False, help_text="The revision at which it was told of a conflict.")


class UndoForm(forms.Form):
    last = IdField(required=False)
    serving = forms.BooleanField(required=False)


def fixed_points(action: str) -> Decimal | None:
    """What the buttons for full points and for none give. None for any other action."""
    return {"full": FULL, "zero": Decimal(0)}.get(action)
