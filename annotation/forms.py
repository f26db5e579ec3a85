"""What the research pages post."""

import re

from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.api.serializers import MAX_CLUSTERS
from annotation.researchers import site_researchers
from annotation.sharing.permission import DEFAULT_LICENCE
from annotation.workflow.sending import MAX_ANNOTATORS
from essaygrade.core.forms import IdField, TextField, TickedIdsField
from essaygrade.core.wording import clean_label


class TermsForm(forms.Form):
    licence = forms.CharField(
        label=_("Licence"),
        max_length=200,
        initial=DEFAULT_LICENCE,
        widget=forms.TextInput({"list": "licences"}),
    )
    credit = TextField(
        label=_("Credit"),
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("Whom to cite. It is printed on the dataset card as you write it."),
    )


class ResearchersForm(forms.Form):
    researchers = forms.ModelMultipleChoiceField(
        site_researchers(), label=_("Researchers"), required=False
    )


class ConsentForm(forms.Form):
    consent = TextField(
        label=_("Statement of consent"),
        max_length=2000,
        error_messages={"required": _("Say how these students have agreed.")},
    )
    last_answer = IdField(required=False)


class AllowForm(TermsForm, ResearchersForm, ConsentForm):
    questions = TickedIdsField(label=_("Questions"), error_messages={"required": _("Tick one.")})


class DatasetForm(TermsForm):
    title = forms.CharField(label=_("Title"), max_length=200)
    field_order = ["title"]


class ImportForm(TermsForm):
    title = forms.CharField(label=_("Title"), max_length=200, required=False)
    field_order = ["title"]


class StudentsForm(forms.Form):
    students = TickedIdsField(label=_("Students"), error_messages={"required": _("Tick one.")})
    confirmed = forms.BooleanField(required=False)


class NamesForm(forms.Form):
    names = forms.CharField(label=_("More to mask"), max_length=2000)

    def clean_names(self) -> list[str]:
        listed = (
            clean_label(name)[:200] for name in re.split(r"[,;\n]", self.cleaned_data["names"])
        )
        return list(filter(None, listed))


class OptionsForm(forms.Form):
    annotators_per_essay = forms.IntegerField(
        label=_("Annotators for each essay"),
        min_value=1,
        max_value=MAX_ANNOTATORS,
        initial=2,
        help_text=_("Agreement can be measured only with two or more."),
    )
    is_assisted = forms.TypedChoiceField(
        label=_("Suggestions"),
        choices=[
            (False, _("Blind: annotators see no suggestions")),
            (True, _("Assisted: essays are pre-labelled from the annotations so far")),
        ],
        coerce=lambda value: value == "True",
        help_text=_("Assisted labels favour the encoder that suggested them. The card says which."),
    )
    guidelines = TextField(
        label=_("Further guidelines"),
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 3}),
        help_text=_("Annotators see these after the standard ones. They are not masked."),
    )


class CohortForm(OptionsForm):
    cohort = forms.CharField(label=_("Cohort"), strip=False, widget=forms.Select)
    with_labels = forms.BooleanField(
        label=_("Start from this version's list of labels"), required=False, initial=True
    )
    field_order = ["cohort"]


class FreezeForm(forms.Form):
    finished_only = forms.BooleanField(required=False)
    top_level_only = forms.BooleanField(required=False)
    all_marks = forms.BooleanField(required=False)


class LabelForm(forms.Form):
    name = forms.CharField(label=_("Name"))
    description = forms.CharField(label=_("Description"), required=False, max_length=2000)
    parent = IdField(required=False)


class MergeForm(forms.Form):
    into = IdField(label=_("Merge into"))


class GoldForm(forms.Form):
    seen = forms.CharField()
    labels = TickedIdsField(required=False)
    another = IdField(required=False)
    taking = forms.RegexField(r"^ids(?: [0-9]{1,18})*\Z", required=False)
    reopen = forms.BooleanField(required=False)


class RunForm(forms.Form):
    with_model = forms.BooleanField(required=False)
    clusters = forms.IntegerField(
        label=_("Clusters"), required=False, min_value=1, max_value=MAX_CLUSTERS
    )


class SeedForm(forms.Form):
    question = IdField(label=_("Question"))
    source = forms.RegexField(r"(?s)^[0-9]{1,18}:", label=_("Gold labels"), strip=False)


class ServerForm(forms.Form):
    url = forms.CharField(label=_("Address"), max_length=500)
    token = forms.CharField(
        label=_("Access token"),
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text=_("A personal access token or a legacy token, from Account & Settings."),
    )
    private_network = forms.BooleanField(
        label=_("It is on this machine or a private network"),
        required=False,
        help_text=_("This also allows plain HTTP."),
    )


class AnnotatorForm(forms.Form):
    email = forms.EmailField(label=_("Email"), max_length=254, required=False)


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)
