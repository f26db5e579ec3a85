"""The upload page: preview a file, map its columns, confirm its questions, import."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.answers.readers import MAX_FILE_BYTES, ColumnRole, Repeats
from essaygrade.courses.access import for_instructors
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.filters import counted
from essaygrade.grading.importing import ImportResult
from essaygrade.grading.upload import Upload


@for_instructors
def upload(request: HttpRequest, member: Membership) -> HttpResponse:
    context: dict[str, Any] = {
        "course": member.course,
        "roles": ColumnRole.choices,
        "repeats": Repeats.choices,
    }
    if request.method != "POST":
        context["max_megabytes"] = MAX_FILE_BYTES >> 20
        return render(request, "grading/upload.html", context)
    try:
        file = request.FILES.get("file")
        if file is None:
            raise Refused("Choose a CSV or XLSX file.")
        draft = Upload(member, file.read(MAX_FILE_BYTES + 1), file.name or "", request.POST)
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
        result.marks and f"imported {counted(result.marks, 'mark')}",
        result.marks_left_out
        and f"left out {counted(result.marks_left_out, 'mark')} for answers marked before",
    ]
    return ", ".join(part for part in parts if part) or "nothing was new, so nothing changed"
