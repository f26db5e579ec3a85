"""Finding a course's link to its LMS, for the pages that need one."""

from django.utils.translation import gettext as _

from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership
from lti.models import CourseLink


def find_link(member: Membership) -> CourseLink:
    link = CourseLink.objects.filter(course=member.course).first()
    if link is None:
        raise Refused(_("This course was not opened from an LMS."))
    return link


def posted_ids(values: list[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 19]
