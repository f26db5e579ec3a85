"""Files to import into an LMS's gradebook, for sites that allow no API."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import slugify

from essaygrade.answers.readers import MAX_FILE_BYTES, Table, read_table
from essaygrade.answers.readers.decoding import mixed_encodings
from essaygrade.answers.spreadsheets import Cell, as_csv
from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Event, Membership
from essaygrade.grading.api import find_assessment, guessed_maximums, require_confirmed_maximums
from lti.lms.canvas.gradebook_file import gradebook_file
from lti.lms.moodle.worksheet import grades_worksheet, worksheet
from lti.lms.totals import FileGrades

_Writer = Callable[[FileGrades, Table | None], list[list[Cell]]]
_WRITERS: dict[str, _Writer] = {
    "worksheet": worksheet,
    "grades": grades_worksheet,
    "gradebook": gradebook_file,
}


@for_instructors
def export(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    grades = FileGrades(assessment, allows_unknown="leave_out" in request.POST)
    kind = request.POST.get("kind", "")
    if kind in _WRITERS:
        file, write = request.FILES.get("file"), _WRITERS[kind]
        if kind == "worksheet":
            write = partial(worksheet, replaces="replace" in request.POST)
        try:
            require_confirmed_maximums(assessment)
            content = as_csv(iter(write(grades, _table_in(file) if file else None)))
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            name = f"{slugify(assessment.title, allow_unicode=True) or 'assessment'}-{kind}.csv"
            written = log.File(name, content, "text/csv; charset=utf-8")
            return log.download(
                written,
                Event.LMS_FILE_EXPORTED,
                member.user,
                member.course,
                assessment=assessment_id,
            )
    # A refusal can name students too.
    if grades.left_out or kind in _WRITERS:
        log.names_listed(member, assessment=assessment_id)
    context = {"course": member.course, "assessment": assessment, "grades": grades}
    context["guessed"] = guessed_maximums(assessment)
    return render(request, "lti/release/export.html", context)


def _table_in(file: "UploadedFile[bytes]") -> Table:
    table = read_table(file.read(MAX_FILE_BYTES + 1), file.name or "")
    # Its names and headings would go back to the LMS garbled.
    if problem := mixed_encodings(table.decoding):
        raise Refused(problem)
    return table
