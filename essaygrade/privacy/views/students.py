"""An instructor's pages for finding a student, and exporting or erasing their data."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotation.withdrawal.students import awaiting_erasure
from essaygrade.core.errors import Refused
from essaygrade.courses import log, tombstones
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Course, Event, Membership
from essaygrade.privacy import exporting
from essaygrade.privacy.erasing import erase_student
from essaygrade.privacy.preview import StudentPreview, fingerprint
from essaygrade.privacy.records import lookalikes, records_in, student_data_in
from lti.models import Source

_PER_PAGE = 50


@for_instructors
def search(request: HttpRequest, member: Membership) -> HttpResponse:
    """Find a student's records.

    A search is posted, which keeps the name out of a proxy's log and the browser's history.
    """
    query = request.POST.get("query", "").strip()[:200]
    records = [one for one in records_in(member.course) if one.matches(query)]
    page = Paginator(records, _PER_PAGE).get_page(request.GET.get("page"))
    if records:
        log.names_listed(member)
    context = {
        "course": member.course,
        "query": query,
        "page": page,
        "erased": member.course.erased_people.filter(is_readmitted=False).count(),
        "erasing": awaiting_erasure(Course.objects.filter(pk=member.course_id)),
    }
    return render(request, "privacy/students.html", context)


@for_instructors
@require_GET
def review(request: HttpRequest, member: Membership) -> HttpResponse:
    tokens = list(dict.fromkeys(request.GET.getlist("record")))
    try:
        held = student_data_in(member.course, tokens)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("course-privacy", member.course_id)
    log.names_listed(member)
    anonymous = Source.objects.filter(
        is_anonymous=True, assessment__questions__answers__student__in=held.own + held.groups
    )
    context = {
        "course": member.course,
        "tokens": tokens,
        "preview": StudentPreview.of(held),
        "fingerprint": fingerprint([held]),
        "has_anonymous": anonymous.exists(),
        "is_on_roster": bool(held.people or held.members),
    }
    return render(request, "privacy/student.html", context)


@for_instructors
@require_POST
def export(request: HttpRequest, member: Membership) -> HttpResponse:
    held = student_data_in(member.course, request.POST.getlist("record"))
    content = exporting.export_student([held], with_anonymous=False)
    file = log.File(exporting.NAME, content, "application/zip")
    answers = held.answers.count()
    return log.download(file, Event.STUDENT_EXPORTED, member.user, member.course, answers=answers)


@for_instructors
@require_POST
def erase(request: HttpRequest, member: Membership) -> HttpResponse:
    if "understood" not in request.POST:
        raise Refused(_("Tick the box to confirm. Nothing was erased."))
    this_course = Course.objects.filter(pk=member.course_id)
    tokens, confirmed = request.POST.getlist("record"), request.POST.get("fingerprint", "")
    has_lookalikes = bool(lookalikes(student_data_in(member.course, tokens)))
    erase_student(member.user, tokens, this_course, confirmed)
    if awaiting_erasure(this_course):
        messages.warning(
            request, _("Erased here, but not yet in Label Studio. This page says so until it is.")
        )
    elif not has_lookalikes:
        messages.success(request, _("The student's data has been erased from this course."))
    if has_lookalikes:
        left = _("The chosen records were erased. Others with the same name, email or number stay.")
        messages.warning(request, left)
    return redirect("course-privacy", member.course_id)


@for_instructors
@require_POST
def readmit(request: HttpRequest, member: Membership) -> HttpResponse:
    """Readmit all the course's erased students, since nothing says which is who."""
    tombstones.readmit(member.user, member.course, tombstones.tombstones_of(member.course))
    messages.success(request, _("The next pull or upload takes every student that it has."))
    return redirect("course-privacy", member.course_id)
