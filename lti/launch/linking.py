"""Choosing what a new link in the LMS's course is to open."""

import secrets
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from pylti1p3.exception import LtiException

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import Membership, Role
from lti.launch.framing import web_origin
from lti.launch.landing import LINKED
from lti.launch.provisioning import Arrival
from lti.lms import vendors
from lti.lookup import posted_ids
from lti.models import Deployment
from lti.protocol.addresses import TITLE, Addresses
from lti.protocol.deep_linking import link_request, signed_link
from lti.roster.standings import is_lapsed

_SESSION_KEY = "lti_link_request"
_WHOLE_COURSE = "course"
_POLICY = "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self' {}"


def start_linking(
    request: HttpRequest, deployment: Deployment, claims: dict[str, Any], arrivals: list[Arrival]
) -> str:
    """Remember the LMS's request, and return the address at which to answer it."""
    asked = link_request(deployment, claims)
    if not web_origin(asked["return_url"]):
        raise LtiException(_("it does not say where to send the link"))
    members = {str(one.course.pk): one.user.pk for one in arrivals if one.role == Role.INSTRUCTOR}
    if not members:
        raise LtiException(_("only an instructor can make a link to essaygrade"))
    key = secrets.token_hex(8)
    request.session[_SESSION_KEY] = {"key": key, "asked": asked, "members": members}
    return reverse("lti-link", query={"request": key})


@never_cache
def choose(request: HttpRequest) -> HttpResponse:
    pending = request.session.get(_SESSION_KEY)
    if not pending or pending["key"] != request.GET.get("request"):
        raise PermissionDenied(_("To make a link, start again from your course in the LMS."))
    courses = [
        member.course
        for course, user in pending["members"].items()
        for member in Membership.objects.filter(course=course, user=user, role=Role.INSTRUCTOR)
        if not is_lapsed(member.course_id, user)
    ]
    if not courses:
        raise PermissionDenied(_("Only an instructor can make a link to essaygrade."))
    assessments = Assessment.objects.filter(course__in=courses)
    if request.method != "POST":
        is_alone = request.headers.get("Sec-Fetch-Dest") == "document"
        context = {"assessments": assessments, "is_in_own_tab": is_alone}
        return render(request, "lti/launch/choose_link.html", context)

    title, named = TITLE, _WHOLE_COURSE
    if "assessment" in request.POST:
        chosen = get_object_or_404(assessments, pk__in=posted_ids([request.POST["assessment"]]))
        title, named = chosen.title, str(chosen.pk)
    needs_url = vendors.dialect_of(courses[0].lms.platform).links_need_url
    asked, url = pending["asked"], Addresses(request).launch if needs_url else ""
    form = {"action": asked["return_url"], "token": signed_link(asked, title, url, {LINKED: named})}
    response = render(request, "lti/launch/send_link.html", form)
    # No other page's form may leave the site.
    response["Content-Security-Policy"] = _POLICY.format(web_origin(asked["return_url"]))
    return response
