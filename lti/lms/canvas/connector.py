from collections.abc import Iterator
from functools import cached_property
from urllib.parse import quote

from django.utils.translation import gettext as _

from essaygrade.courses.models import User
from lti.lms.canvas.assignments import assignment_work, is_resubmitted, submissions_path
from lti.lms.canvas.classic_quizzes import QuestionGrades, quiz_work
from lti.lms.canvas.client import CanvasClient
from lti.lms.canvas.grades import AssignmentGrades
from lti.lms.canvas.new_quizzes import new_quiz_work
from lti.lms.canvas.replies import Assignment, AssignmentKind, Identified, Submission, require
from lti.lms.connector import Activity, Connector, Pull, Work
from lti.lms.gradebook import Gradebook, Recipient, rounded
from lti.models import ActivityKind, CourseLink
from lti.protocol.replies import Json, needed, parse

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
        path = f"/api/v1/courses/lti_context_id:{quote(self.link.context_id, '')}"
        return f"/api/v1/courses/{self.client.get(Identified, path).id}"

    def activities(self) -> list[Activity]:
        return [
            _activity(kind, one)
            for one in self.client.all(list[Json], f"{self.course}/assignments")
            if (kind := _kind(parse(AssignmentKind, one)))
        ]

    def work(self, activity: Activity, pull: Pull) -> Iterator[Work]:
        return _READERS[activity.kind](self.client, self.course, activity, pull)

    def has_newer_work(self, activity: Activity, recipient: Recipient) -> bool:
        path = f"{submissions_path(self.course, activity)}/{recipient.person.lms_id}"
        return is_resubmitted(recipient, self.client.get(Submission, path))

    def gradebook(self, activity: Activity, column: Gradebook) -> Gradebook:
        if activity.kind == ActivityKind.QUIZ:
            return QuestionGrades(self.client, self.course, activity)
        assignment = parse(Assignment, activity.settings)
        if activity.kind == ActivityKind.NEW_QUIZ:
            reason = _(
                "Canvas has no way for a tool to mark a New Quiz's question, so the quiz itself "
                "stays ungraded there. The total is your marks plus Canvas's own, as of the last "
                "pull, for the other questions. Leave the quiz out of the final grade, or it "
                "counts twice."
            )
        elif assignment.moderated_grading:
            reason = _("This assignment's grading is moderated, so it is left as it is.")
        elif not _is_in_points(assignment):
            reason = _("This assignment is not graded in points, so it is left as it is.")
        else:
            return AssignmentGrades(self.client, self.course, activity)
        column.notes.insert(0, reason)
        return column


def _kind(assignment: AssignmentKind) -> ActivityKind | None:
    if assignment.is_quiz_lti_assignment:
        return ActivityKind.NEW_QUIZ
    if assignment.quiz_id:
        return ActivityKind.QUIZ
    types = needed(assignment.submission_types, "submission_types")
    return ActivityKind.ASSIGNMENT if _HANDED_IN & set(types) else None


def _activity(kind: ActivityKind, settings: Json) -> Activity:
    one = parse(Assignment, settings)
    maximum = rounded(one.points_possible) if one.points_possible else None
    return Activity(kind, one.id, one.name, maximum, one.anonymize_students, settings)


def _is_in_points(assignment: Assignment) -> bool:
    require(assignment, "grading_type")
    return assignment.grading_type in _IN_POINTS and bool(assignment.points_possible)
