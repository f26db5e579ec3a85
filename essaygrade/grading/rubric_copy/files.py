"""A rubric apart from its question, and the JSON file in which it travels.

It holds no passage, mark or other decision. Only a reference answer can be a student's words.
"""

import json
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.answers.records import Kind
from essaygrade.core.errors import Refused
from essaygrade.core.forms import TextField
from essaygrade.grading.criteria.records import CriterionRecord, read_criteria, records_of
from essaygrade.grading.decisions.rubric import MAX_FEEDBACK_LENGTH, live_items, outline
from essaygrade.grading.decisions.totals import ZERO
from essaygrade.grading.models import COLOURS, Stance
from essaygrade.grading.models.worth import EXACT_DIGITS, Worth
from essaygrade.grading.web.forms import PointsField

FORMAT = "essaygrade-rubric"
VERSION = 1
MAX_BYTES = 500_000
MAX_ENTRIES = 300


@dataclass(frozen=True)
class CopiedEntry(Worth):
    """An argument, or a rubric item, which has only a name, points and a comment."""

    name: str
    points: Decimal
    comment: str = ""
    description: str = ""
    stance: str = ""
    colour: int | None = None
    nested_in: str = ""
    counts_at_most: int | None = None
    exact: Decimal | None = None


@dataclass(frozen=True)
class Rubric:
    kind: str
    question: str
    max_points: Decimal
    floor: Decimal
    cap: Decimal | None
    starts_from_full: bool
    references: list[str]
    entries: list[CopiedEntry]
    """Each comes after the one that it is nested in."""
    criteria: list[CriterionRecord] = field(default_factory=list)


def rubric_of(question: Question) -> Rubric:
    arguments = [
        CopiedEntry(
            one.name,
            one.points,
            one.comment,
            one.description,
            one.stance,
            one.colour,
            one.parent.name if one.parent else "",
            one.counts_at_most,
            one.exact,
        )
        for one in outline(question)
    ]
    items = [
        CopiedEntry(one.name, one.points, one.comment, exact=one.exact)
        for one in live_items(question)
    ]
    return Rubric(
        question.kind,
        str(question),
        question.max_points,
        question.floor,
        question.cap,
        question.starts_from_full,
        list(question.references),
        arguments + items,
        records_of(question),
    )


def write_rubric(rubric: Rubric) -> str:
    stored = asdict(
        rubric, dict_factory=lambda pairs: {k: v for k, v in pairs if v not in ("", None)}
    )
    document = {"format": FORMAT, "version": VERSION, **stored}
    return json.dumps(document, ensure_ascii=False, indent=1, default=format_points)


def read_rubric(content: bytes | str) -> Rubric:
    try:
        # Numbers stay text, so that points never pass through a float.
        document = json.loads(content, parse_int=str, parse_float=str, parse_constant=str)
        json.dumps(document, ensure_ascii=False).encode()  # fails on half of a surrogate pair
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Refused(_("This is not a rubric file from essaygrade, or it has been damaged."))
    if document.get("version") != str(VERSION):
        raise Refused(
            _("This rubric file is from another version of essaygrade, and cannot be read here.")
        )
    fields = _cleaned(_RubricForm, document, "")
    if fields["max_points"] <= 0:
        raise _fault("max_points", _("The maximum must be above zero."))
    references = [
        _cleaned(_ReferenceForm, {"text": text}, place)["text"]
        for place, text in _listed(document, "references")
    ]
    entries = [
        CopiedEntry(**_cleaned(_EntryForm, one, place))
        for place, one in _listed(document, "entries")
    ]
    _check_entries(entries)
    fields["floor"] = fields["floor"] or ZERO
    return Rubric(
        **fields,
        references=list(dict.fromkeys(references)),
        entries=_parents_first(entries),
        criteria=read_criteria(document.get("criteria", [])),
    )


def name_key(name: str) -> str:
    """A name without its case and spacing, which do not tell two entries apart."""
    return " ".join(name.split()).casefold()


class _RubricForm(forms.Form):
    kind = forms.ChoiceField(choices=Kind.choices)
    question = TextField(required=False)
    max_points = PointsField()
    floor = PointsField(required=False)
    cap = PointsField(required=False)
    starts_from_full = forms.BooleanField(required=False)


class _ReferenceForm(forms.Form):
    text = forms.CharField()


class _EntryForm(forms.Form):
    name = forms.CharField(max_length=200)
    points = PointsField()
    comment = TextField(required=False, max_length=MAX_FEEDBACK_LENGTH)
    description = TextField(required=False, max_length=MAX_FEEDBACK_LENGTH)
    stance = forms.ChoiceField(choices=Stance.choices, required=False)
    colour = forms.IntegerField(required=False, min_value=0, max_value=COLOURS - 1)
    nested_in = forms.CharField(required=False)
    counts_at_most = forms.IntegerField(required=False, min_value=1, max_value=32_767)
    exact = forms.DecimalField(required=False, **EXACT_DIGITS)


def _cleaned(form_class: type[forms.Form], given: object, place: str) -> dict[str, Any]:
    wrong_type = _("This value is of the wrong type.")
    if not isinstance(given, dict):
        raise _fault(place, wrong_type)
    places = {name: f"{place}.{name}".lstrip(".") for name in form_class.base_fields}
    for name, one in form_class.base_fields.items():
        expected = bool if isinstance(one, forms.BooleanField) else str
        if not isinstance(given.get(name), expected | None):
            raise _fault(places[name], wrong_type)
    form = form_class(given)
    for name, errors in form.errors.items():
        raise _fault(places[name], str(errors[0]))
    return form.cleaned_data


def _listed(document: dict[str, Any], name: str) -> list[tuple[str, object]]:
    listed = document.get(name, [])
    if not isinstance(listed, list) or len(listed) > MAX_ENTRIES:
        raise _fault(name, _("It must be a list of up to %(most)s.") % {"most": MAX_ENTRIES})
    return [(f"{name}[{index}]", one) for index, one in enumerate(listed)]


def _check_entries(entries: list[CopiedEntry]) -> None:
    names = [name_key(entry.name) for entry in entries]
    parents = {name_key(entry.name) for entry in entries if not entry.nested_in}
    for index, entry in enumerate(entries):
        if names.index(names[index]) < index:
            raise _fault(f"entries[{index}].name", _("An earlier entry has the same name."))
        if entry.nested_in and name_key(entry.nested_in) not in parents:
            reason = _("It must name another entry that is not itself nested.")
            raise _fault(f"entries[{index}].nested_in", reason)


def _parents_first(entries: list[CopiedEntry]) -> list[CopiedEntry]:
    places = {name_key(entry.name): index for index, entry in enumerate(entries)}
    return sorted(
        entries, key=lambda one: (places[name_key(one.nested_in or one.name)], bool(one.nested_in))
    )


def _fault(place: str, reason: str) -> Refused:
    return Refused(
        _("The rubric has a fault at %(place)s. %(reason)s") % {"place": place, "reason": reason}
    )
