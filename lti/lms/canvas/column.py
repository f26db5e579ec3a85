"""The tool's own column in Canvas's gradebook."""

from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.core.shapes import Id, NumberOrNone, Shape
from essaygrade.courses.models import User
from essaygrade.grading.release.totals import Grade
from lti.lms.canvas.column_steps import steps_to_activity, steps_to_column
from lti.lms.canvas.connector import CanvasConnector
from lti.lms.canvas.grades import plain_comment
from lti.lms.canvas.replies import Assignment, GradedSubmission, ListedGroup, require
from lti.lms.canvas.submissions import Submissions
from lti.lms.column import Column
from lti.lms.connector import Activity
from lti.lms.gradebook import COMMENT, GRADE, Entry, Fields, Recipient, Step, points_field
from lti.models import ActivityKind, CourseLink
from lti.protocol.errors import LmsError, NotAuthorised
from lti.protocol.replies import Json, parse


class _Concluded(LmsError):
    pass


class _Scored(Shape):
    user_id: Id
    score: NumberOrNone = None


class CanvasColumn(Column):
    """The tool's column in Canvas, which is also an assignment of the same name.

    Every score's comment is appended, and every score counts as a submission unless told. Results
    leave out a grade that was typed before the tool's first score, so the API is asked, if any.
    """

    def __init__(
        self, link: CourseLink, assessment: Assessment, instructor: User, *, retries: bool
    ) -> None:
        super().__init__(link, assessment, instructor, retries=retries)
        self._connector: CanvasConnector | None = None
        if link.platform.has_api:
            with suppress(NotAuthorised):
                self._connector = CanvasConnector(link, instructor, retries=retries)
        if not self._connector:
            self.notes.append(
                _(
                    "A grade typed into this column before essaygrade's first for that student "
                    "stays, and cannot be seen from here."
                )
            )
        if link.platform.has_api and not self._connector:
            self.notes.append(
                _(
                    "Students see their marks in essaygrade only once an instructor has allowed it "
                    "under “Pull from Canvas”, so that it can tell whether Canvas hides them."
                )
            )

    @cached_property
    def _all(self) -> list[Json]:
        try:
            return super()._all
        except LmsError as error:
            # Older releases only say that there is no such course.
            is_said = "course has concluded" in str(error)
            if not (is_said or (self._connector and self._connector.details.is_over)):
                raise
        raise _Concluded(
            _(
                "This course or its term has ended in Canvas, which then closes essaygrade's "
                "columns to it. Download the Canvas gradebook file from the assessment's export "
                "page and import it in Canvas, or have the end date moved."
            )
        )

    @cached_property
    def _namesakes(self) -> list[Submissions]:
        """The assignments that it may be. A line item does not say which it is."""
        if not (self._connector and self.url):
            return []
        found = self._connector.named(self.label)
        return [self._connector.submissions(one) for one in found if one.title == self.label]

    @property
    def _own(self) -> Submissions | None:
        return self._namesakes[0] if len(self._namesakes) == 1 else None

    def steps(self, activity: Activity | None) -> list[Step]:
        groups = {}
        if api := self._connector:
            listed = api.client.all_if_allowed(list[ListedGroup], f"{api.course}/assignment_groups")
            groups = {one.id: one.name for one in listed}
        theirs = parse(Assignment, activity.settings) if activity else None
        return steps_to_column(
            self.label, self._own.assignment if self._own else None, theirs, groups
        )

    def steps_back(self, activity: Activity) -> list[Step]:
        theirs = parse(Assignment, activity.settings)
        return steps_to_activity(self.label, self._own.assignment if self._own else None, theirs)

    def grades_in(self, activity: Activity) -> dict[str, Decimal]:
        if not self._connector or activity.kind != ActivityKind.ASSIGNMENT:
            return {}
        path = self._connector.submissions(activity).path
        listed = self._connector.client.all(list[_Scored], path)
        return {one.user_id: one.score for one in listed if one.score is not None}

    def why_hidden(self, recipient: Recipient) -> str:
        if not (self._connector and recipient.person.lms_id):
            return super().why_hidden(recipient)
        try:
            candidates = self._namesakes
        except _Concluded:
            candidates = list(map(self._connector.submissions, self._connector.named(self._name)))
        if not candidates:
            return super().why_hidden(recipient)
        return next(filter(None, (one.why_hidden_from(recipient.person) for one in candidates)), "")

    def open(self, out_of: Decimal) -> None:
        super().open(out_of)
        # It may only now be there, or have another maximum.
        vars(self).pop("_namesakes", None)

    def delete_if_empty(self) -> None:
        """Deleting takes the assignment with it, and any grade that results leave out."""
        own = self._own
        if own and not own.course.shows_only_own_sections:
            listed = own.client.all(list[GradedSubmission], own.path)
            if not any(one.excused or one.score is not None for one in listed):
                super().delete_if_empty()

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        fields, _ = super().wanted(recipient, grade)
        comment = plain_comment(fields.pop(COMMENT))
        return fields, comment

    def read(self, recipient: Recipient) -> Entry:
        result = super().read(recipient)
        comments, own = [result.fields[COMMENT]], self._own
        if not (own and own.activity.max_points and recipient.person.lms_id):
            return Entry({GRADE: result.fields[GRADE]}, comments, raw=result.raw)
        submission = own.of(GradedSubmission, recipient.person)
        require(submission, "entered_score")
        score = submission.entered_score
        return Entry(
            {GRADE: points_field(score and score * recipient.out_of / own.activity.max_points)},
            comments,
            warning=_("They are excused in Canvas.") if submission.excused else "",
            hidden=own.why_hidden(submission),
            raw=result.raw,
        )

    def extras(self, entry: Entry, fields: Fields, comment: str) -> dict[str, Any]:
        submission = {
            "new_submission": False,
            # A typed grade gives way only if the instructor has been shown it.
            "prioritize_non_tool_grade": not (entry.raw or entry.fields[GRADE]),
        }
        said = {"comment": comment} if comment else {}
        return {"https://canvas.instructure.com/lti/submission": submission} | said
