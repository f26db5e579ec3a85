"""The table of an assessment's students, each one's page, and giving zeros."""

from collections import Counter
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.core.forms import IdField, TickedIdsField, posted
from essaygrade.core.wording import clean_label, grouped
from essaygrade.courses import log
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.lms_record import record_of
from essaygrade.grading.release.statuses import State, statuses_in
from essaygrade.grading.release.zeros import give_zeros, take_back_zeros, why_unlisted
from essaygrade.grading.students.table import MissingRow, Row, Table
from essaygrade.grading.students.work import work_of
from essaygrade.grading.team.anonymity import shows_names
from essaygrade.grading.web.lookup import find_assessment

_ROWS_SHOWN = 100
_LATE, _MISSING = "late", "missing"


class ZerosForm(forms.Form):
    people = TickedIdsField(required=False)
    take_back = IdField(required=False)


@for_graders
@require_GET
def students(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    table, context = _open(request, member, assessment_id)
    query = clean_label(request.GET.get("q", ""))[:200]
    rows, missing = table.rows(query), table.missing_rows(query)
    counts = Counter(row.status.state.value for row in rows)
    late = [row for row in rows if row.hand_in and row.hand_in.is_late]
    tabs = [
        ("", _("Handed in"), len(rows)),
        *((one.value, str(one.label), counts[one.value]) for one in State),
        (_LATE, _("Late"), len(late)),
        (_MISSING, _("Handed in nothing"), len(missing)),
    ]
    tab = next((key for key, _label, _count in tabs if key == request.GET.get("show")), "")
    order = request.GET.get("order", "")
    listed: list[Row] | list[MissingRow] = missing
    if tab != _MISSING:
        chosen = [row for row in rows if tab in ("", row.status.state)]
        listed = _ordered(late if tab == _LATE else chosen, order)
    page = Paginator(listed, _ROWS_SHOWN).get_page(request.GET.get("page"))
    on_page = [one.missing for one in page if isinstance(one, MissingRow)]
    offered = [one for one in on_page if one.can_be_given_zero]
    context |= {
        "query": query,
        "tabs": [one for one in tabs if one[2] or one[0] in ("", tab, _MISSING)],
        "shown_tab": tab,
        "order": order,
        "page": page,
        "missing_count": len(missing),
        "has_dates": any(row.hand_in for row in rows),
        "has_other_totals": any(row.status.for_gradebook for row in rows),
        "why_unlisted": why_unlisted(table.assessment, table.record),
        "can_give_zeros": member.can_manage and bool(offered),
        "has_unknown_dates": any(not one.absence.is_date_known for one in offered),
    }
    return render(request, "grading/students/students.html", context)


@for_graders
@require_GET
def student(
    request: HttpRequest, member: Membership, assessment_id: int, student_id: int
) -> HttpResponse:
    table, context = _open(request, member, assessment_id)
    if table.assessment.zeros.filter(student=student_id, person__in=table.people).exists():
        route = [member.course_id, assessment_id]
        return redirect(reverse("students", args=route, query={"show": _MISSING}))
    found = get_object_or_404(table.students, pk=student_id)
    attempts, earlier = work_of(table.assessment, found, table.record)
    context |= {
        "student": found,
        "label": table.label(found),
        "identifier": table.identifier(found),
        "members": table.members(found),
        "status": table.statuses.get(found.pk),
        "attempts": attempts,
        "earlier": earlier,
    }
    return render(request, "grading/students/student.html", context)


@for_instructors
@require_POST
def zeros(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment, form = find_assessment(member, assessment_id), posted(request, ZerosForm)
    if form["take_back"] is None:
        _give(request, member, assessment, set(form["people"]))
    elif take_back_zeros(assessment, [form["take_back"]]):
        messages.success(request, _("The zero has been taken back."))
    return HttpResponseClientRefresh()


def _give(request: HttpRequest, member: Membership, assessment: Assessment, ids: set[int]) -> None:
    given = give_zeros(member.user, assessment, ids)
    if not ids:
        raise Refused(_("Tick the students to give zero."))
    statuses = statuses_in(assessment, record_of(assessment))
    theirs = assessment.zeros.filter(person__in=given).values_list("student", flat=True)
    held = sum(statuses[pk].state == State.HELD for pk in theirs if pk in statuses)
    if ready := len(given) - held:
        told = ngettext(
            "Gave zero to %(count)s student. It goes out with the next release.",
            "Gave zero to %(count)s students. It goes out with the next release.",
            ready,
        )
        messages.success(request, told % {"count": grouped(ready)})
    if held:
        told = ngettext(
            "Gave zero to %(count)s student, but a release cannot send it. Their row says why.",
            "Gave zero to %(count)s students, but a release cannot send it. Their rows say why.",
            held,
        )
        messages.warning(request, told % {"count": grouped(held)})
    if passed := len(ids) - len(given):
        told = ngettext(
            "%(count)s student was not given zero: they have handed in, or may still.",
            "%(count)s students were not given zero: they have handed in, or may still.",
            passed,
        )
        messages.warning(request, told % {"count": grouped(passed)})


def _open(
    request: HttpRequest, member: Membership, assessment_id: int
) -> tuple[Table, dict[str, Any]]:
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    scope, is_named = Scopes.of(member).within(assessment_id), shows_names(request)
    if scope.is_waiting:
        raise Refused(_("You cannot open this until an instructor allows it."))
    if is_named:
        log.names_listed(member, assessment=assessment_id)
    table = Table(assessment, scope, shows_names=is_named)
    return table, {
        "member": member,
        "course": member.course,
        "assessment": assessment,
        "scope": scope,
        "record": table.record,
        "is_named": is_named,
    }


def _ordered(rows: list[Row], order: str) -> list[Row]:
    """Those without a total come last either way."""
    if not (sign := {"lowest": 1, "highest": -1}.get(order)):
        return rows

    def place(row: Row) -> tuple[bool, Decimal]:
        points = row.status.total.points
        return points is None, sign * (points or Decimal(0))

    return sorted(rows, key=place)
