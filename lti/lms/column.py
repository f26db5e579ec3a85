"""The tool's own gradebook column for an assessment, by Assignment and Grade Services."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.answers.points import format_points
from essaygrade.core.outbound import Reply
from essaygrade.grading.release.results import feedback_on_all
from lti.lms.gradebook import (
    COMMENT,
    GRADE,
    Entry,
    Fields,
    Grade,
    Gradebook,
    Recipient,
    points_field,
)
from lti.models import CourseLink
from lti.protocol.replies import Json, LineItem, Result, ResultOwner, StampedResult, needed, parse
from lti.protocol.services import GRADE_SCOPES, Service, extended

_MEDIA = "application/vnd.ims.lis."
LINE_ITEMS_TYPE = f"{_MEDIA}v2.lineitemcontainer+json"


class Column(Gradebook):
    """The column as LTI defines it.

    A score replaces the comment, and one that is left out is cleared.
    """

    key = "column"

    def __init__(self, link: CourseLink, assessment: Assessment) -> None:
        self._service = Service(link.platform, link.line_items_url, GRADE_SCOPES)
        self._label = f"{assessment.title[:240]} (essaygrade)"
        # A copied course keeps its columns' IDs, and another site may reuse our numbers.
        self._resource_id = f"essaygrade-{assessment.pk}-{assessment.created_at:%Y%m%d%H%M%S}"
        self.destination = _("the gradebook column “%(column)s”") % {"column": self._label}
        self.notes = [
            _("essaygrade cannot tell whether %(lms)s hides this column.")
            % {"lms": link.platform.lms_name}
        ]

    @cached_property
    def _line_item(self) -> str:
        url = extended(self._service.url, resource_id=self._resource_id)
        listed = self._listed(url, LINE_ITEMS_TYPE)
        ours = [one for one in listed if one.get("resourceId") == self._resource_id]
        return parse(LineItem, ours[0]).id if ours else ""

    def open(self, out_of: Decimal) -> None:
        if not self._line_item:
            column = {
                "label": self._label,
                "scoreMaximum": float(out_of),
                "resourceId": self._resource_id,
            }
            made = self._post(self._service.url, "v2.lineitem", column)
            self._line_item = parse(LineItem, made.json()).id

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        comment = feedback_on_all(grade.marks, itemised=bool(grade.questions))
        if grade.questions:
            comment = f"{comment}\n\n{grade.working}".strip()
        return {GRADE: format_points(grade.total), COMMENT: comment}, ""

    def read(self, recipient: Recipient) -> Entry:
        given = self._result(recipient)
        result = parse(Result, given)
        score = result.score
        if score is not None:
            # The column's maximum may have been changed since we made it.
            score = score * recipient.out_of / needed(result.maximum or None, "resultMaximum")
        return Entry({GRADE: points_field(score), COMMENT: result.comment}, raw=given)

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        score = self._score(recipient, entry, fields) | self.extras(entry, fields, comment)
        self._post(extended(self._line_item, "/scores"), "v1.score", score)

    def extras(self, entry: Entry, fields: Fields, comment: str) -> dict[str, Any]:
        return {"comment": fields.get(COMMENT, entry.fields[COMMENT])}

    def _timestamp(self, entry: Entry) -> datetime:
        # Moodle takes a score only of a later whole second than the last. It is done for all, since
        # a platform from `addplatform` has no vendor.
        now, last = timezone.now(), parse(StampedResult, entry.raw).timestamp
        return max(now, last + timedelta(seconds=1)) if last else now

    def _score(self, recipient: Recipient, entry: Entry, fields: Fields) -> dict[str, Any]:
        return {
            "userId": recipient.person.subject,
            "scoreGiven": float(fields[GRADE]),
            "scoreMaximum": float(recipient.out_of),
            "timestamp": self._timestamp(entry).isoformat(timespec="milliseconds"),
            "activityProgress": "Completed",
            # An LMS may discard any other score.
            "gradingProgress": "FullyGraded",
        }

    def _result(self, recipient: Recipient) -> Json:
        subject = recipient.person.subject
        if not self._line_item:
            return {}
        url = extended(self._line_item, "/results", user_id=subject)
        listed = self._listed(url, f"{_MEDIA}v2.resultcontainer+json")
        return next((one for one in listed if parse(ResultOwner, one).user_id == subject), {})

    def _listed(self, url: str, media_type: str) -> Iterator[Json]:
        """Every page's items, unchecked: an LMS may ignore the filter and list others' too."""
        for page in self._service.pages(url, media_type):
            yield from parse(list[Json], [] if page == {} else page)

    def _post(self, url: str, media_type: str, body: dict[str, Any]) -> Reply:
        headers = {"Content-Type": f"{_MEDIA}{media_type}+json"}
        return self._service.request("POST", url, json=body, headers=headers)


class NoGradebook(Gradebook):
    """Stands in where the LMS takes no grades from the tool: students see them here only."""

    key = "none"

    def __init__(self) -> None:
        self.destination = _("students' own pages in essaygrade")
        self.notes = [
            _(
                "The LMS does not let essaygrade make a gradebook column, so nothing is written "
                "there. Export a file to import into its gradebook."
            )
        ]

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        return {}, ""

    def read(self, recipient: Recipient) -> Entry:
        return Entry({})

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        raise AssertionError("There are no fields to differ.")
