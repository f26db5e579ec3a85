"""A question's front page, its analysis and its settings."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from essaygrade.analysis.api import current_analysis, request_analysis
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Membership
from essaygrade.grading.forms import QuestionForm
from essaygrade.grading.questions import change_question
from essaygrade.grading.views.arguments import render_clusters
from essaygrade.grading.views.lookup import find_question, page_context
from essaygrade.grading.views.short_answers import render_groups


@for_graders
@require_GET
def question(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    # The job is read first, so that one ending in between is still polled for.
    context = page_context(member, question)
    analysis = current_analysis(question)
    progress = context["progress"]
    if analysis is None and progress.unreadable == progress.answers:
        return redirect("originals", member.course_id, question_id)
    if analysis is None:
        return render(request, "grading/waiting.html", context | {"is_waiting": True})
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
    return render(request, "grading/_job.html", context)


@for_graders
@require_POST
def analyse(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    request_analysis(find_question(member, question_id))
    return redirect("question", member.course_id, question_id)


@for_instructors
def settings(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    form = QuestionForm.for_stored(question, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            change_question(member.user, question, form.edited_record())
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "Saved the question's settings.")
            return redirect("question", member.course_id, question_id)
    context = {"form": form, "analysis": current_analysis(question)}
    return render(request, "grading/settings.html", page_context(member, question) | context)
