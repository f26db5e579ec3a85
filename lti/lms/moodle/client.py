"""Moodle's web services, which answer 200 whether or not they worked."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers import MAX_DOCUMENT_BYTES
from essaygrade.answers.records import DocumentRecord
from essaygrade.core.encryption import decrypt
from essaygrade.core.outbound import Client, Credential, Uncertain
from essaygrade.courses.models import Person
from lti.lms.attachments import fetch_document
from lti.lms.moodle.replies import Courses, File, Outcome, SiteInfo
from lti.models import Platform
from lti.protocol.errors import LmsError, NotConnected
from lti.protocol.replies import needed, parse

T = TypeVar("T")

FUNCTIONS = (
    "core_webservice_get_site_info",
    "core_course_get_contents",
    "core_course_get_courses_by_field",
    "core_grades_get_grade_tree",
    "core_grading_get_definitions",
    "core_grading_get_gradingform_instances",
    "gradereport_user_get_grade_items",
    "mod_assign_get_assignments",
    "mod_assign_get_grades",
    "mod_assign_get_participant",
    "mod_assign_get_submission_status",
    "mod_assign_get_submissions",
    "mod_assign_get_user_flags",
    "mod_assign_list_participants",
    "mod_assign_save_grade",
    "mod_quiz_get_attempt_review",
    "mod_quiz_get_overrides",
    "mod_quiz_get_quizzes_by_courses",
    "mod_quiz_get_user_attempts",
    "mod_quiz_get_user_quiz_attempts",
)
"""Of all supported versions. A site adds those that it has."""
MANAGE_FORMS = "moodle/grade:managegradingforms"
"""Without it, Moodle does not tell how a rubric has been filled in."""
CAPABILITIES = (
    "webservice/rest:use",
    "moodle/course:view",
    "moodle/course:viewhiddencourses",
    "moodle/course:viewhiddenactivities",
    "moodle/course:ignoreavailabilityrestrictions",
    "moodle/site:accessallgroups",
    MANAGE_FORMS,
    "moodle/grade:viewall",
    "moodle/grade:viewhidden",
    "gradereport/user:view",
    "mod/assign:view",
    "mod/assign:grade",
    "mod/assign:manageallocations",
    "mod/assign:reviewgrades",
    "mod/assign:releasegrades",
    "mod/quiz:view",
    "mod/quiz:viewoverrides",
    "mod/quiz:viewreports",
)
"""What the token's user needs, through a system role."""
_WRITES = {"mod_assign_save_grade"}
_NO_ACCESS = {"1", "2"}
_TOKEN_REFUSED = gettext_noop(
    "Moodle refused the web-service token: it is wrong, expired or deleted. An administrator can "
    "enter another under LMS connections."
)


class MoodleClient:
    def __init__(self, platform: Platform, *, retries: bool) -> None:
        self._site = platform.api_url.rstrip("/")
        self._token = decrypt(platform.encrypted_api_secret)
        self._http = Client(private_network=platform.private_network, retries=retries)

    def read(self, shape: type[T], function: str, *, raw: bool = False, **arguments: Any) -> T:
        """Call a function, and return its reply as a `shape`."""
        return parse(shape, self.call(function, raw=raw, **arguments))

    def call(self, function: str, *, raw: bool = False, **arguments: Any) -> object:
        """Call a function, and return its JSON unless that reports a failure.

        With `raw`, texts come as they are stored, not as they would be shown.
        """
        form = dict(_flattened(arguments)) | {"wsfunction": function, "moodlewsrestformat": "json"}
        if raw:
            form |= {"moodlewssettingraw": 1, "moodlewssettingfileurl": 0}
        reply = self._http.request(
            "POST",
            f"{self._site}/webservice/rest/server.php",
            # In the body, so that it stays out of Moodle's access log.
            Credential(self._site, form={"wstoken": self._token}),
            data=form,
            repeatable=function not in _WRITES,
        )
        if not reply.is_ok:
            raise NotConnected(
                _(
                    "%(host)s answered %(status)s. Check its address, and that web services and "
                    "the REST protocol are enabled."
                )
                % {"host": reply.host, "status": reply.status}
            )
        result = reply.json()
        if isinstance(result, dict):
            _raise_error(function, parse(Outcome, result))
        return result

    @cached_property
    def site(self) -> SiteInfo:
        return self.read(SiteInfo, "core_webservice_get_site_info")

    def read_if_offered(self, shape: type[T], function: str, **arguments: Any) -> T | None:
        """None if the service lacks the function, as an older Moodle's or an older set-up does."""
        return self.read(shape, function, **arguments) if self.site.offers(function) else None

    def lacking(self, course_id: str, capabilities: Sequence[str]) -> list[str]:
        """Those that the token's user does not have in a course.

        No function says so, but this one leaves out a course in which any is lacking.
        """
        listed = self.read(
            Courses,
            "mod_assign_get_assignments",
            courseids=[course_id],
            capabilities=list(capabilities),
            includenotenrolledcourses=1,
        )
        if listed.courses or len(capabilities) == 1:
            return [] if listed.courses else list(capabilities)
        halves = capabilities[: len(capabilities) // 2], capabilities[len(capabilities) // 2 :]
        return [one for half in halves for one in self.lacking(course_id, half)]

    def require(self, course_id: str, capabilities: Sequence[str]) -> None:
        if lacking := self.lacking(course_id, capabilities):
            raise LmsError(
                _(
                    "Moodle's administrator must allow %(capabilities)s in the role of "
                    "essaygrade's user."
                )
                % {"capabilities": ", ".join(lacking)}
            )

    def document(self, file: File, authors: Sequence[Person]) -> DocumentRecord:
        def download() -> bytes:
            return self._download(needed(file.fileurl, "files.fileurl"))

        name = needed(file.filename, "files.filename")
        return fetch_document(name, file.filesize or 0, download, authors)

    def _download(self, url: str) -> bytes:
        if "/webservice/pluginfile.php" not in url:
            # A quiz's attachments are given by the address that needs a browser's session.
            url = url.replace("/pluginfile.php", "/webservice/pluginfile.php", 1)
        credential = Credential(self._site, form={"token": self._token})
        reply = self._http.request(
            "POST", url, credential, repeatable=True, limit=MAX_DOCUMENT_BYTES
        )
        is_json = "json" in reply.headers.get("Content-Type", "")
        if is_json and "Content-Disposition" not in reply.headers:
            code = parse(Outcome, reply.json()).errorcode
            if code == "invalidtoken":
                raise NotConnected(_(_TOKEN_REFUSED))
            if code == "accessexception":
                raise NotConnected(
                    _("Moodle's web service lacks the setting “Can download files”.")
                )
            raise LmsError(_("Moodle said “%(code)s”.") % {"code": code})
        if not reply.is_ok:
            raise LmsError(
                _("%(host)s answered %(status)s.") % {"host": reply.host, "status": reply.status}
            )
        return reply.content


def _raise_error(function: str, result: Outcome) -> None:
    code = result.errorcode
    if code == "invalidtoken":
        raise NotConnected(_(_TOKEN_REFUSED))
    if code == "accessexception":
        raise NotConnected(
            _(
                "Moodle refused %(function)s: the token has expired, its user may not use the "
                "service, or the service lacks that function."
            )
            % {"function": function}
        )
    if code in ("sitemaintenance", "dbconnectionfailed"):
        raise Uncertain(_("Moodle is down for now."))
    if code:
        raise LmsError(_("Moodle said: %(message)s") % {"message": result.message or code})
    # A missing permission can look like an empty list.
    for warning in result.warnings:
        # The list of assignments says this of one that is being deleted, even to administrators.
        is_one_of_many = (function, warning.item) == ("mod_assign_get_assignments", "module")
        # A rubric that is a draft, or kept from students, is left out but its method is told.
        is_form = function == "core_grading_get_definitions" and MANAGE_FORMS in warning.message
        if warning.warningcode in _NO_ACCESS and not (is_one_of_many or is_form):
            raise LmsError(
                _("Moodle does not let the token's user read this: %(message)s.")
                % {"message": warning.message}
            )


def _flattened(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Nested arguments as PHP reads them from a form."""
    if isinstance(value, Mapping | list):
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flattened(inner, f"{name}[{key}]" if name else str(key))
    else:
        yield name, value
