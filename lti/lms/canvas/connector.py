from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any
from urllib.parse import quote

from django.utils.translation import gettext as _

from essaygrade.courses.models import User
from lti.lms.canvas.assignments import assignment_work, is_resubmitted, submissions_path
from lti.lms.canvas.classic_quizzes import QuestionGrades, quiz_work
from lti.lms.canvas.client import CanvasClient
from lti.lms.canvas.grades import AssignmentGrades
from lti.lms.canvas.new_quizzes import new_quiz_work
from lti.lms.connector import Activity, Connector, Pull, Work
from lti.lms.gradebook import Gradebook, Recipient, rounded
from lti.models import ActivityKind, CourseLink

_HANDED_IN = {"online_text_entry", "online_upload"}
_IN_POINTS = {"points", "percent", "letter_grade", "gpa_scale"}
_READERS = {
    ActivityKind.ASSIGNMENT: assignment_work,
    ActivityKind.QUIZ: quiz_work,
    ActivityKind.NEW_QUIZ: new_quiz_work,
}


class CanvasConnector(Connector):
    def __init__(self, link: CourseLink, user: User, *, retries: bool) -> None:
        super().__init__(link, user, retries=retries)
        self.client = CanvasClient(link.platform, user, retries=retries)

    @cached_property
    def course(self) -> str:
        """Its API path, by the signed context ID. A teacher can edit a custom parameter."""
        found = self.client.get(f"/api/v1/courses/lti_context_id:{quote(self.link.context_id, '')}")
        return f"/api/v1/courses/{found['id']}"

    def activities(self) -> list[Activity]:
        return [
            Activity(
                kind,
                str(one["id"]),
                one["name"],
                rounded(Decimal(str(one["points_possible"]))) if one["points_possible"] else None,
                bool(one.get("anonymize_students")),
                one,
            )
            for one in self.client.all(f"{self.course}/assignments")
            if (kind := _kind(one))
        ]

    def work(self, activity: Activity, pull: Pull) -> Iterator[Work]:
        return _READERS[activity.kind](self.client, self.course, activity, pull)

    def has_newer_work(self, activity: Activity, recipient: Recipient) -> bool:
        path = f"{submissions_path(self.course, activity)}/{recipient.person.lms_id}"
        return is_resubmitted(recipient, self.client.get(path))

    def gradebook(self, activity: Activity, column: Gradebook) -> Gradebook:
        if activity.kind == ActivityKind.QUIZ:
            return QuestionGrades(self.client, self.course, activity)
        if activity.kind == ActivityKind.NEW_QUIZ:
            reason = _(
                "Canvas has no way for a tool to mark a New Quiz's question, so the quiz itself "
                "stays ungraded there. The total is your marks plus Canvas's own, as of the last "
                "pull, for the other questions. Leave the quiz out of the final grade, or it "
                "counts twice."
            )
        elif activity.settings.get("moderated_grading"):
            reason = _("This assignment's grading is moderated, so it is left as it is.")
        elif activity.settings["grading_type"] not in _IN_POINTS or activity.max_points is None:
            reason = _("This assignment is not graded in points, so it is left as it is.")
        else:
            return AssignmentGrades(self.client, self.course, activity)
        column.notes.insert(0, reason)
        return column


def _kind(assignment: dict[str, Any]) -> ActivityKind | None:
    if assignment.get("is_quiz_lti_assignment"):
        return ActivityKind.NEW_QUIZ
    if assignment.get("quiz_id"):
        return ActivityKind.QUIZ
    return ActivityKind.ASSIGNMENT if _HANDED_IN & set(assignment["submission_types"]) else None
