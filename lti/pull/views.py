"""Choosing an activity to pull, and pulling it again."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from essaygrade.core.errors import Refused
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors, is_htmx
from essaygrade.courses.models import Membership
from essaygrade.grading.api import find_assessment
from essaygrade.grading.release.results import results_of
from lti.lms import vendors
from lti.lookup import find_link, posted_ids
from lti.models import Grant, Source
from lti.protocol.addresses import Addresses
from lti.protocol.errors import NotAuthorised
from lti.pull import next_class, sources

_ON_NEWCOMERS = {"apart": next_class.start_next_class, "admit": next_class.admit_newcomers}


@for_instructors
@require_GET
def activities(request: HttpRequest, member: Membership) -> HttpResponse:
    link = find_link(member)
    if is_htmx(request):
        # The page is waiting for the permission to be given in another tab.
        is_given = Grant.objects.filter(user=member.user).exists()
        return HttpResponseClientRefresh() if is_given else HttpResponse(status=204)
    context: dict[str, Any] = {"course": member.course, "platform": link.platform}
    try:
        listed = vendors.connector(link, member.user, retries=False).activities()
    except NotAuthorised:
        dialect, tool = vendors.dialect_of(link.platform), Addresses(request)
        context["permission_url"] = dialect.permission_url(link.platform, member.user, tool)
    except Refused as refusal:
        context["refusal"] = str(refusal)
    else:
        current = Source.objects.filter(course=member.course, is_ended=False)
        pulled = {(one.kind, one.activity_id): one for one in current}
        wanted = request.GET.get("activity")
        listed.sort(key=lambda one: (one.id != wanted, one.title.casefold()))
        context["activities"] = [(one, pulled.get((one.kind, one.id))) for one in listed]
        context["uploaded"] = member.course.assessments.filter(source=None)
    return render(request, "lti/pull/activities.html", context)


@for_instructors
@require_POST
def pull(request: HttpRequest, member: Membership) -> HttpResponse:
    chosen = posted_ids(request.POST.getlist("into"))
    into = find_assessment(member, chosen[0]) if chosen else None
    connector = vendors.connector(find_link(member), member.user, retries=False)
    kind, activity_id = request.POST.get("kind", ""), request.POST.get("activity", "")
    activity = sources.find_activity(connector, kind, activity_id)
    sources.start_pulling(member.user, member.course, activity, into)
    return redirect("course", member.course_id)


@for_instructors
def pull_again(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    """Ask for another pull.

    A GET lists the graded work that the last pull found changed, and asks what to replace.
    """
    source = get_object_or_404(Source, assessment=find_assessment(member, assessment_id))
    if request.method == "POST":
        if decide := _ON_NEWCOMERS.get(request.POST.get("newcomers", "")):
            decide(member.user, source)
            return redirect("course", member.course_id)
        if "reviewed" in request.POST:
            sources.keep_graded(source)
        if "keep" not in request.POST:
            sources.request_pull(member.user, source, posted_ids(request.POST.getlist("replace")))
        return redirect("course", member.course_id)
    log.names_listed(member, assessment=assessment_id)
    context = {
        "course": member.course,
        "assessment": source.assessment,
        "results": [
            one for one in results_of(source.assessment) if one.student.pk in source.withheld
        ],
    }
    return render(request, "lti/pull/resubmissions.html", context)
