"""The upload page: preview files, map columns, confirm the questions, import."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.answers.readers import ColumnRole, Repeats, StudentsBy, limits
from essaygrade.courses.access import for_instructors
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.filters import counted
from essaygrade.grading.importing import ImportResult
from essaygrade.grading.posted_files import posted_files
from essaygrade.grading.upload import Upload


@for_instructors
def upload(request: HttpRequest, member: Membership) -> HttpResponse:
    context: dict[str, Any] = {
        "course": member.course,
        "roles": ColumnRole.choices,
        "repeats": Repeats.choices,
        "students_by": StudentsBy.choices,
    }
    if request.method != "POST":
        context |= {
            "max_bytes": limits.MAX_UPLOAD_BYTES,
            "upload_limit": limits.megabytes(limits.MAX_UPLOAD_BYTES),
            "table_limit": limits.megabytes(limits.MAX_FILE_BYTES),
        }
        return render(request, "grading/upload.html", context)
    try:
        draft = Upload(member, posted_files(request), request.POST)
        context["upload"] = draft
        if request.POST.get("action") == "import":
            assessment, result = draft.store()
            messages.success(request, f"{assessment.title}: {_summary(result)}.")
            return HttpResponseClientRedirect(reverse("course", args=[member.course_id]))
    except Refused as refusal:
        context["refusal"] = str(refusal)
    return render(request, "grading/_upload_preview.html", context)


def _summary(result: ImportResult) -> str:
    parts = [
        result.new and f"added {counted(result.new, 'answer')}",
        result.replaced and f"replaced {counted(result.replaced, 'answer')} with a newer version",
        result.kept and f"kept {counted(result.kept, 'graded answer')} unchanged",
        result.unreadable
        and f"found {counted(result.unreadable, 'answer')} to read in the original",
        result.marks and f"imported {counted(result.marks, 'mark')}",
        result.marks_left_out
        and f"left out {counted(result.marks_left_out, 'mark')} for answers marked before",
    ]
    return ", ".join(part for part in parts if part) or "nothing was new, so nothing changed"
