from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from essaygrade.answers.readers import html_text
from essaygrade.answers.records import Counting
from essaygrade.courses.models import User
from lti.lms.connector import Activity, Connector, Pull, Work
from lti.lms.gradebook import Gradebook, Part, Recipient, rounded
from lti.lms.moodle.assignments import assignment_work, is_superseded, submission_status
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.grades import AssignmentGrades
from lti.lms.moodle.quizzes import counting_of, has_later_attempt, parts_of, quiz_work, review
from lti.lms.moodle.replies import Assignment, Courses, GradingAreas, ListedActivity, Quizzes
from lti.models import ActivityKind, CourseLink
from lti.protocol.replies import parse


class MoodleConnector(Connector):
    def __init__(self, link: CourseLink, user: User, *, retries: bool) -> None:
        super().__init__(link, user, retries=retries)
        self._client = MoodleClient(link.platform, retries=retries)
        # The signed context ID. A custom parameter is whatever a teacher typed.
        self._course_id = link.context_id

    def activities(self) -> list[Activity]:
        ids = [self._course_id]
        courses = self._client.read(
            Courses, "mod_assign_get_assignments", courseids=ids, includenotenrolledcourses=1
        ).courses
        quizzes = self._client.read(Quizzes, "mod_quiz_get_quizzes_by_courses", courseids=ids)
        listed = [(ActivityKind.ASSIGNMENT, one) for each in courses for one in each.assignments]
        listed += [(ActivityKind.QUIZ, one) for one in quizzes.quizzes]
        return [
            Activity(
                kind,
                one.id,
                html_text(one.name),
                # A negative grade names a scale.
                rounded(one.grade) if one.grade and one.grade > 0 else None,
                one.blindmarking and not one.revealidentities,
                settings,
            )
            for kind, settings in listed
            if (one := parse(ListedActivity, settings)).course == self._course_id
        ]

    def work(self, activity: Activity, pull: Pull) -> Iterator[Work]:
        read = quiz_work if activity.kind == ActivityKind.QUIZ else assignment_work
        return read(self._client, activity, pull)

    def has_newer_work(self, activity: Activity, recipient: Recipient) -> bool:
        if activity.kind == ActivityKind.QUIZ:
            return has_later_attempt(self._client, activity, recipient)
        status = submission_status(self._client, activity, recipient.person)
        return is_superseded(recipient.attempt, status.latest)

    def counting(self, activity: Activity) -> Counting:
        return counting_of(activity) if activity.kind == ActivityKind.QUIZ else Counting.LAST

    def current_parts(self, activity: Activity, recipient: Recipient) -> list[Sequence[Part]]:
        return [parts_of(review(self._client, one.key["id"])) for one in recipient.attempts]

    def gradebook(self, activity: Activity, column: Gradebook) -> Gradebook:
        if activity.kind == ActivityKind.QUIZ:
            reason = _(
                "Moodle has no way for a tool to mark a quiz question, so the quiz itself stays "
                "ungraded there. The total is your marks plus Moodle's own for the other "
                "questions. Give the quiz a weight of zero in the gradebook, or it counts twice."
            )
        elif activity.max_points is None:
            reason = _("This assignment is not graded in points, so it is left as it is.")
        elif self._has_marking_form(activity):
            reason = _(
                "This assignment is graded by a rubric or marking guide, whose grade a plain "
                "number would erase, so it is left as it is. Give it a weight of zero."
            )
        else:
            return AssignmentGrades(self._client, self._course_id, activity)
        column.notes.insert(0, reason)
        return column

    def _has_marking_form(self, activity: Activity) -> bool:
        areas = self._client.read(
            GradingAreas,
            "core_grading_get_definitions",
            cmids=[parse(Assignment, activity.settings).cmid],
            areaname="submissions",
        ).areas
        return any(area.activemethod for area in areas)
