"""Where the Grade button leads."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET

from essaygrade.analysis.api import current_analysis
from essaygrade.answers.models import Assessment
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.marks import marked_ids, original_only_ids
from essaygrade.grading.decisions.scope import Scopes
from essaygrade.grading.path.steps import next_step, steps_of
from essaygrade.grading.path.summary import Tally, tally_of
from essaygrade.grading.team.graders import graders_by_question
from essaygrade.grading.team.progress import Progress, progress_of
from essaygrade.grading.team.shares import share_of
from essaygrade.grading.web.checks import Check, check_of
from essaygrade.grading.web.lookup import find_question, page_context


@for_graders
@require_GET
def grade(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    context = page_context(member, question)
    step = next_step(steps_of(request, member, context["progress"], {}))
    if (step is None or step.key != "set-up") and _awaits_analysis(
        context["progress"], step is None
    ):
        return render(request, "grading/pages/waiting.html", context | {"is_waiting": True})
    if step:
        return redirect(step.address)
    return redirect("summary", member.course_id, question.assessment_id)


@for_graders
@require_GET
def grade_assessment(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    if following := _next_question(request, member, _tallies(member, assessment)):
        return redirect("grade", member.course_id, following.question.pk)
    return redirect("summary", member.course_id, assessment_id)


@for_graders
@require_GET
def summary(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = get_object_or_404(member.course.assessments, pk=assessment_id)
    scope, tallies = Scopes.of(member).within(assessment.pk), _tallies(member, assessment)
    check = Check() if scope.is_limited else check_of(assessment)
    ungraded = sum(one.progress.unmarked for one in tallies)
    # When only the check is left, both ways to do it are offered.
    following = _next_question(request, member, tallies) if ungraded or not check.is_due else None
    context = {
        "member": member,
        "course": member.course,
        "assessment": assessment,
        "scope": scope,
        "tallies": tallies,
        "following": following,
        "answers": sum(one.progress.answers for one in tallies),
        "marked": sum(one.progress.marked for one in tallies),
        "ungraded": ungraded,
        "read": sum(one.read for one in tallies),
        "is_teamwork": any(one.by_others for one in tallies),
        "first_unseen": next((one.progress.question for one in tallies if one.unseen), None),
        "check": check,
        "audit": check.report,
    }
    return render(request, "grading/path/summary.html", context)


def _tallies(member: Membership, assessment: Assessment) -> list[Tally]:
    questions = map(Scopes.of(member).applied_to, assessment.questions.all())
    return [tally_of(member.user, progress) for progress in progress_of(questions)]


def _next_question(
    request: HttpRequest, member: Membership, tallies: list[Tally]
) -> Progress | None:
    """The first with a step left. The grader's own come first, and a colleague's not at all."""
    graders = graders_by_question(member.course)
    waiting = [one.progress for one in tallies if one.progress.unmarked or one.unseen]
    own = [one for one in waiting if member in graders[one.question.pk]]
    # In a split question, a student whom no share covers goes to an instructor.
    open_to_all = [
        one
        for one in waiting
        if not graders[one.question.pk] or (one not in own and share_of(member.user, one.question))
    ]
    for progress in own + open_to_all:
        if next_step(steps_of(request, member, progress, {})) or _awaits_analysis(progress, True):
            return progress
    return None


def _awaits_analysis(progress: Progress, has_nothing_else: bool) -> bool:
    """Whether the answers that are left cannot be served yet, or only by outdated predictions."""
    question = progress.question
    if not progress.unmarked or (
        progress.unmarked == progress.unreadable_unmarked
        and progress.unmarked == len(original_only_ids(question) - marked_ids(question))
    ):
        return False
    analysis, job = current_analysis(question), progress.job
    if analysis is None:
        return True
    if job and job.has_failed:
        return has_nothing_else
    return bool(job and job.is_active) and (has_nothing_else or analysis.is_outdated(question))
