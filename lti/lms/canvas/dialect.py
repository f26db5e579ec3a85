from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.core.outbound import origin_of
from essaygrade.courses.models import User
from lti.lms.canvas import configuration, oauth
from lti.lms.canvas.check import check_api
from lti.lms.canvas.column import CanvasColumn
from lti.lms.canvas.connector import CanvasConnector
from lti.lms.canvas.members import CanvasStaff, check_sections, is_limited, section_names
from lti.lms.checks import Finding, attempt
from lti.lms.column import Column
from lti.lms.connector import Connector
from lti.lms.dialect import Dialect
from lti.lms.staff import Enrolled, Staff
from lti.models import CourseLink, Platform
from lti.protocol.addresses import Addresses
from lti.protocol.memberships import read_members
from lti.protocol.oidc import claim
from lti.protocol.replies import OpenIdConfiguration

_PLACEMENT = "https://www.instructure.com/placement"
_SHARED_ISSUERS = {f"https://canvas.{name}instructure.com" for name in ("", "beta.", "test.")}


class CanvasDialect(Dialect):
    # A context ID is a hash of the course's global ID, so no two schools share one either.
    ids_span_deployments = True
    registers_on_another_host = True
    roster_setting = gettext_noop(
        "On the LTI key, turn on “Can retrieve user data associated with the context”, and keep "
        "the custom field canvas_user_id=$Canvas.user.id."
    )
    grades_setting = gettext_noop(
        "On the LTI key, turn on the three services that create assignment data, view submission "
        "data and create submission results."
    )
    token_setting = gettext_noop("The LTI key must be turned on, with essaygrade's public JWK URL.")
    privacy_setting = gettext_noop("Set the LTI key's privacy level to public.")

    def user_id(self, subject: str, custom: dict[str, Any]) -> str:
        return _expanded(custom.get("canvas_user_id"))

    def doubts_instructor(self, claims: dict[str, Any]) -> bool:
        return bool(is_limited(claim(claims, "custom")))

    def staff(
        self,
        link: CourseLink,
        roster: Sequence[Enrolled],
        launcher: Enrolled | None,
        *,
        retries: bool,
    ) -> Staff:
        return CanvasStaff(link, roster, launcher, retries=retries)

    def launched_activity(self, claims: dict[str, Any]) -> str | None:
        is_menu = claims.get(_PLACEMENT) in ("assignment_menu", "quiz_menu")
        named = _expanded(claim(claims, "custom").get("canvas_assignment_id"))
        return named if named or is_menu else None

    def roster_query(self, link: CourseLink) -> dict[str, str]:
        # With a link's ID, and the course has one of its own, members come with custom fields.
        return {"rlid": link.context_id}

    def registration_extras(self, tool: Addresses) -> dict[str, Any]:
        return configuration.registration_extras(tool)

    def shares_issuer(self, issuer: str) -> bool:
        return issuer in _SHARED_ISSUERS

    def api_url(self, configuration: OpenIdConfiguration) -> str:
        # The only address in it that is the school's own.
        return origin_of(configuration.registration_endpoint)

    def token_audience(self, configuration: OpenIdConfiguration) -> str:
        # Its authorization_server is a bare host name, which only recent releases accept.
        return ""

    def column(
        self, link: CourseLink, assessment: Assessment, instructor: User, *, retries: bool
    ) -> Column:
        return CanvasColumn(link, assessment, instructor, retries=retries)

    def connector(self, link: CourseLink, user: User, *, retries: bool) -> Connector:
        return CanvasConnector(link, user, retries=retries)

    def groups(self, link: CourseLink, instructor: User) -> dict[str, list[str]]:
        with suppress(Refused):
            members = read_members(link, self.roster_query(link), retries=True)
            return {
                self.user_id(one.user_id, one.custom): section_names(one.custom) for one in members
            }
        return {}

    def permission_url(self, platform: Platform, user: User, tool: Addresses) -> str:
        return oauth.authorisation_url(platform, user, tool.canvas_redirect)

    def check_api(self, platform: Platform, link: CourseLink | None) -> list[Finding]:
        findings = check_api(platform, link)
        if link:
            read = partial(read_members, link, self.roster_query(link), retries=False)
            findings.append(attempt(_("Sections"), lambda: check_sections(read())))
        return findings


def _expanded(value: object) -> str:
    """A variable that has no value here arrives as its own name."""
    return str(value) if str(value).isdecimal() else ""
