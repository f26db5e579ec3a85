"""The connection check's questions to Moodle's web services."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from lti.lms.checks import Finding, attempt
from lti.lms.moodle.client import CAPABILITIES, FUNCTIONS, MoodleClient
from lti.lms.moodle.connector import MoodleConnector
from lti.lms.moodle.plugin import check_plugin
from lti.lms.moodle.replies import SiteInfo
from lti.models import CourseLink, Platform

_FIRST_IN = {
    "core_grades_get_grade_tree": (4, 3),
    "mod_quiz_get_overrides": (4, 4),
    "mod_quiz_get_user_quiz_attempts": (5, 0),
}


def _needed(site: SiteInfo) -> list[str]:
    """The functions that this version has, with one of the two that list a quiz's attempts."""
    version = site.version or max(_FIRST_IN.values())
    names = [one for one in FUNCTIONS if version >= _FIRST_IN.get(one, ())]
    older, newer = "mod_quiz_get_user_attempts", "mod_quiz_get_user_quiz_attempts"
    if newer in names:
        names.remove(newer if site.offers(older) and not site.offers(newer) else older)
    return names


def check_api(platform: Platform, link: CourseLink | None) -> list[Finding]:
    site: SiteInfo | None = None

    def token() -> str:
        nonlocal site
        site = MoodleClient(platform, retries=False).site
        return _("It belongs to %(user)s, on Moodle %(release)s.") % {
            "user": site.fullname,
            "release": site.release,
        }

    def functions() -> str:
        assert site
        needed = _needed(site)
        if missing := [name for name in needed if not site.offers(name)]:
            raise Refused(
                _("Add to the external service: %(missing)s.") % {"missing": ", ".join(missing)}
            )
        return ngettext(
            "All %(count)s are in the service.",
            "All %(count)s are in the service.",
            len(needed),
        ) % {"count": len(needed)}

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

    def capabilities() -> str:
        assert link
        MoodleClient(platform, retries=False).require(link.context_id, CAPABILITIES)
        return _("The token's user has all that it needs in “%(course)s”.") % {
            "course": link.course
        }

    findings = [attempt(_("Web-service token"), token)]
    if site:
        findings += [
            attempt(_("Functions"), functions),
            attempt(_("File downloads"), downloads),
            check_plugin(site),
        ]
    if site and link:
        remedy = _("Give the token's user the role that the set-up page describes.")
        if check_plugin(site).works:
            remedy = _("The plugin reaches only courses that still have an essaygrade activity.")
        findings.append(attempt(_("Reading a course"), course, remedy))
        findings.append(attempt(_("Capabilities"), capabilities))
    return findings
