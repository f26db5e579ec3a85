"""Which page a launch opens."""

from typing import Any

from django.urls import reverse

from essaygrade.courses.models import Role
from lti.launch.provisioning import Arrival
from lti.lms import vendors
from lti.lookup import posted_ids
from lti.models import Source
from lti.protocol.oidc import claim

LINKED = "essaygrade_assessment"
"""The custom parameter in which a link names its assessment."""


def landings(arrivals: list[Arrival], claims: dict[str, Any]) -> list[tuple[Arrival, str]]:
    """Each course's address, or only that of the assessment that the link names."""
    # A teacher can edit it, and it is copied with the course, so it is looked for only here.
    wanted = posted_ids([str(claim(claims, "custom").get(LINKED))])
    for arrival in arrivals:
        if wanted and arrival.course.assessments.filter(pk__in=wanted).exists():
            return [(arrival, _home(arrival, wanted[0]))]
    return [(arrival, _landing(arrival, claims)) for arrival in arrivals]


def _landing(arrival: Arrival, claims: dict[str, Any]) -> str:
    """From an assignment's or quiz's own menu, an instructor means to grade that one."""
    course, platform = arrival.course, arrival.course.lms.platform
    activity_id = vendors.dialect_of(platform).launched_activity(claims)
    if activity_id is None or arrival.role != Role.INSTRUCTOR or not platform.has_api:
        return _home(arrival)
    sources = Source.objects.filter(course=course, activity_id=activity_id, is_ended=False)
    if source := sources.first():
        return _home(arrival, source.assessment_id)
    return f"{reverse('activities', args=[course.pk])}?activity={activity_id}"


def _home(arrival: Arrival, assessment_id: int | None = None) -> str:
    anchor = f"assessment-{assessment_id}" if assessment_id else None
    return reverse("course", args=[arrival.course.pk], fragment=anchor)
