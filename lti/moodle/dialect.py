from typing import Any

from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from lti.checks import Finding, attempt
from lti.connector import Connector
from lti.dialect import Dialect
from lti.models import CourseLink, Platform
from lti.moodle.client import FUNCTIONS, MoodleClient
from lti.moodle.connector import MoodleConnector


class MoodleDialect(Dialect):
    lists_assistants_as_learners = True
    makes_deployments_later = False
    roster_setting = (
        "In the tool's settings, set “IMS LTI Names and Role Provisioning” to use the service."
    )
    grades_setting = (
        "In the tool's settings, set “IMS LTI Assignment and Grade Services” to “Use this service "
        "for grade sync and column management”."
    )
    token_setting = (
        "The tool must be active, with “Keyset URL” as its public key type. If essaygrade is on a "
        "private address or an unusual port, Moodle answers 404 until “cURL blocked hosts list” "
        "and “cURL allowed ports list” both admit it."
    )
    privacy_setting = "In the tool's privacy settings, always share the launcher's name and email."

    def user_id(self, subject: str, custom: dict[str, Any]) -> str:
        return subject

    def api_url(self, configuration: dict[str, Any]) -> str:
        return str(configuration["issuer"])

    def connector(self, link: CourseLink, user: User, *, patient: bool) -> Connector:
        return MoodleConnector(link, user, patient=patient)

    def check_api(self, platform: Platform, link: CourseLink | None) -> list[Finding]:
        site: dict[str, Any] = {}

        def token() -> str:
            client = MoodleClient(platform, patient=False)
            site.update(client.call("core_webservice_get_site_info"))
            return f"It belongs to {site['fullname']}, on Moodle {site.get('release', '')}."

        def functions() -> str:
            present = {function["name"] for function in site["functions"]}
            if missing := [name for name in FUNCTIONS if name not in present]:
                raise Refused(f"Add to the external service: {', '.join(missing)}.")
            return f"All {len(FUNCTIONS)} are in the service."

        def downloads() -> str:
            if not site.get("downloadfiles"):
                raise Refused("Tick “Can download files” in the external service's settings.")
            return "The service allows them."

        def course() -> str:
            assert link
            found = MoodleConnector(link, User(), patient=False).activities()
            return f"“{link.course}” has {len(found)} assignments and quizzes."

        findings = [attempt("Web-service token", token)]
        if site:
            findings += [attempt("Functions", functions), attempt("File downloads", downloads)]
        if site and link:
            remedy = "Give the token's user the role that the set-up page describes."
            findings.append(attempt("Reading a course", course, remedy))
        return findings
