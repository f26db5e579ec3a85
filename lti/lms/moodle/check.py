"""The connection check's questions to Moodle's web services."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from lti.lms.checks import Finding, attempt
from lti.lms.moodle.client import FUNCTIONS, MoodleClient
from lti.lms.moodle.connector import MoodleConnector
from lti.lms.moodle.replies import SiteInfo
from lti.models import CourseLink, Platform


def check_api(platform: Platform, link: CourseLink | None) -> list[Finding]:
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
