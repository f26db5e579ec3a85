"""A course's log for its instructors, and the whole site's for its administrators."""

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from essaygrade.courses import log
from essaygrade.courses.access import for_administrators, for_instructors, signed_in_user
from essaygrade.courses.models import Course, Event, LogEntry, Membership
from essaygrade.privacy.log_table import log_csv, log_rows

_PER_PAGE = 50


@for_instructors
@require_GET
def course_log(request: HttpRequest, member: Membership) -> HttpResponse:
    return _page(request, member.course)


@for_instructors
@require_GET
def course_log_file(request: HttpRequest, member: Membership) -> HttpResponse:
    return _file(request, member.course)


@for_administrators
def site_log(request: HttpRequest) -> HttpResponse:
    return _page(request, None)


@for_administrators
def site_log_file(request: HttpRequest) -> HttpResponse:
    return _file(request, None)


def _entries(request: HttpRequest, course: Course | None) -> QuerySet[LogEntry]:
    entries = LogEntry.objects.filter(course=course) if course else LogEntry.objects.all()
    event = request.GET.get("event")
    return entries.filter(event=event) if event in Event.values else entries


def _page(request: HttpRequest, course: Course | None) -> HttpResponse:
    entries = _entries(request, course).select_related("actor", "course")
    page = Paginator(entries, _PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "course": course,
        "page": page,
        "rows": log_rows(page, course),
        "events": Event.choices,
        "event": request.GET.get("event"),
    }
    return render(request, "privacy/log.html", context)


def _file(request: HttpRequest, course: Course | None) -> HttpResponse:
    file = log.File("log.csv", log_csv(_entries(request, course)), "text/csv; charset=utf-8")
    return log.download(file, Event.LOG_EXPORTED, signed_in_user(request), course)
