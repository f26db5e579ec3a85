"""Trying everything that the tool asks of an LMS, in the course launched last. It only reads."""

from django.db.models import F
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.core.errors import Refused
from essaygrade.core.wording import grouped
from lti.lms import vendors
from lti.lms.checks import Finding, attempt
from lti.lms.column import LINE_ITEMS_TYPE
from lti.models import CourseLink, Platform
from lti.protocol.platforms import fetch_keys
from lti.protocol.services import GRADE_SCOPES, ROSTER_SCOPES, Service
from lti.roster.sync import fetch_roster


def check_connection(platform: Platform) -> list[Finding]:
    dialect = vendors.dialect_of(platform)
    links = CourseLink.objects.filter(deployment__platform=platform)
    link = links.order_by(F("launched_at").desc(nulls_last=True)).first()

    def keys() -> str:
        count = len(fetch_keys(platform))
        return ngettext("%(count)s key fetched.", "%(count)s keys fetched.", count) % {
            "count": count
        }

    def token() -> str:
        Service(platform, "", ROSTER_SCOPES, retries=False).fetch_token()
        return _("The LMS accepts essaygrade's signature.")

    findings = [
        attempt(_("The LMS's public keys"), keys, _("Check the public keyset URL.")),
        attempt(_("LTI access token"), token, _(dialect.token_setting)),
    ]
    if link:
        findings += [
            Finding(
                _("Launch"), True, _("The latest came from “%(course)s”.") % {"course": link.course}
            ),
            attempt(_("Roster"), lambda: _roster(link), _(dialect.roster_setting)),
            attempt(_("Gradebook columns"), lambda: _columns(link), _(dialect.grades_setting)),
        ]
        if findings[-2].works:
            findings.append(
                attempt(_("Names and emails"), lambda: _names(link), _(dialect.privacy_setting))
            )
    else:
        detail = _("Open essaygrade from a course, then check again to try the roster and grades.")
        findings.append(Finding(_("Launch"), None, detail))
    if platform.has_api:
        return findings + dialect.check_api(platform, link)
    detail = _(
        "No credential is set, so instructors upload files and release to a separate column."
    )
    return [*findings, Finding(_("Pulling submissions"), None, detail)]


def _roster(link: CourseLink) -> str:
    if not link.roster_url:
        raise Refused(_("The latest launch did not offer it."))
    members = fetch_roster(link, retries=False)
    if link.platform.vendor and not all(member.lms_id for member in members):
        raise Refused(_("It lacks the LMS's own user IDs."))
    count = len(members)
    return ngettext("It has %(count)s member.", "It has %(count)s members.", count) % {
        "count": grouped(count)
    }


def _names(link: CourseLink) -> str:
    members = fetch_roster(link, retries=False)
    if not (any(one.name for one in members) and any(one.email for one in members)):
        raise Refused(_("The roster lacks them, so a file's rows cannot be matched to it."))
    return _("The roster has them.")


def _columns(link: CourseLink) -> str:
    if not link.line_items_url:
        raise Refused(_("The latest launch did not offer them."))
    service = Service(link.platform, link.line_items_url, GRADE_SCOPES, retries=False)
    next(service.pages(link.line_items_url, LINE_ITEMS_TYPE))
    return _("essaygrade may manage its own.")
