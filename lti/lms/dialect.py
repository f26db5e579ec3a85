"""How one vendor's LMS differs from the LTI standard. This base class is the standard itself."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.models import Assessment
from essaygrade.courses.models import User
from lti.lms.checks import Finding
from lti.lms.column import Column
from lti.lms.connector import Connector
from lti.lms.staff import Enrolled, Staff
from lti.models import CourseLink, Platform
from lti.protocol.addresses import Addresses
from lti.protocol.errors import NotConnected
from lti.protocol.replies import OpenIdConfiguration


class Dialect:
    lists_assistants_as_learners = False
    """It launches them as instructors, so only launch and roster together tell what they are."""
    ids_span_deployments = False
    """A course or user has one ID in all deployments. LTI promises a course's only within one."""
    links_need_url = True
    registers_on_another_host = False
    makes_deployments_later = True
    roster_setting = gettext_noop("Allow the tool to use Names and Role Provisioning.")
    grades_setting = gettext_noop("Allow the tool to manage gradebook columns and scores.")
    token_setting = gettext_noop(
        "Check the access token URL, and that the LMS can fetch the tool's public keys."
    )
    privacy_setting = gettext_noop("Share names and email addresses with the tool.")

    def user_id(self, subject: str, custom: dict[str, Any]) -> str:
        """The person's identifier in the REST API, or "" if it is not known."""
        return ""

    def doubts_instructor(self, claims: dict[str, Any]) -> bool:
        """Whether someone whom this launch calls an instructor may be less than one here."""
        return False

    def staff(
        self,
        link: CourseLink,
        roster: Sequence[Enrolled],
        launcher: Enrolled | None,
        *,
        retries: bool,
    ) -> Staff:
        return Staff(link, roster, launcher, retries=retries)

    def launched_activity(self, claims: dict[str, Any]) -> str | None:
        """The ID of the activity that a launch came from.

        It is "" for an activity's menu that does not say which, and None for the course.
        """
        return None

    def roster_query(self, link: CourseLink) -> dict[str, str]:
        return {}

    def registration_extras(self, tool: Addresses) -> dict[str, Any]:
        """What to add to the tool configuration of a dynamic registration."""
        return {}

    def shares_issuer(self, issuer: str) -> bool:
        """Whether an LMS may use this issuer although it is served from another host."""
        return False

    def api_url(self, configuration: OpenIdConfiguration) -> str:
        """The address of the REST API, or "" if it is not known."""
        return ""

    def token_audience(self, configuration: OpenIdConfiguration) -> str:
        return configuration.authorization_server

    def column(
        self, link: CourseLink, assessment: Assessment, instructor: User, *, retries: bool
    ) -> Column:
        return Column(link, assessment, instructor, retries=retries)

    def connector(self, link: CourseLink, user: User, *, retries: bool) -> Connector:
        raise NotConnected(_("essaygrade can pull from Moodle and Canvas only. Upload a file."))

    def groups(self, link: CourseLink, instructor: User) -> dict[str, list[str]]:
        """The names of each student's groups and sections, by REST identifier, if the LMS tells."""
        return {}

    def permission_url(self, platform: Platform, user: User, tool: Addresses) -> str:
        """Where an instructor answers NotAuthorised."""
        return ""

    def check_api(self, platform: Platform, link: CourseLink | None) -> list[Finding]:
        return []
