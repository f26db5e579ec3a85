from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from lti.lms.checks import Finding, attempt
from lti.lms.connector import Connector
from lti.lms.dialect import Dialect
from lti.lms.moodle.client import FUNCTIONS, MoodleClient
from lti.lms.moodle.connector import MoodleConnector
from lti.lms.moodle.replies import SiteInfo
from lti.models import CourseLink, Platform
from lti.protocol.replies import OpenIdConfiguration


class MoodleDialect(Dialect):
    lists_assistants_as_learners = True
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

    def api_url(self, configuration: OpenIdConfiguration) -> str:
        return configuration.issuer

    def connector(self, link: CourseLink, user: User, *, retries: bool) -> Connector:
        return MoodleConnector(link, user, retries=retries)

    def check_api(self, platform: Platform, link: CourseLink | None) -> list[Finding]:
        site: SiteInfo | None = None

        def token() -> str:
            nonlocal site
            client = MoodleClient(platform, retries=False)
            site = client.read(SiteInfo, "core_webservice_get_site_info")
            return _("It belongs to %(user)s, on Moodle %(release)s.") % {
                "user": site.fullname,
                "release": site.release,
            }

        def functions() -> str:
            assert site
            present = {function.name for function in site.functions}
            if missing := [name for name in FUNCTIONS if name not in present]:
                raise Refused(
                    _("Add to the external service: %(missing)s.") % {"missing": ", ".join(missing)}
                )
            return ngettext(
                "All %(count)s are in the service.",
                "All %(count)s are in the service.",
                len(FUNCTIONS),
            ) % {"count": len(FUNCTIONS)}

        def downloads() -> str:
            assert site
            if not site.downloadfiles:
                raise Refused(_("Tick “Can download files” in the external service's settings."))
            return _("The service allows them.")

        def course() -> str:
            assert link
            found = MoodleConnector(link, User(), retries=False).activities()
            return ngettext(
                "“%(course)s” has %(count)s assignments and quizzes.",
                "“%(course)s” has %(count)s assignments and quizzes.",
                len(found),
            ) % {"course": link.course, "count": len(found)}

        findings = [attempt(_("Web-service token"), token)]
        if site:
            findings += [
                attempt(_("Functions"), functions),
                attempt(_("File downloads"), downloads),
            ]
        if site and link:
            remedy = _("Give the token's user the role that the set-up page describes.")
            findings.append(attempt(_("Reading a course"), course, remedy))
        return findings
