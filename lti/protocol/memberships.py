"""Reading a course's members by Names and Role Provisioning."""

from django.utils.translation import gettext as _

from lti.models import CourseLink
from lti.protocol.errors import NotConnected
from lti.protocol.replies import RosterMember, RosterPage, parse
from lti.protocol.services import ROSTER_SCOPES, Service, extended

_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


def read_members(link: CourseLink, query: dict[str, str], *, retries: bool) -> list[RosterMember]:
    if not link.roster_url:
        raise NotConnected(
            _(
                "The LMS does not share this course's roster. Its administrator must turn on "
                "Names and Role Provisioning for essaygrade; then open essaygrade from the course "
                "again."
            )
        )
    service = Service(link.platform, link.roster_url, ROSTER_SCOPES, retries=retries)
    pages = service.pages(extended(link.roster_url, **query), _MEDIA_TYPE)
    return [member for page in pages for member in parse(RosterPage, page).members]
