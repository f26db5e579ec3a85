"""A stored question's settings."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Fineness, Matching, Question
from essaygrade.answers.points import format_points
from essaygrade.answers.readers.questions import REFERENCE_SEPARATOR, split_references
from essaygrade.answers.records import QuestionRecord
from essaygrade.core.forms import IdField, TextField
from essaygrade.grading.decisions.questions import has_points_to_scale
from essaygrade.grading.decisions.totals import ZERO
from essaygrade.grading.web.forms import PointsField, QuestionForm

_MAIN = ("text", "max_points", "scales", "references")
_OPTIONS = ("matching", "fineness", "floor", "cap", "note")


def _as_typed(text: str) -> str:
    """What a browser sends back for a text that nobody touched."""
    return TextField().to_python(text).replace("\r", "\n")


class _ReferenceBoxes(forms.MultipleHiddenInput):
    """A box for each reference, and an empty one."""

    is_hidden = False

    def id_for_label(self, id_: str) -> str:
        return f"{id_}_1"

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        texts = [*filter(None, value or ()), ""]
        label = gettext("Reference answer %(number)s")
        return format_html_join(
            "",
            '<textarea name="{0}" id="id_{0}_{1}" rows="2" aria-label="{2}">\n{3}</textarea>',
            ((name, n, label % {"number": n}, text) for n, text in enumerate(texts, 1)),
        )


class _ReferencesField(forms.Field):
    widget = _ReferenceBoxes
    hidden_widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        return [_as_typed(TextField(required=False).clean(text)) for text in value or ()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return list(filter(None, self.to_python(data))) != list(filter(None, initial or ()))


class SettingsForm(QuestionForm):
    """The form for a question's settings.

    Only what was edited is saved, so a stale page takes back nothing that it merely showed.
    """

    references = _ReferencesField(  # type: ignore[assignment]
        label=_("Reference answers"),
        required=False,
        help_text=_("Optional, one in each box. Saving adds another empty box."),
    )
    note = TextField(
        label=_("Note for graders"),
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Optional. Graders see it beside the question. Students never do."),
    )
    matching = forms.ChoiceField(
        label=_("Matching"),
        choices=Matching.choices,
        required=False,
        help_text=_("Exact terms suit vocabulary and formulae. Meaning also finds paraphrases."),
    )
    fineness = forms.TypedChoiceField(
        choices=Fineness.choices,
        coerce=int,
        required=False,
        empty_value=None,
        help_text=_("Finer ones are smaller and more alike, and there are more to read."),
    )
    floor = PointsField(
        label=_("Floor"), required=False, help_text=_("The least that the rubric gives.")
    )
    cap = PointsField(
        label=_("Cap"),
        required=False,
        help_text=_("The most that the rubric gives. Leave it empty for the maximum."),
    )
    scales = forms.TypedChoiceField(
        label=_("If you change the maximum"),
        choices=[
            ("", _("Choose…")),
            ("scale", _("Scale the rubric and typed points, so that half marks stay half marks")),
            ("keep", _("Keep their points, so that 1 point stays 1 point")),
        ],
        coerce="scale".__eq__,
        required=False,
        empty_value=None,
        help_text=_("An answer that was marked correct keeps full marks either way."),
    )

    field_order = ["text", "kind", "max_points", "scales", "floor", "cap", "references", "note"]

    def __init__(self, question: Question, data: Any = None) -> None:
        super().__init__(self._stored(question), data)
        self.initial = {
            **self.initial,
            "references": question.references,
            "note": question.note,
            "matching": question.matching,
            "fineness": question.fineness,
            "floor": format_points(question.floor),
            "cap": format_points(question.cap),
        }
        self.fields["fineness"].label = _("Clusters") if question.is_essay else _("Groups")
        # They bound any rubric's sum, so they are never hidden while they have an effect.
        if not (question.is_essay or question.floor or question.cap is not None):
            del self.fields["floor"], self.fields["cap"]
        if data is None and not has_points_to_scale(question):
            del self.fields["scales"]
        for field in self.fields.values():
            field.show_hidden_initial = True

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in _MAIN]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in _MAIN]

    def edits(self, question: Question) -> tuple[QuestionRecord, dict[str, Any]]:
        """The question as it is now with the edited fields in it, and the edited options."""
        edited = {
            field.name: self.cleaned_data[field.name]
            for field in self
            if field.html_name in self.data
            and (field.html_initial_name not in self.data or field.name in self.changed_data)
        }
        edited.pop("scales", None)
        if "references" in edited:
            edited["references"] = self._references(question, edited["references"])
        if "floor" in edited:
            edited["floor"] = edited["floor"] or ZERO
        options = {name: edited.pop(name) for name in _OPTIONS if name in edited}
        options = {k: v for k, v in options.items() if k in ("cap", "note") or v not in ("", None)}
        return replace(self._stored(question), **edited), options

    @staticmethod
    def _stored(question: Question) -> QuestionRecord:
        return QuestionForm.for_stored(question).record

    @staticmethod
    def _references(question: Question, boxes: list[str]) -> tuple[str, ...]:
        stored = question.references
        if len(boxes) == 1:
            # A lone box can hold several, as on the upload page.
            if boxes[0] == _as_typed(f" {REFERENCE_SEPARATOR} ".join(stored)):
                return tuple(stored)
            boxes = split_references(boxes[0])
        untouched = {_as_typed(text): text for text in stored}
        return tuple(dict.fromkeys(untouched.get(text, text) for text in boxes if text))


class MaximumsForm(forms.Form):
    """The maximums to confirm, each as a question's number and its points, such as "7 2.5"."""

    maximum = forms.Field(widget=forms.MultipleHiddenInput)

    def clean_maximum(self) -> dict[int, Decimal]:
        pairs = (one.partition(" ") for one in self.cleaned_data["maximum"])
        return {IdField().clean(pk): PointsField().clean(most) for pk, _space, most in pairs}
