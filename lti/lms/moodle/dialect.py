from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext_noop

from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from lti.lms.checks import Finding
from lti.lms.column import Column
from lti.lms.connector import Connector
from lti.lms.dialect import Dialect
from lti.lms.moodle.check import check_api
from lti.lms.moodle.column import MoodleColumn
from lti.lms.moodle.connector import MoodleConnector
from lti.lms.moodle.members import MoodleStaff, check_staff
from lti.lms.staff import Enrolled, Staff
from lti.models import CourseLink, Platform
from lti.protocol.oidc import is_link_request
from lti.protocol.replies import OpenIdConfiguration


class MoodleDialect(Dialect):
    lists_assistants_as_learners = True
    ids_span_deployments = True
    # Given an address, Moodle would look the tool up by it, and might find another registration.
    links_need_url = False
    makes_deployments_later = False
    roster_setting = gettext_noop(
        "In the tool's settings, set “IMS LTI Names and Role Provisioning” to use the service."
    )
    grades_setting = gettext_noop(
        "In the tool's settings, set “IMS LTI Assignment and Grade Services” to “Use this service "
        "for grade sync and column management”."
    )
    token_setting = gettext_noop(
        "The tool must be active, with “Keyset URL” as its public key type. If essaygrade is on a "
        "private address or an unusual port, Moodle answers 404 until “cURL blocked hosts list” "
        "and “cURL allowed ports list” both admit it."
    )
    privacy_setting = gettext_noop(
        "In the tool's privacy settings, always share the launcher's name and email."
    )

    def user_id(self, subject: str, custom: dict[str, Any]) -> str:
        return subject

    def doubts_instructor(self, claims: dict[str, Any]) -> bool:
        return not is_link_request(claims)

    def staff(
        self,
        link: CourseLink,
        roster: Sequence[Enrolled],
        launcher: Enrolled | None,
        *,
        retries: bool,
    ) -> Staff:
        return MoodleStaff(link, roster, launcher, retries=retries)

    def api_url(self, configuration: OpenIdConfiguration) -> str:
        return configuration.issuer

    def column(
        self, link: CourseLink, assessment: Assessment, instructor: User, *, retries: bool
    ) -> Column:
        return MoodleColumn(link, assessment, instructor, retries=retries)

    def connector(self, link: CourseLink, user: User, *, retries: bool) -> Connector:
        return MoodleConnector(link, user, retries=retries)

    def groups(self, link: CourseLink, instructor: User) -> dict[str, list[str]]:
        with suppress(Refused):
            return MoodleStaff(link, [], None, retries=True).groups()
        return {}

    def check_api(self, platform: Platform, link: CourseLink | None) -> list[Finding]:
        findings = check_api(platform, link)
        return [*findings, check_staff(link)] if link and findings[0].works else findings
