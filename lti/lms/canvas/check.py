"""The connection check's questions to Canvas's API."""

from django.utils.translation import gettext as _

from essaygrade.courses.models import User
from lti.lms.canvas import oauth
from lti.lms.canvas.client import included
from lti.lms.canvas.connector import CanvasConnector
from lti.lms.canvas.replies import GradedSubmission
from lti.lms.checks import Finding, attempt
from lti.models import CourseLink, Platform


def check_api(platform: Platform, link: CourseLink | None) -> list[Finding]:
    def key() -> str:
        oauth.check_key(platform)
        return _("Canvas accepts its ID and secret.")

    findings = [attempt(_("API key"), key)]
    instructor = link and oauth.permitting_instructor(link)
    subject = _("Scopes and include parameters")
    if not (link and instructor):
        detail = _("They can be tried once that course's instructor has allowed essaygrade.")
        return [*findings, Finding(subject, None, detail)]
    return [*findings, attempt(subject, lambda: _read_something(link, instructor))]


def _read_something(link: CourseLink, user: User) -> str:
    connector = CanvasConnector(link, user, retries=False)
    for activity in connector.activities()[:1]:
        path = connector.submissions(activity).path
        query = {"per_page": 1, "include[]": "submission_comments"}
        for one in connector.client.get(list[GradedSubmission], path, **query):
            included(one.submission_comments)
            return _("Assignments and submissions can be read in “%(course)s”.") % {
                "course": link.course
            }
    return _("Assignments can be listed in “%(course)s”, which has no submission to try.") % {
        "course": link.course
    }
