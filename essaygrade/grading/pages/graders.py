"""The instructor's page of graders, whom they see, their questions and their progress."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.core.forms import posted
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership, Role
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.double_marking.sample import waiting_by_grader
from essaygrade.grading.pages.forms import AllowForm, AssignmentsForm, GraderForm, SplitForm
from essaygrade.grading.team import graders as team
from essaygrade.grading.team.limits import allow_everyone, sights_by_grader
from essaygrade.grading.team.progress import progress_of
from essaygrade.grading.team.workloads import workloads_of
from essaygrade.grading.web.lookup import find_assessment


@for_instructors
@require_GET
def graders(request: HttpRequest, member: Membership) -> HttpResponse:
    course = member.course
    assessments = {str(one.pk): one for one in course.assessments.order_by("-pk")}
    assessment = assessments.get(request.GET.get("assessment", ""))
    assessment = assessment or next(iter(assessments.values()), None)
    everyone, assigned = list(team.graders_of(course)), team.graders_by_question(course)
    questions = list(assessment.questions.all()) if assessment else []
    progress = progress_of(questions)
    rows = [(one, assigned[one.question.pk]) for one in progress]
    sights = sights_by_grader(course)
    if any(sight.people for its in sights.values() for sight in its):
        log.names_listed(member)
    scopes = {one: Scopes.of(one) for one in sights}
    workloads = workloads_of(everyone, progress, assigned, scopes)
    waiting = waiting_by_grader(everyone, questions)
    shown_id = assessment.pk if assessment else None
    context = {
        "member": member,
        "course": course,
        "graders": everyone,
        "team": [(grader, sights.get(grader, [])) for grader in everyone],
        "has_limits": bool(sights),
        "limited": [one for one, its in scopes.items() if its.within(shown_id).is_limited],
        "assessments": list(assessments.values()),
        "assessment": assessment,
        "rows": [
            (one, [(w.grader, w.by_question.get(one.question.pk)) for w in workloads], its)
            for one, its in rows
        ],
        "is_assigned": any(its for _one, its in rows),
        "workloads": [(one, waiting[one.grader]) for one in workloads],
    }
    return render(request, "grading/pages/graders.html", context)


@for_instructors
@require_POST
def allow(request: HttpRequest, member: Membership) -> HttpResponse:
    form = posted(request, AllowForm)
    allow_everyone(member.course, form["limits"], form["allow"])
    messages.success(request, _("Saved whom this assistant sees."))
    return HttpResponseClientRefresh()


@for_instructors
@require_POST
def set_grader(request: HttpRequest, member: Membership) -> HttpResponse:
    form = posted(request, GraderForm)
    role = None if form["role"] == "none" else Role(form["role"])
    user = team.set_local_grader(member.user, member.course, form["username"], role)
    told = {
        Role.INSTRUCTOR: _("%(name)s is now an instructor."),
        Role.ASSISTANT: _("%(name)s is now an assistant."),
        None: _("%(name)s has been removed. The marks that they gave stay."),
    }
    messages.success(request, told[role] % {"name": user})
    if user == member.user and role != Role.INSTRUCTOR:
        return HttpResponseClientRedirect(reverse("courses"))
    return HttpResponseClientRefresh()


@for_instructors
@require_POST
def assign(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    """Save who grades which question.

    Only the boxes that were changed count, so a colleague's newer assignments stay.
    """
    assessment = find_assessment(member, assessment_id)
    form = posted(request, AssignmentsForm)
    ticked, shown = form["ticked"], form["shown"]
    team.change_assignments(assessment, ticked - shown, shown - ticked)
    messages.success(request, _("Saved the assignments."))
    return HttpResponseClientRefresh()


@for_instructors
@require_POST
def split(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    team.split_evenly(assessment, posted(request, SplitForm)["graders"])
    messages.success(request, _("Saved the assignments."))
    return HttpResponseClientRefresh()
