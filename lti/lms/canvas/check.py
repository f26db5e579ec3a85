"""The connection check's questions to Canvas's API."""

from django.utils.translation import gettext as _

from essaygrade.courses.models import Role, User
from lti.lms.canvas import oauth
from lti.lms.canvas.assignments import submissions_path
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
    teachers = link.course.memberships.filter(role=Role.INSTRUCTOR) if link else None
    grant = teachers and platform.grants.filter(user__in=teachers.values("user")).first()
    subject = _("Scopes and include parameters")
    if not (link and grant):
        detail = _("They can be tried once that course's instructor has allowed essaygrade.")
        return [*findings, Finding(subject, None, detail)]
    return [*findings, attempt(subject, lambda: _read_something(link, grant.user))]


def _read_something(link: CourseLink, user: User) -> str:
    connector = CanvasConnector(link, user, retries=False)
    for activity in connector.activities()[:1]:
        path = submissions_path(connector.course, activity)
        query = {"per_page": 1, "include[]": "submission_comments"}
        for one in connector.client.get(list[GradedSubmission], path, **query):
            included(one.submission_comments)
            return _("Assignments and submissions can be read in “%(course)s”.") % {
                "course": link.course
            }
    return _("Assignments can be listed in “%(course)s”, which has no submission to try.") % {
        "course": link.course
    }
