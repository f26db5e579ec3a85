"""A question's front page, its analysis and its settings."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.analysis.api import analysis_jobs, current_analysis, request_analysis
from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.core.forms import posted
from essaygrade.courses.access import for_graders, for_instructors, is_htmx
from essaygrade.courses.models import Membership, Role
from essaygrade.grading.decisions.actions import lock
from essaygrade.grading.decisions.marks import original_only_ids
from essaygrade.grading.decisions.questions import (
    change_question,
    confirm_maximums,
    has_points_to_scale,
)
from essaygrade.grading.essays.views.board import render_clusters
from essaygrade.grading.pages.settings_form import MaximumsForm, SettingsForm
from essaygrade.grading.path.setting_up import finish_setting_up, is_set_up
from essaygrade.grading.short_answers.views.groups import render_groups
from essaygrade.grading.web.lookup import find_assessment, find_question, guarded, page_context


@for_graders
@require_GET
def question(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    # The job is read first, so that one ending in between is still polled for.
    context = page_context(member, question)
    analysis = current_analysis(question)
    if analysis is None and len(original_only_ids(question)) == context["progress"].answers:
        return redirect("originals", member.course_id, question_id)
    if analysis is None:
        return render(request, "grading/pages/waiting.html", context | {"is_waiting": True})
    render_kind = render_clusters if question.is_essay else render_groups
    return render_kind(request, question, analysis, context)


@for_graders
@require_GET
def status(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    context = page_context(member, find_question(member, question_id))
    is_waiting, job = "waiting" in request.GET, context["progress"].job
    # Only a page with nothing on it reloads itself: on another, the grader may be typing.
    if is_waiting and job and not (job.is_active or job.has_failed):
        return HttpResponseClientRefresh()
    context |= {"is_waiting": is_waiting, "is_polled": True}
    return render(request, "grading/web/_job.html", context)


@for_graders
@require_POST
def analyse(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Analyse a question again.

    It can change everyone's clusters, so an assistant may only retry one that has failed.
    """
    question, is_instructor = find_question(member, question_id), member.role == Role.INSTRUCTOR
    job = analysis_jobs([question.pk]).get(question.pk)
    if is_instructor or (job and job.has_failed):
        request_analysis(question, afresh=is_instructor)
    elif not (job and job.is_active):
        raise PermissionDenied(_("Only an instructor can have a question analysed again."))
    return redirect("question", member.course_id, question_id)


@for_instructors
def settings(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    if request.method == "POST":
        return _save_settings(request, member, question)
    context = page_context(member, question)
    # Read again, so that the form shows no less than the page claims to have seen.
    question.refresh_from_db()
    context |= {"form": SettingsForm(question), "analysis": current_analysis(question)}
    context["is_setting_up"] = not is_set_up(question)
    return render(request, "grading/pages/settings.html", context)


@for_instructors
@require_POST
def maximums(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    confirm_maximums(assessment, posted(request, MaximumsForm)["maximum"])
    return HttpResponseClientRefresh()


def _save_settings(request: HttpRequest, member: Membership, question: Question) -> HttpResponse:
    form, is_setting_up = SettingsForm(question, request.POST), "setting_up" in request.POST
    try:
        for field in form:
            if field.errors:
                raise Refused(f"{field.label}: {field.errors[0]}")
        with transaction.atomic(), guarded(request, question):
            lock(question)
            record, options = form.edits(question)
            scales, is_new = form.cleaned_data["scales"], record.max_points != question.max_points
            if is_new and scales is None and has_points_to_scale(question):
                raise Refused(
                    _("Choose whether to scale the points that have been given, or to keep them.")
                    if "scales" in request.POST
                    else _("Points have been given since this page was loaded. Reload it.")
                )
            change_question(member.user, question, record, scales=bool(scales), **options)
            if is_setting_up:
                finish_setting_up(member.user, question)
    except Refused as refusal:
        if is_htmx(request):
            raise
        if not form.errors:
            form.add_error(None, str(refusal))
        question.refresh_from_db()
        context = page_context(member, question) | {"form": form, "is_setting_up": is_setting_up}
        return render(request, "grading/pages/settings.html", context)
    if not is_setting_up:
        messages.success(request, _("Saved the question's settings."))
    front = reverse("grade" if is_setting_up else "question", args=[member.course_id, question.pk])
    return HttpResponseClientRedirect(front) if is_htmx(request) else redirect(front)
