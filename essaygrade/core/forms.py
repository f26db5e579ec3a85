"""Form fields that every app uses, and reading a request through a form."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest
from django.utils.translation import gettext_lazy as _

from essaygrade.core.errors import Refused


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        # Browsers post line ends as CRLF, which would make an untouched text look changed.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class IdField(forms.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=2**62, **options)


class IdsField(forms.RegexField):
    def __init__(self, **options: Any) -> None:
        super().__init__(r"^[0-9]{1,18}(,[0-9]{1,18})*\Z", **options)

    def clean(self, value: Any) -> list[int]:
        return [int(number) for number in super().clean(value).split(",") if number]


class TickedIdsField(forms.Field):
    """Checkboxes that share a name."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [IdField().clean(one) for one in value or ()]


def posted(request: HttpRequest, form_class: type[forms.Form]) -> dict[str, Any]:
    """The request's cleaned data; a mistake in it is refused in words."""
    form = form_class(request.POST)
    for field in form:
        if field.errors:
            # A field without a label is the page's own, and no mistake of the grader's.
            if field.field.label is None:
                raise Refused(_("This page is out of date. Reload it."))
            raise Refused(f"{field.label}: {field.errors[0]}")
    return form.cleaned_data


def asked(request: HttpRequest, form_class: type[forms.Form]) -> dict[str, Any]:
    """The cleaned query string. An address that makes no sense is not found."""
    form = form_class(request.GET)
    if not form.is_valid():
        raise Http404
    return form.cleaned_data
