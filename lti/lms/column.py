"""The tool's own gradebook column for an assessment, by Assignment and Grade Services."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain, count
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.answers.points import format_points
from essaygrade.core.outbound import Reply
from essaygrade.courses.models import User
from essaygrade.grading.release.results import feedback_on_all
from essaygrade.grading.release.totals import Grade
from lti.lms.connector import Activity
from lti.lms.gradebook import (
    COMMENT,
    GRADE,
    Entry,
    Fields,
    Gradebook,
    Recipient,
    Step,
    points_field,
)
from lti.models import CourseLink
from lti.protocol.replies import Json, LineItem, Result, ResultOwner, StampedResult, needed, parse
from lti.protocol.services import GRADE_SCOPES, Service, extended

_MEDIA = "application/vnd.ims.lis."
LINE_ITEMS_TYPE = f"{_MEDIA}v2.lineitemcontainer+json"
_RESULTS_TYPE = f"{_MEDIA}v2.resultcontainer+json"
_PREFIX = "essaygrade-"


def _resource_id(assessment: Assessment) -> str:
    # A copied course keeps its columns' IDs, and another site may reuse our numbers.
    return f"{_PREFIX}{assessment.pk}-{assessment.created_at:%Y%m%d%H%M%S}"


class Column(Gradebook):
    """The column as LTI defines it.

    A score replaces the comment, and one that is left out is cleared.
    """

    key = "column"

    def __init__(
        self, link: CourseLink, assessment: Assessment, instructor: User, *, retries: bool
    ) -> None:
        self.link, self.instructor, self.retries = link, instructor, retries
        self._assessment = assessment
        self._service = Service(link.platform, link.line_items_url, GRADE_SCOPES, retries=retries)
        self._name = f"{assessment.title[:235]} (essaygrade)"
        self.notes = []
        if not link.platform.has_api:
            self.notes.append(
                _(
                    "essaygrade cannot tell whether %(lms)s hides this column, so students see "
                    "their marks and comments only there."
                )
                % {"lms": link.platform.lms_name}
            )

    @cached_property
    def _all(self) -> list[Json]:
        return list(self._listed(self._service.url, LINE_ITEMS_TYPE))

    @cached_property
    def _line_item(self) -> Json:
        """Its own, or else one of its name that a copy or a reset of the course has left."""
        own = [one for one in self._all if one.get("resourceId") == _resource_id(self._assessment)]
        others = self._assessment.course.assessments.exclude(source__is_ended=True)
        taken = set(map(_resource_id, others))
        left = [
            one
            for one in self._all
            if one.get("label") == self._name
            and str(one.get("resourceId")).startswith(_PREFIX)
            and str(one.get("resourceId")) not in taken
        ]
        return next(iter(own + left), {})

    @property
    def url(self) -> str:
        """Its line item's address, or "" until it has been made."""
        return parse(LineItem, self._line_item).id if self._line_item else ""

    @property
    def is_made(self) -> bool:
        """Whether it exists, and has been taken over if it was left by another assessment."""
        return self._line_item.get("resourceId") == _resource_id(self._assessment)

    @property
    def label(self) -> str:
        """Its name in the gradebook, which no other column of the tool's has."""
        if label := self._line_item.get("label"):
            return str(label)
        taken = [one.get("label") for one in self._all]
        names = chain([self._name], (f"{self._name} {number}" for number in count(2)))
        return next(name for name in names if name not in taken)

    @property
    def destination(self) -> str:  # type: ignore[override]
        return _("the gradebook column “%(column)s”") % {"column": self.label}

    def steps(self, activity: Activity | None) -> list[Step]:
        """What makes the course total count this column once, in place of the activity.

        There is no activity if the answers came from a file. The column may not be made yet.
        """
        return [
            Step(
                _(
                    "If the gradebook has another column for the same work, give “%(column)s” its "
                    "category and weight, and leave the other out of the course total."
                )
                % {"column": self.label}
            )
        ]

    def steps_back(self, activity: Activity) -> list[Step]:
        """What makes the activity count again, now that it takes this column's grades."""
        return [
            Step(
                _("Let “%(activity)s” count in the course total as “%(column)s” does now.")
                % {"activity": activity.title, "column": self.label}
            )
        ]

    def grades_in(self, activity: Activity) -> dict[str, Decimal]:
        """By REST identifier, the grades given in the assignment that this column replaces."""
        return {}

    def why_hidden(self, recipient: Recipient) -> str:
        return _("essaygrade cannot tell whether %(lms)s hides this column.") % {
            "lms": self.link.platform.lms_name
        }

    def open(self, out_of: Decimal) -> None:
        """Make it, or take over one that was left, so that it keeps its category and weight."""
        if self.is_made:
            return
        ours = _resource_id(self._assessment)
        column = {"label": self.label, "scoreMaximum": float(out_of), "resourceId": ours}
        if self._line_item:
            self._send("PUT", self.url, "v2.lineitem", column)
            self._line_item |= column
        else:
            made = self._send("POST", self._service.url, "v2.lineitem", column)
            self._line_item = column | {"id": parse(LineItem, made.json()).id}

    def clear(self, recipient: Recipient) -> None:
        """Take a person's grade out, since the activity itself has it now."""
        entry = self.read(recipient)
        if entry.fields[GRADE]:
            fields = {COMMENT: ""}
            score = self._score(recipient, entry) | self.extras(entry, fields, "")
            self._send("POST", extended(self.url, "/scores"), "v1.score", score)

    def delete_if_empty(self) -> None:
        results = self._listed(extended(self.url, "/results"), _RESULTS_TYPE)
        if all(parse(Result, one).score is None for one in results):
            self._service.request("DELETE", self.url)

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
        given = {"scoreGiven": float(fields[GRADE]), "scoreMaximum": float(recipient.out_of)}
        score = self._score(recipient, entry) | given | self.extras(entry, fields, comment)
        self._send("POST", extended(self.url, "/scores"), "v1.score", score)

    def extras(self, entry: Entry, fields: Fields, comment: str) -> dict[str, Any]:
        return {"comment": fields.get(COMMENT, entry.fields[COMMENT])}

    def _timestamp(self, entry: Entry) -> datetime:
        # Moodle takes a score only of a later whole second than the last. It is done for all, since
        # a platform from `addplatform` has no vendor.
        now, last = timezone.now(), parse(StampedResult, entry.raw).timestamp
        return max(now, last + timedelta(seconds=1)) if last else now

    def _score(self, recipient: Recipient, entry: Entry) -> dict[str, Any]:
        return {
            "userId": recipient.person.subject,
            "timestamp": self._timestamp(entry).isoformat(timespec="milliseconds"),
            "activityProgress": "Completed",
            # An LMS may discard any other score.
            "gradingProgress": "FullyGraded",
        }

    def _result(self, recipient: Recipient) -> Json:
        subject = recipient.person.subject
        if not self.url:
            return {}
        url = extended(self.url, "/results", user_id=subject)
        listed = self._listed(url, _RESULTS_TYPE)
        return next((one for one in listed if parse(ResultOwner, one).user_id == subject), {})

    def _listed(self, url: str, media_type: str) -> Iterator[Json]:
        """Every page's items, unchecked: an LMS may ignore the filter and list others' too."""
        for page in self._service.pages(url, media_type):
            yield from parse(list[Json], [] if page == {} else page)

    def _send(self, method: str, url: str, media_type: str, body: dict[str, Any]) -> Reply:
        headers = {"Content-Type": f"{_MEDIA}{media_type}+json"}
        return self._service.request(method, url, json=body, headers=headers)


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
