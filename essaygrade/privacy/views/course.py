"""Deleting a course, and keeping it from the retention period."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership
from essaygrade.privacy.deleting import delete_course, is_title_of
from essaygrade.privacy.preview import CoursePreview
from essaygrade.privacy.retention import deletion_date, keep_course, retention_months


@for_instructors
def delete(request: HttpRequest, member: Membership) -> HttpResponse:
    course = member.course
    if request.method == "POST" and is_title_of(course, request.POST.get("typed", "")):
        delete_course(member.user, course)
        messages.success(request, _("The course has been deleted."))
        return redirect("courses")
    months = retention_months()
    context = {
        "course": course,
        "preview": CoursePreview.of(course),
        "is_mistyped": request.method == "POST",
        "months": months,
        "date": months and deletion_date(course, months),
    }
    return render(request, "privacy/delete_course.html", context)


@for_instructors
@require_POST
def keep(request: HttpRequest, member: Membership) -> HttpResponse:
    keep_course(member.user, member.course)
    messages.success(request, _("The course is kept. Its retention period starts again today."))
    return redirect("course", member.course_id)
