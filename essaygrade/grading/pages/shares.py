"""The instructor's page for splitting one question among graders."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.core.forms import IdField, posted
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.team import splitting
from essaygrade.grading.team.graders import graders_of
from essaygrade.grading.team.shares import Sight, shares_in, split_among
from essaygrade.grading.web.lookup import find_question

_MOST_PARTS = 1000


class _Each(forms.Field):
    """A column of the form: one value in each row, all under one name."""

    widget = forms.MultipleHiddenInput

    def __init__(self, one: forms.Field, **options: Any) -> None:
        super().__init__(required=False, **options)
        self._one = one

    def to_python(self, value: Any) -> list[Any]:
        return [self._one.clean(one) for one in value or ()]


class SharesForm(forms.Form):
    by = forms.ChoiceField(choices=[(one, one) for one in ("share", "group", "none")])
    grader = _Each(IdField())
    parts = _Each(
        forms.IntegerField(required=False, min_value=0, max_value=_MOST_PARTS),
        label=gettext_lazy("Share"),
    )
    group = _Each(forms.CharField(strip=False))


@for_instructors
@require_http_methods(["GET", "POST"])
def shares(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    back = reverse("graders", args=[member.course_id], query={"assessment": question.assessment_id})
    if request.method == "POST":
        _save(request, question)
        return HttpResponseClientRedirect(back)
    graders = list(graders_of(member.course).filter(user__is_active=True))
    split, sight = {one.grader: one for one in split_among(question)}, Sight(question, graders)
    students = set(question.current_answers().values_list("student", flat=True))
    assigned = {one.grader for one in question.assignments.select_related("grader")}
    rows = []
    for one in graders:
        usual = int(not split and (one in assigned or len(assigned) < 2))
        seen = sum(sight.has(one, student) for student in students)
        rows.append((one, split[one].parts if one in split else usual, seen))
    owners = {name: grader for grader, one in split.items() for name in one.groups}
    context = {
        "member": member,
        "course": member.course,
        "question": question,
        "back": back,
        "graders": graders,
        "rows": rows,
        "students": len(students),
        "groups": _proposed(question, graders, sight, owners),
        "is_split": bool(split),
        "is_by_group": bool(owners),
    }
    return render(request, "grading/pages/shares.html", context)


def _save(request: HttpRequest, question: Question) -> None:
    form = posted(request, SharesForm)
    if form["by"] == "none":
        splitting.end_split(question)
        messages.success(request, _("The question is no longer split."))
        return
    if len(form["grader"]) != len(form["parts" if form["by"] == "share" else "group"]):
        raise Refused(_("This page is out of date. Reload it."))
    if form["by"] == "share":
        splitting.split_by_share(question, dict(zip(form["grader"], form["parts"], strict=True)))
    else:
        chosen = zip(form["group"], form["grader"], strict=True)
        splitting.split_by_group(question, {name: pk for name, pk in chosen if pk})
    messages.success(request, _("Saved the shares."))
    split = {one.grader for one in split_among(question)}
    for grader in (shares_in(question) or {}).keys() - split:
        told = _("%(name)s also gets the students whom none of these graders may see.")
        messages.warning(request, told % {"name": grader.user})


def _proposed(
    question: Question, graders: list[Membership], sight: Sight, owners: dict[str, Membership]
) -> list[tuple[str, int, Membership | None]]:
    """Each group with its size and its grader: so far, or else the freest who may see all of it."""
    loads: Counter[Membership] = Counter()
    rows = []
    for name, students in splitting.groups_in(question).items():
        grader = owners.get(name)
        able = [one for one in graders if all(sight.has(one, pk) for pk in students)]
        if able and not owners:
            grader = min(able, key=lambda one: (loads[one], not sight.is_limited(one)))
            loads[grader] += len(students)
        rows.append((name, len(students), grader))
    return rows
