"""The notice that says how far the second model has read a question's essays."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from essaygrade.analysis.api import request_sentence_reading, second_stage_job
from essaygrade.analysis.models import Analysis
from essaygrade.answers.records import Kind
from essaygrade.courses.access import for_graders
from essaygrade.courses.models import Membership
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.web.lookup import find_analysed
from essaygrade.jobs.models import Job, State

CLUSTERS, ARGUMENTS = "clusters", "arguments"


@for_graders
@require_http_methods(["GET", "POST"])
def status(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, analysis = find_analysed(member, question_id, Kind.ESSAY)
    if request.method == "POST":
        request_sentence_reading(question)
    about = CLUSTERS if request.GET.get("about") == CLUSTERS else ARGUMENTS
    job = second_stage_job(question)
    if job and _is_at_work_on(about, job, analysis):
        context: dict[str, Any] = {"unread": {"job": job}, "about": about}
    else:
        context = notice(Essays(question, analysis), about)
    context |= {"course": member.course, "question": question, "has_ended": True}
    return render(request, "grading/essays/_sentence_reading.html", context)


def notice(essays: Essays, about: str = ARGUMENTS) -> dict[str, Any]:
    """The context for the second model's notice. A page waits only for what it shows."""
    unread = essays.unread
    matters = unread and (unread.has_clusters if about == CLUSTERS else unread.arguments)
    return {"unread": unread if matters else None, "about": about}


def _is_at_work_on(about: str, job: Job, analysis: Analysis) -> bool:
    """Where that shows without matching the class, since a page asks every second."""
    has_clusters = not analysis.cross_encoder
    if about == CLUSTERS:
        return job.is_active and has_clusters
    # It goes on to the clusters after the arguments, and this page does not wait for those.
    return job.state == State.QUEUED or (job.is_active and not has_clusters)
