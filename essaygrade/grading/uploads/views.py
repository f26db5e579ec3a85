"""The upload page: preview files, map columns, confirm the questions, import."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.answers.readers import ColumnRole, StudentsBy, limits
from essaygrade.core.errors import Refused
from essaygrade.core.wording import grouped
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership
from essaygrade.courses.repeats import once
from essaygrade.grading.uploads.importing import ImportResult
from essaygrade.grading.uploads.posted_files import posted_files
from essaygrade.grading.uploads.preview import Upload


@for_instructors
def upload(request: HttpRequest, member: Membership) -> HttpResponse:
    context: dict[str, Any] = {
        "course": member.course,
        "roles": ColumnRole.choices,
        "students_by": StudentsBy.choices,
    }
    if request.method != "POST":
        context |= {
            "max_bytes": limits.MAX_UPLOAD_BYTES,
            "upload_limit": limits.megabytes(limits.MAX_UPLOAD_BYTES),
            "table_limit": limits.megabytes(limits.MAX_FILE_BYTES),
        }
        return render(request, "grading/uploads/upload.html", context)
    try:
        draft = Upload(member, posted_files(request), request.POST)
        context["upload"] = draft
        if request.POST.get("action") == "import":
            return HttpResponseClientRedirect(once(request, lambda: _store(request, draft)))
    except Refused as refusal:
        context["refusal"] = str(refusal)
    # It names the stored students whom the file contradicts or changes.
    log.names_listed(member)
    return render(request, "grading/uploads/_preview.html", context)


def _store(request: HttpRequest, draft: Upload) -> str:
    assessment, result = draft.store()
    messages.success(request, f"{assessment.title}: {_summary(result)}.")
    return reverse("course", args=[assessment.course_id])


def _summary(result: ImportResult) -> str:
    clauses = [
        (result.new, ngettext("added %(count)s answer", "added %(count)s answers", result.new)),
        (
            result.replaced,
            ngettext(
                "replaced %(count)s answer with a newer version",
                "replaced %(count)s answers with a newer version",
                result.replaced,
            ),
        ),
        (
            result.kept,
            ngettext(
                "kept %(count)s graded answer unchanged",
                "kept %(count)s graded answers unchanged",
                result.kept,
            ),
        ),
        (
            result.withdrawn,
            ngettext(
                "took %(count)s answer out of the totals",
                "took %(count)s answers out of the totals",
                result.withdrawn,
            ),
        ),
        (
            result.returned,
            ngettext(
                "put %(count)s answer back in the totals",
                "put %(count)s answers back in the totals",
                result.returned,
            ),
        ),
        (
            result.unreadable,
            ngettext(
                "found %(count)s answer to read in the original",
                "found %(count)s answers to read in the original",
                result.unreadable,
            ),
        ),
        (
            result.marks,
            ngettext("imported %(count)s mark", "imported %(count)s marks", result.marks),
        ),
        (
            result.marks_left_out,
            ngettext(
                "left out %(count)s mark for answers marked before",
                "left out %(count)s marks for answers marked before",
                result.marks_left_out,
            ),
        ),
        (
            result.erased,
            ngettext(
                "left out %(count)s erased student",
                "left out %(count)s erased students",
                result.erased,
            ),
        ),
    ]
    said = [clause % {"count": grouped(count)} for count, clause in clauses if count]
    return ", ".join(said) or _("nothing was new, so nothing changed")
