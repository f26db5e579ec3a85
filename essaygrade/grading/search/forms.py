"""What the search and ranking pages are asked for."""

from django import forms
from django.utils.translation import gettext_lazy as _

from essaygrade.core.forms import IdField


class SearchForm(forms.Form):
    q = forms.CharField(label=_("Search the class"), required=False, max_length=500)
    exact = forms.BooleanField(required=False)


class RankForm(forms.Form):
    reference = IdField(required=False)
    essay = IdField(required=False)
