"""The page that says what merging two questions would do, and then does it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.core.forms import IdField
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.merging.merge import merge_questions
from essaygrade.grading.merging.plan import Plan
from essaygrade.grading.release.outbox import delivered_to
from essaygrade.grading.web.lookup import find_question


class _OtherForm(forms.Form):
    other = IdField()


@for_instructors
def merge(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    kept = find_question(member, question_id)
    others = list(kept.assessment.questions.exclude(pk=kept.pk))
    form = _OtherForm(request.POST if request.method == "POST" else request.GET)
    wanted = form.cleaned_data["other"] if form.is_valid() else None
    absorbed = next((one for one in others if one.pk == wanted), None)
    context: dict[str, Any] = {"course": member.course, "question": kept, "others": others}
    if request.method == "POST":
        try:
            return _merge(request, member, kept, absorbed)
        except Refused as refusal:
            context["refusal"] = str(refusal)
            kept.refresh_from_db()
    if absorbed:
        context |= {"plan": Plan(kept, absorbed), "released": delivered_to(kept.assessment)}
    return render(request, "grading/merging/merge.html", context)


def _merge(
    request: HttpRequest, member: Membership, kept: Question, absorbed: Question | None
) -> HttpResponse:
    if absorbed is None:
        raise Refused(_("That question is no longer here. It may have been merged already."))
    merge_questions(member.user, kept, absorbed)
    labels = {"absorbed": absorbed.label, "kept": kept.label}
    messages.success(request, _("Merged %(absorbed)s into %(kept)s.") % labels)
    return redirect("course", member.course_id)
