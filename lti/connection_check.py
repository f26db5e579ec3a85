"""Trying everything that the tool asks of an LMS, in the course launched last. It only reads."""

from django.db.models import F

from essaygrade.courses.api import Refused
from essaygrade.grading.filters import counted
from lti import vendors
from lti.checks import Finding, attempt
from lti.column import LINE_ITEMS_TYPE
from lti.models import CourseLink, Platform
from lti.platforms import fetch_keys
from lti.roster import fetch_roster
from lti.services import GRADE_SCOPES, ROSTER_SCOPES, Service


def check_connection(platform: Platform) -> list[Finding]:
    dialect = vendors.dialect_of(platform)
    links = CourseLink.objects.filter(deployment__platform=platform)
    link = links.order_by(F("launched_at").desc(nulls_last=True)).first()

    def keys() -> str:
        return f"{counted(len(fetch_keys(platform)), 'key')} fetched."

    def token() -> str:
        Service(platform, "", ROSTER_SCOPES, patient=False).fetch_token()
        return "The LMS accepts essaygrade's signature."

    findings = [
        attempt("The LMS's public keys", keys, "Check the public keyset URL."),
        attempt("LTI access token", token, dialect.token_setting),
    ]
    if link:
        findings += [
            Finding("Launch", True, f"The latest came from “{link.course}”."),
            attempt("Roster", lambda: _roster(link), dialect.roster_setting),
            attempt("Gradebook columns", lambda: _columns(link), dialect.grades_setting),
        ]
        if findings[-2].works:
            findings.append(
                attempt("Names and emails", lambda: _names(link), dialect.privacy_setting)
            )
    else:
        detail = "Open essaygrade from a course, then check again to try the roster and grades."
        findings.append(Finding("Launch", None, detail))
    if platform.has_api:
        return findings + dialect.check_api(platform, link)
    detail = "No credential is set, so instructors upload files and release to a separate column."
    return [*findings, Finding("Pulling submissions", None, detail)]


def _roster(link: CourseLink) -> str:
    if not link.roster_url:
        raise Refused("The latest launch did not offer it.")
    members = fetch_roster(link, patient=False)
    if link.platform.vendor and not all(member.lms_id for member in members):
        raise Refused("It lacks the LMS's own user IDs.")
    return f"It has {counted(len(members), 'member')}."


def _names(link: CourseLink) -> str:
    members = fetch_roster(link, patient=False)
    if not (any(one.name for one in members) and any(one.email for one in members)):
        raise Refused("The roster lacks them, so a file's rows cannot be matched to it.")
    return "The roster has them."


def _columns(link: CourseLink) -> str:
    if not link.line_items_url:
        raise Refused("The latest launch did not offer them.")
    service = Service(link.platform, link.line_items_url, GRADE_SCOPES, patient=False)
    next(service.pages(link.line_items_url, LINE_ITEMS_TYPE))
    return "essaygrade may manage its own."
