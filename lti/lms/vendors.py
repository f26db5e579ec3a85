"""Choosing the code that speaks to a platform, by its vendor."""

from django.utils.translation import gettext as _

from essaygrade.core import outbound
from essaygrade.courses.models import Role, User
from lti.lms.canvas.client import is_rate_limited
from lti.lms.canvas.dialect import CanvasDialect
from lti.lms.connector import Connector
from lti.lms.dialect import Dialect
from lti.lms.moodle.dialect import MoodleDialect
from lti.models import CourseLink, Platform, Vendor
from lti.protocol.errors import NotConnected

_DIALECTS: dict[str, Dialect] = {Vendor.MOODLE: MoodleDialect(), Vendor.CANVAS: CanvasDialect()}


def register() -> None:
    outbound.throttling_signs.append(is_rate_limited)


def dialect_named(vendor: str) -> Dialect:
    return _DIALECTS.get(vendor) or Dialect()


def dialect_of(platform: Platform) -> Dialect:
    return dialect_named(platform.vendor)


def connector(link: CourseLink, user: User, *, retries: bool = True) -> Connector:
    # A job runs later than the request that was checked.
    if not link.course.memberships.filter(user=user, role=Role.INSTRUCTOR).exists():
        raise NotConnected(
            _("%(user)s is no longer an instructor of this course.") % {"user": user}
        )
    if link.platform.vendor and not link.platform.has_api:
        raise NotConnected(
            _(
                "essaygrade has no access to %(lms)s's API. Its administrator can set that up; "
                "meanwhile, download the submissions and upload them here."
            )
            % {"lms": link.platform.lms_name}
        )
    return dialect_of(link.platform).connector(link, user, retries=retries)
