"""Asking the LMS, each time a student looks, whether it shows them a released grade."""

from contextlib import suppress

from essaygrade.core.errors import Refused
from essaygrade.core.outbound import NoAnswer
from essaygrade.courses.models import Role, User
from essaygrade.grading.models import Delivery
from lti.lms import vendors
from lti.lms.column import NoGradebook
from lti.lms.connector import Connector
from lti.models import CourseLink
from lti.release.destination import Destination


def shown_in_lms(deliveries: list[Delivery]) -> list[Delivery]:
    """Those of one course that the LMS surely shows: none, if it cannot be asked."""
    shown = [one for one in deliveries if _is_only_here(one)]
    connectors: dict[User, Connector] = {}
    # An LMS that does not answer is not waited for once for each assessment.
    with suppress(NoAnswer):
        for one in deliveries:
            if one not in shown and _is_shown(one, connectors):
                shown.append(one)
    return [one for one in deliveries if one in shown]


def _is_only_here(delivery: Delivery) -> bool:
    release = delivery.release
    return release.gradebook == NoGradebook.key and not release.assessment.is_pulled


def _is_shown(delivery: Delivery, connectors: dict[User, Connector]) -> bool:
    assessment = delivery.release.assessment
    link = CourseLink.objects.filter(course=assessment.course_id).first()
    instructor = _instructor_for(link, delivery) if link and link.platform.has_api else None
    if not (link and instructor):
        return False
    try:
        if instructor not in connectors:
            connectors[instructor] = vendors.connector(link, instructor, retries=False)
        now = Destination(assessment, instructor, retries=False, connector=connectors[instructor])
        return now.is_shown(delivery)
    except NoAnswer:
        raise
    except Refused:
        return False


def _instructor_for(link: CourseLink, delivery: Delivery) -> User | None:
    """Canvas is asked in an instructor's name: the releaser's if they are still one."""
    members = link.course.memberships.filter(role=Role.INSTRUCTOR).select_related("user")
    granted = set(link.platform.grants.values_list("user", flat=True))
    return max(
        (member.user for member in members),
        key=lambda user: (user.pk in granted, user.pk == delivery.released_by_id),
        default=None,
    )
