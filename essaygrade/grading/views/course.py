"""A course's questions, and its assessments' exports."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_GET, require_POST

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment, Question
from essaygrade.courses.access import for_graders, for_instructors, for_members, is_htmx
from essaygrade.courses.models import Membership
from essaygrade.grading import export
from essaygrade.grading.outbox import delivered_to
from essaygrade.grading.progress import Progress, progress_of
from essaygrade.grading.released import reports_for
from essaygrade.jobs.api import PULL_JOB, latest_jobs
from essaygrade.jobs.models import Job

_FORMATS = {
    "csv": (export.as_csv, "text/csv; charset=utf-8"),
    "xlsx": (export.as_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


@dataclass(frozen=True)
class _Section:
    assessment: Assessment
    questions: list[Progress]
    pull: Job | None = None
    unmatched: int = 0
    released: int = 0

    @property
    def unmarked(self) -> int:
        return sum(progress.unmarked for progress in self.questions)

    @property
    def analysing(self) -> int:
        return sum(bool(one.job and one.job.is_active) for one in self.questions)

    @property
    def failed(self) -> list[Progress]:
        return [one for one in self.questions if one.job and one.job.has_failed]


@for_members
@require_GET
def course(request: HttpRequest, member: Membership) -> HttpResponse:
    context = {"member": member, "course": member.course}
    if not member.can_grade:
        return render(request, "courses/student.html", context | {"reports": reports_for(member)})
    progress = progress_of(Question.objects.filter(assessment__course=member.course))
    assessments = list(member.course.assessments.all())
    pulls = latest_jobs(PULL_JOB, [assessment.pk for assessment in assessments])
    sections = [
        _Section(
            assessment,
            [one for one in progress if one.question.assessment_id == assessment.pk],
            pulls.get(assessment.pk),
            students_of(assessment).filter(is_matched=False).count(),
            delivered_to(assessment),
        )
        for assessment in assessments
    ]
    is_busy = any(one.analysing or (one.pull and one.pull.is_active) for one in sections)
    template = "grading/_assessments.html" if is_htmx(request) else "grading/course.html"
    return render(request, template, context | {"sections": sections, "is_busy": is_busy})


@for_instructors
@require_GET
def marks_file(
    request: HttpRequest, member: Membership, assessment_id: int, extension: str
) -> HttpResponse:
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    write, content_type = _FORMATS[extension]
    name = f"{slugify(assessment.title, allow_unicode=True) or 'assessment'}-marks.{extension}"
    disposition = content_disposition_header(True, name) or ""
    return HttpResponse(
        write(export.marks_table(assessment)),
        content_type=content_type,
        headers={"Content-Disposition": disposition},
    )


@for_graders
@require_POST
def retry_failed(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    for progress in _Section(assessment, progress_of(assessment.questions.all())).failed:
        request_analysis(progress.question)
    return redirect("course", member.course_id)
