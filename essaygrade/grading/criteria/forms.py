"""Reading what the criteria's page and the reader's panel post."""

from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from essaygrade.core.errors import Refused
from essaygrade.core.forms import IdField, TextField, posted
from essaygrade.grading.criteria.editing import Changes
from essaygrade.grading.criteria.rating import Choice
from essaygrade.grading.criteria.records import CriterionRecord, LevelRecord
from essaygrade.grading.web.forms import PointsField


class RatingForm(forms.Form):
    criterion = IdField()
    level_id = IdField(required=False)
    points = PointsField(label=gettext_lazy("Points"), required=False)
    remark = TextField(label=gettext_lazy("Remark"), required=False)


class _RowForm(forms.Form):
    """A criterion or a level."""

    id = IdField(required=False)
    name = forms.CharField(required=False)
    description = TextField(required=False)
    points = PointsField(required=False)
    remove = forms.BooleanField(required=False)


def posted_choice(request: HttpRequest) -> tuple[int, Choice]:
    """The criterion's ID, and only those parts of the rating that were posted."""
    form = posted(request, RatingForm)
    given: Any = {name: form[name] for name in Choice.__annotations__ if name in request.POST}
    return form["criterion"], given


def posted_changes(data: QueryDict) -> Changes:
    """Each row's fields share a prefix. New rows that were left empty are passed over."""
    criteria, removed_criteria, removed_levels = [], [], []
    for prefix in data.getlist("criteria"):
        row = _row(data, prefix)
        if row["remove"]:
            removed_criteria.append(row["id"])
            continue
        levels = []
        for level in (_row(data, one) for one in data.getlist(f"{prefix}-levels")):
            if level["remove"]:
                removed_levels.append(level["id"])
            elif not _is_empty(level):
                levels.append(_level(level))
        if levels or not _is_empty(row):
            key = str(row["id"] or "")
            criteria.append(
                CriterionRecord(row["name"], row["description"], row["points"], tuple(levels), key)
            )
    return Changes(criteria, [*filter(None, removed_criteria)], [*filter(None, removed_levels)])


def _row(data: QueryDict, prefix: str) -> dict[str, Any]:
    form = _RowForm(data, prefix=prefix)
    for errors in form.errors.values():
        raise Refused(str(errors[0]))
    return form.cleaned_data


def _is_empty(row: dict[str, Any]) -> bool:
    return not (row["id"] or row["name"] or row["description"]) and row["points"] is None


def _level(row: dict[str, Any]) -> LevelRecord:
    if row["points"] is None:
        raise Refused(_("Give the level “%(name)s” its points, even if 0.") % row)
    return LevelRecord(row["name"], row["points"], row["description"], str(row["id"] or ""))
