"""The blind audit's pages and forms. Nothing of a mark reaches a template before it is read."""

from decimal import Decimal
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_POST

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.core.forms import IdField, TickedIdsField, asked, posted
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.audit.drawing import (
    correct_reading,
    draw_next,
    record_reading,
    set_target,
    sum_of,
)
from essaygrade.grading.checking.report import TARGETS, AuditReport, audit_report, origins_of
from essaygrade.grading.decisions.conflicts import changed_maximum
from essaygrade.grading.decisions.rubric import live_items, outline
from essaygrade.grading.models import Draw
from essaygrade.grading.web.checks import check_of
from essaygrade.grading.web.forms import PointsField, fixed_points
from essaygrade.grading.web.lookup import find_assessment

_ERRORS_LISTED = 50


class TicksForm(forms.Form):
    draw = IdField(label=gettext_lazy("Answer"))
    ticked = TickedIdsField(label=gettext_lazy("Rubric"), required=False)


class ReadingForm(TicksForm):
    action = forms.ChoiceField(
        label=gettext_lazy("Action"), choices=[(one, one) for one in ("save", "full", "zero")]
    )
    points = PointsField(label=gettext_lazy("Points"), required=False)
    most = PointsField(required=False, help_text="The maximum that the page shows.")
    corrects = forms.BooleanField(required=False)
    goes_on = forms.BooleanField(required=False, help_text="The target had been met before it.")


class TargetForm(forms.Form):
    target = forms.TypedChoiceField(choices=[(one, one) for one in TARGETS], coerce=int)


class CorrectingForm(forms.Form):
    correct = IdField(required=False, help_text="A draw that the reader has read.")


@for_graders
@require_GET
def audit(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    errors = Draw.objects.filter(audit__assessment=assessment, is_wrong=True).exclude(answer=None)
    check = check_of(assessment)
    context = _context(member, assessment, check.report) | {
        "origins": origins_of(assessment),
        "targets": TARGETS,
        "check": check,
        "errors": errors.select_related("answer__question").reverse()[:_ERRORS_LISTED],
    }
    return render(request, "grading/audit/audit.html", context)


@for_instructors
@require_POST
def target(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    set_target(assessment, posted(request, TargetForm)["target"])
    return redirect("audit", member.course_id, assessment_id)


@for_graders
@require_POST
def draw(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    draw_next(member.user, find_assessment(member, assessment_id))
    return redirect("audit-reading", member.course_id, assessment_id)


@for_graders
@require_GET
def reading(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    own = Draw.objects.filter(audit__assessment=assessment, reader=member.user).exclude(answer=None)
    if pk := asked(request, CorrectingForm)["correct"]:
        served: Draw | None = get_object_or_404(own.exclude(given=None), pk=pk)
    else:
        served = own.filter(closed_at=None).first()
    if served is None:
        return redirect("audit", member.course_id, assessment_id)
    context = _context(member, assessment) | _serving(served)
    return render(request, "grading/audit/reading.html", context)


@for_graders
@require_POST
def read(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment, form = find_assessment(member, assessment_id), posted(request, ReadingForm)
    last = _find_draw(assessment, form["draw"])
    if last.answer:
        if form["most"] not in (None, most := last.answer.question.max_points):
            raise changed_maximum(most)
        record = correct_reading if form["corrects"] else record_reading
        last = record(member.user, last, _typed_points(form), form["ticked"])
    context = _context(member, assessment)
    context["last"] = last
    # It stops by itself only at the reading that meets the target. Anyone may then read on.
    if not context["audit"].is_met or form["goes_on"]:
        context |= _serving(draw_next(member.user, assessment))
    return render(request, "grading/audit/_reading.html", context)


@for_graders
@require_POST
def ticked_sum(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    form = posted(request, TicksForm)
    answer = _find_draw(find_assessment(member, assessment_id), form["draw"]).answer
    context = {}
    if answer and form["ticked"]:
        context = {"question": answer.question, "sum": sum_of(answer, form["ticked"])}
    return render(request, "grading/audit/_sum.html", context)


def _find_draw(assessment: Assessment, draw_id: int) -> Draw:
    draws = Draw.objects.select_related("answer__question")
    return get_object_or_404(draws, pk=draw_id, audit__assessment=assessment)


def _typed_points(form: dict[str, Any]) -> Decimal | None:
    """None when the ticks are to be summed."""
    if form["action"] != "save":
        return fixed_points(form["action"])
    points: Decimal | None = form["points"]
    if points is None and not form["ticked"]:
        raise Refused(_("Type the points or tick the rubric first."))
    return points


def _context(
    member: Membership, assessment: Assessment, report: AuditReport | None = None
) -> dict[str, Any]:
    report = report or audit_report(assessment)
    return {
        "member": member,
        "course": member.course,
        "assessment": assessment,
        "audit": report,
        "plan": report.plan(),
    }


def _serving(served: Draw | None) -> dict[str, Any]:
    if served is None or served.answer is None:
        return {}
    question = served.answer.question
    return {
        "draw_id": served.pk,
        "given": served.given,
        "answer": served.answer,
        "question": question,
        "rubric": outline(question) if question.is_essay else list(live_items(question)),
    }
