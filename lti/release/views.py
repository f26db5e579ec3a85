"""The release page: the preview, the decision, and how each grade fared."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from essaygrade.courses import log
from essaygrade.courses.access import for_instructors, is_htmx
from essaygrade.courses.models import Event, Membership
from essaygrade.grading.api import audit_report, find_assessment, guessed_maximums, origins_of
from essaygrade.grading.lms_record import HandIn, record_of
from essaygrade.grading.models import Delivery, DeliveryState, Release
from essaygrade.grading.release import outbox
from essaygrade.grading.release.changes import awaiting_rerelease
from essaygrade.grading.release.released import report_of
from lti.lms.gradebook import reads_alike
from lti.lookup import find_link, posted_ids
from lti.models import Arrangement
from lti.release import arranging


@dataclass(frozen=True)
class _Row:
    delivery: Delivery
    hand_in: HandIn | None

    @property
    def changes(self) -> list[tuple[str, str, str]]:
        """Each field's name, with its text before and after."""
        row = self.delivery
        changes = [
            (name, row.found.get(name, ""), text)
            for name, text in row.fields.items()
            if not reads_alike(row.found.get(name, ""), text)
        ]
        return changes + [(gettext_noop("New comment"), "", row.added_comment)] * row.adds_comment


@for_instructors
@require_GET
def release(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    latest = assessment.releases.last()
    job = outbox.job_of(latest) if latest else None
    context: dict[str, Any] = {
        "member": member,
        "course": member.course,
        "platform": find_link(member).platform,
        "assessment": assessment,
        "release": latest,
        "job": job,
    }
    if is_htmx(request):
        is_active = job and job.is_active
        return (
            render(request, "lti/release/_job.html", context)
            if is_active
            else HttpResponseClientRefresh()
        )
    context |= {
        "guessed": guessed_maximums(assessment),
        "origins": origins_of(assessment),
        "audit": audit_report(assessment),
        "awaiting": awaiting_rerelease(assessment),
    }
    if latest and latest.previewed_at:
        log.names_listed(member, assessment=assessment_id)
        context |= _overview(latest)
    return render(request, "lti/release/release.html", context)


@for_instructors
@require_POST
def preview(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    find_link(member)
    if "state" in request.POST:
        arranging.choose_state(assessment, request.POST["state"])
    outbox.request_preview(member.user, assessment)
    return redirect("release", member.course_id, assessment_id)


@for_instructors
@require_POST
def arrange(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    find_link(member)
    if "column" in request.POST:
        arranging.make_column(member.user, assessment)
    else:
        arranging.confirm_steps(member.user, assessment, is_otherwise="otherwise" in request.POST)
    return redirect("release", member.course_id, assessment_id)


@for_instructors
@require_POST
def send(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    if "state" in request.POST and arranging.choose_state(assessment, request.POST["state"]):
        outbox.request_preview(member.user, assessment)
        messages.warning(request, _("Nothing was sent yet. Check the preview with the new state."))
        return redirect("release", member.course_id, assessment_id)
    shown = assessment.releases.filter(pk__in=posted_ids(request.POST.getlist("release"))).first()
    overwrite = posted_ids(request.POST.getlist("overwrite"))
    with transaction.atomic():
        release = shown or Release(assessment_id=assessment_id)
        count = outbox.release_marks(member.user, release, overwrite)
        arranging.require_arranged(assessment)
        log.record(
            Event.RELEASED, member.user, member.course, assessment=assessment_id, students=count
        )
    return redirect("release", member.course_id, assessment_id)


@for_instructors
@require_GET
def as_student(
    request: HttpRequest, member: Membership, assessment_id: int, delivery_id: int
) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    delivery = get_object_or_404(Delivery, pk=delivery_id, release__assessment=assessment)
    log.names_listed(member, assessment=assessment_id)
    context = {"course": member.course, "assessment": assessment, "report": report_of(delivery)}
    context["back"] = reverse("release", args=[member.course_id, assessment_id])
    return render(request, "grading/release/as_student.html", context)


def _overview(latest: Release) -> dict[str, Any]:
    order = DeliveryState.values.index
    deliveries = sorted(latest.deliveries.all(), key=lambda one: (order(one.state), one.label))
    counts = Counter(one.state for one in deliveries)
    last = {pk: its[max(its)] for pk, its in record_of(latest.assessment).hand_ins().items()}
    return {
        "arrangement": Arrangement.objects.filter(assessment=latest.assessment).first(),
        "rows": [_Row(one, last.get(one.student_id)) for one in deliveries],
        "counts": dict(counts),
        "summary": [(state, counts[state]) for state in DeliveryState if counts[state]],
        "hidden": sum(bool(one.hidden) for one in deliveries if one.state in outbox.RELEASED),
        "outdated": outbox.changed_since(latest),
    }
