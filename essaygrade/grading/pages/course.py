"""A course's front page and what is done from it: renaming, exporting marks, analysing again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.analysis.api import request_analysis
from essaygrade.answers.api import rename_assessment
from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.spreadsheets import as_csv, as_xlsx
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses import log
from essaygrade.courses.access import for_graders, for_instructors, for_members, is_htmx
from essaygrade.courses.models import Event, Membership
from essaygrade.grading.decisions.scope import Scope, Scopes
from essaygrade.grading.pages.forms import TitleForm
from essaygrade.grading.release import export
from essaygrade.grading.release.changes import awaiting_rerelease
from essaygrade.grading.release.holds import unchecked_students
from essaygrade.grading.release.outbox import delivered, delivered_to
from essaygrade.grading.release.released import reports_for
from essaygrade.grading.team.graders import graders_by_question
from essaygrade.grading.team.limits import waiting_assistants
from essaygrade.grading.team.progress import Progress, progress_of
from essaygrade.grading.web.lookup import find_assessment
from essaygrade.jobs.api import is_adding_answers

_FORMATS = {
    "csv": (as_csv, "text/csv; charset=utf-8"),
    "xlsx": (as_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


@dataclass(frozen=True)
class _Section:
    assessment: Assessment
    questions: list[Progress]
    scope: Scope
    has_released: bool
    released: int = 0
    changed: int = 0
    """Students whose marks have changed since they were released."""
    rows: Sequence[tuple[Progress, list[Membership]]] = ()
    """The questions to list, each with its graders."""

    @property
    def answers(self) -> int:
        return sum(progress.answers for progress in self.questions)

    @property
    def unmarked(self) -> int:
        return sum(progress.unmarked for progress in self.questions)

    @cached_property
    def is_unchecked(self) -> bool:
        """Whether a release would hold marks that nobody has seen."""
        return not self.scope.is_limited and bool(unchecked_students(self.assessment))

    @property
    def is_unfinished(self) -> bool:
        return bool(self.unmarked) or self.is_unchecked

    @property
    def is_assigned(self) -> bool:
        return any(graders for _progress, graders in self.rows)

    @property
    def analysing(self) -> int:
        return sum(bool(one.job and one.job.is_active) for one in self.questions)

    @property
    def failed(self) -> list[Progress]:
        return [one for one in self.questions if one.job and one.job.has_failed]


@for_members
@require_GET
def course(request: HttpRequest, member: Membership) -> HttpResponse:
    context: dict[str, Any] = {"member": member, "course": member.course}
    if not member.can_grade:
        return render(
            request, "grading/release/student.html", context | {"reports": reports_for(member)}
        )
    # First, so that a job which ends in between is still polled for.
    is_adding = is_adding_answers(member.course)
    scopes = Scopes.of(member)
    every = Question.objects.filter(assessment__course=member.course)
    progress = progress_of(map(scopes.applied_to, every))
    assessments = list(member.course.assessments.all())
    graders = graders_by_question(member.course)
    mine = {pk for pk, its in graders.items() if member in its}
    only_mine = bool(mine) and request.GET.get("show") == "mine"
    given = delivered().filter(release__assessment__course=member.course).order_by()
    with_grades = set(given.values_list("release__assessment", flat=True).distinct())
    sections = []
    for assessment in assessments:
        questions = [one for one in progress if one.question.assessment_id == assessment.pk]
        listed = [one for one in questions if one.question.pk in mine]
        if not only_mine:
            listed += [one for one in questions if one.question.pk not in mine]
        elif not listed:
            continue
        scope = scopes.within(assessment.pk)
        has_released = assessment.pk in with_grades
        released = delivered_to(assessment) if has_released and not scope.is_limited else 0
        sections.append(
            _Section(
                assessment,
                questions,
                scope,
                has_released,
                released,
                awaiting_rerelease(assessment) if released else 0,
                [(one, graders[one.question.pk]) for one in listed],
            )
        )
    context |= {
        "sections": sections,
        "is_busy": is_adding or any(one.analysing for one in sections),
        "mine": len(mine),
        "only_mine": only_mine,
    }
    if member.can_manage and not is_htmx(request):
        context["waiting"] = waiting_assistants(member.course, assessments)
    template = (
        "grading/pages/_assessments.html" if is_htmx(request) else "grading/pages/course.html"
    )
    return render(request, template, context)


@for_instructors
def rename_course(request: HttpRequest, member: Membership) -> HttpResponse:
    course = member.course
    if course.is_managed_elsewhere:
        raise Refused(_("This title comes from the LMS."))

    def rename(title: str) -> None:
        course.title = title
        course.save(update_fields=["title"])

    return _rename(request, member, course.title, rename)


@for_instructors
def rename(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    if assessment.is_pulled:
        raise Refused(_("This title comes from the LMS."))
    return _rename(request, member, assessment.title, partial(rename_assessment, assessment))


def _rename(
    request: HttpRequest, member: Membership, title: str, rename: Callable[[str], None]
) -> HttpResponse:
    if request.method != "POST":
        return render(
            request, "grading/pages/rename.html", {"course": member.course, "title": title}
        )
    rename(" ".join(posted(request, TitleForm)["title"].split()))
    messages.success(request, _("Saved the title."))
    return HttpResponseClientRedirect(reverse("course", args=[member.course_id]))


@for_instructors
@require_GET
def marks_file(
    request: HttpRequest, member: Membership, assessment_id: int, extension: str
) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    write, content_type = _FORMATS[extension]
    name = f"{slugify(assessment.title, allow_unicode=True) or 'assessment'}-marks.{extension}"
    file = log.File(name, write(export.marks_table(assessment)), content_type)
    return log.download(
        file, Event.MARKS_EXPORTED, member.user, member.course, assessment=assessment_id
    )


@for_graders
@require_POST
def retry_failed(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    for progress in progress_of(assessment.questions.all()):
        if progress.job and progress.job.has_failed:
            request_analysis(progress.question)
    return redirect("course", member.course_id)
