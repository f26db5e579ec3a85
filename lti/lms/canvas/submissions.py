"""One Canvas assignment's submissions. A quiz and the tool's own column are assignments too."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TypeVar

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from essaygrade.courses.models import Person
from lti.lms.absence import Circumstances
from lti.lms.canvas.client import CanvasClient
from lti.lms.canvas.replies import (
    Assignment,
    Course,
    GradedSubmission,
    ListedSubmission,
    Submission,
)
from lti.lms.connector import Activity, Pull
from lti.protocol.replies import parse

T = TypeVar("T")
Listed = TypeVar("Listed", bound=ListedSubmission)

# Canvas allows a quiz this much, since one that is handed in by its timer arrives a little after.
_GRACE = timedelta(minutes=1)


class Submissions:
    def __init__(self, client: CanvasClient, course: Course, activity: Activity) -> None:
        self.client, self.course, self.activity = client, course, activity
        self.assignment = parse(Assignment, activity.settings)
        self.path = f"/api/v1/courses/{course.id}/assignments/{activity.id}/submissions"

    def all(self, shape: type[list[Listed]], pull: Pull, *parts: str) -> list[Listed]:
        listed = self.client.all(shape, self.path, **_including(parts))
        if self.course.shows_only_own_sections:
            for _unlisted in pull.people.keys() - {one.user_id for one in listed}:
                pull.note(_("Left out, as Canvas shows you only the students of your own sections"))
        return listed

    def of(self, shape: type[T], person: Person, *parts: str) -> T:
        path = f"{self.path}/{person.lms_id}"
        return self.client.get(shape, path, **_including([*parts, "visibility"]))

    def why_hidden(self, submission: GradedSubmission) -> str:
        if not self.assignment.published:
            return _("Canvas hides this grade until you publish the assignment.")
        if not submission.assignment_visible:
            return _("Canvas hides this grade, since the work is no longer assigned to them.")
        return "" if submission.is_posted else _("Canvas hides this grade until you post it.")

    def why_hidden_from(self, person: Person) -> str:
        return self.why_hidden(self.of(GradedSubmission, person))

    def alias(self, user_id: str, anonymous_id: str = "") -> str:
        """The stand-in for an author's name, or "" if marking is not anonymous.

        Canvas gives its own `anonymous_id` to administrators only.
        """
        if not self.activity.is_anonymous:
            return ""
        ours = salted_hmac("canvas.anonymous", f"{self.activity.id}:{user_id}").hexdigest()
        return f"anon_{anonymous_id or ours[:6]}"

    def circumstances(
        self, submission: Submission, earlier: datetime | None = None
    ) -> Circumstances:
        """Those of the latest attempt, or of one that was handed in `earlier`."""
        usual, own = self.assignment.due_at, submission.cached_due_date
        # Canvas's word is on the latest attempt, and a teacher may have overruled it.
        is_late = submission.late and (not earlier or bool(own and earlier > own + _GRACE))
        submitted = earlier or submission.submitted_at
        if self.activity.is_anonymous:
            # A due date of their own would tell who they are.
            return Circumstances(submitted, usual, is_late=is_late)
        return Circumstances(
            submitted, own, own if own and usual and own > usual else None, is_late
        )


def _including(parts: Sequence[str]) -> dict[str, Sequence[str]]:
    return {"include[]": parts}
