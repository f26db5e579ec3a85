"""The instructor's page for a course with no LMS: releasing, the links, and the PDFs."""

import io
from collections import Counter
from collections.abc import Iterator
from zipfile import ZipFile

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST

from essaygrade.answers.models import Assessment
from essaygrade.answers.spreadsheets import Cell, as_csv
from essaygrade.core.encryption import Undecryptable
from essaygrade.core.errors import Refused
from essaygrade.core.wording import first_few, grouped
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Event, Membership
from essaygrade.courses.repeats import once
from essaygrade.grading.api import find_assessment, guessed_maximums
from essaygrade.grading.models import Delivery, DeliveryState
from essaygrade.grading.release.released import last_delivery, report_of
from essaygrade.private_links import links, releasing
from essaygrade.private_links.pdf import as_pdf, lacks_characters


@for_instructors
def share_marks(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = _find(member, assessment_id)
    if request.method == "POST":
        return redirect(once(request, lambda: _release(request, member, assessment)))
    preview, states = releasing.Preview(assessment), DeliveryState.values
    by_student = {link.student_id: link for link in links.links_of(assessment)}
    rows = sorted(preview.rows, key=lambda row: (states.index(row.state), row.label.casefold()))
    counts = Counter(row.state for row in rows)
    lacking = [row.label for row in preview.earlier.values() if lacks_characters(report_of(row))]
    log.names_listed(member, assessment=assessment_id)
    context = {
        "member": member,
        "course": member.course,
        "assessment": assessment,
        "guessed": guessed_maximums(assessment),
        "preview": preview,
        "rows": [
            (row, preview.earlier.get(row.student_id), by_student.get(row.student_id))
            for row in rows
        ],
        "summary": [(state, counts[state]) for state in DeliveryState if counts[state]],
        "lacking": first_few(lacking),
        "local_address": "" if settings.PRODUCTION else _site(request),
    }
    return render(request, "private_links/share.html", context)


@for_instructors
@require_GET
def as_student(
    request: HttpRequest, member: Membership, assessment_id: int, student_id: int
) -> HttpResponse:
    assessment = _find(member, assessment_id)
    rows = [row for row in releasing.Preview(assessment).rows if row.student_id == student_id]
    if not rows:
        raise Http404
    if rows[0].state == DeliveryState.HELD:
        return _back(request, assessment, rows[0].reason)
    log.names_listed(member, assessment=assessment_id)
    context = {"course": member.course, "assessment": assessment, "report": report_of(rows[0])}
    return render(request, "grading/release/as_student.html", context | {"back": _page(assessment)})


@for_instructors
@require_POST
def change_links(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = _find(member, assessment_id)
    every = links.links_of(assessment)
    named = {str(pk): every.filter(pk=pk) for pk in every.values_list("pk", flat=True)}
    revoked, replaced = request.POST.get("revoke", ""), request.POST.get("replace", "")

    def record(event: Event, count: int) -> None:
        log.record(event, member.user, member.course, assessment=assessment_id, students=count)

    def change() -> str:
        if revoked in named:
            record(Event.LINK_REVOKED, links.revoke(named[revoked]))
            messages.success(request, _("The link is revoked, and opens nothing now."))
        elif replaced in named or replaced == "all":
            record(Event.LINKS_REPLACED, links.replace(named.get(replaced, every.exclude(key=""))))
            told = _("Replaced. An old link opens nothing now. Download the list for the new one.")
            messages.success(request, told)
        return _page(assessment)

    return redirect(once(request, change))


@for_instructors
@require_GET
def links_file(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = _find(member, assessment_id)
    try:
        content = as_csv(_links_table(assessment, _site(request) + reverse("private-link")))
    except Undecryptable:
        told = _(
            "The links still work, but cannot be listed, because the site's secret key has "
            "changed. Replace all the links to get a new list."
        )
        return _back(request, assessment, told)
    file = log.File(f"{_stem(assessment)}-links.csv", content, "text/csv; charset=utf-8")
    return _download(file, member, assessment)


@for_instructors
@require_GET
def pdfs(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = _find(member, assessment_id)
    if not (released := releasing.last_released(assessment)):
        return _back(request, assessment, _("Release the marks first."))
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for row in released.values():
            archive.writestr(_pdf_name(row), as_pdf(report_of(row)))
    file = log.File(f"{_stem(assessment)}-feedback.zip", content.getvalue(), "application/zip")
    return _download(file, member, assessment)


@for_instructors
@require_GET
def pdf(
    request: HttpRequest, member: Membership, assessment_id: int, student_id: int
) -> HttpResponse:
    assessment = _find(member, assessment_id)
    row = last_delivery(student_id, None)
    if row is None or row.release.assessment != assessment:
        return _back(request, assessment, _("Release the marks first."))
    file = log.File(_pdf_name(row), as_pdf(report_of(row)), "application/pdf")
    return _download(file, member, assessment)


def _find(member: Membership, assessment_id: int) -> Assessment:
    assessment = find_assessment(member, assessment_id)
    if member.course.is_managed_elsewhere:
        # A link would show a grade that the LMS may be hiding.
        raise Refused(_("This course's students get their marks through its LMS."))
    return assessment


def _release(request: HttpRequest, member: Membership, assessment: Assessment) -> str:
    count = releasing.release(member.user, assessment, request.POST.get("preview", ""))
    told = ngettext(
        "Released the marks of %(count)s student.",
        "Released the marks of %(count)s students.",
        count,
    )
    messages.success(request, told % {"count": grouped(count)})
    return _page(assessment)


def _links_table(assessment: Assessment, address: str) -> Iterator[list[Cell]]:
    # A mail merge refers to these titles, so they are never translated.
    yield ["Student", "Name", "Email", "Link"]
    for link in links.links_of(assessment).exclude(key="").select_related("student"):
        student = link.student
        yield [student.key, student.name, student.email, f"{address}#{links.key_of(link)}"]


def _pdf_name(row: Delivery) -> str:
    """Two students can have one name, and even one ID once its punctuation is gone."""
    student = row.student
    words = slugify(" ".join(dict.fromkeys([student.name, student.key])), allow_unicode=True)
    return f"{words[:60] or 'student'}-{student.pk}.pdf"


def _stem(assessment: Assessment) -> str:
    return slugify(assessment.title, allow_unicode=True) or "assessment"


def _site(request: HttpRequest) -> str:
    return settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")


def _page(assessment: Assessment) -> str:
    return reverse("share-marks", args=[assessment.course_id, assessment.pk])


def _back(request: HttpRequest, assessment: Assessment, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect(_page(assessment))


def _download(file: log.File, member: Membership, assessment: Assessment) -> HttpResponse:
    return log.download(
        file, Event.MARKS_EXPORTED, member.user, member.course, assessment=assessment.pk
    )
