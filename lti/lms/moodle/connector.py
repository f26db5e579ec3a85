from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from essaygrade.answers.readers import html_text
from essaygrade.answers.records import Counting
from essaygrade.courses.models import Person, User
from essaygrade.grading.release.counting import rounded
from lti.lms.absence import Enquiry
from lti.lms.connector import Activity, Connector, Pull, Work
from lti.lms.gradebook import Gradebook, Part, Recipient
from lti.lms.moodle import plugin
from lti.lms.moodle.absences import enquiry_for
from lti.lms.moodle.assignments import assignment_work, is_superseded, submission_status
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.grades import AssignmentGrades
from lti.lms.moodle.quizzes import counting_of, current_parts, has_unpulled_attempt, quiz_work
from lti.lms.moodle.replies import Assignment, Courses, ListedActivity, Quizzes
from lti.lms.moodle.rubrics import RubricGrades, marking_form, why_not_filled
from lti.lms.moodle.visibility import UserReport
from lti.lms.rubrics import Rubric, criteria_from
from lti.models import ActivityKind, CourseLink
from lti.protocol.replies import parse

_TO_SEE_EVERY_ASSIGNMENT = (
    "mod/assign:view",
    "moodle/course:viewhiddenactivities",
    "moodle/course:ignoreavailabilityrestrictions",
)


class MoodleConnector(Connector):
    def __init__(self, link: CourseLink, user: User, *, retries: bool) -> None:
        super().__init__(link, user, retries=retries)
        self._client = MoodleClient(link.platform, retries=retries)
        # The signed context ID. A custom parameter is whatever a teacher typed.
        self._course_id = link.context_id
        self._quiz_grades: dict[str, plugin.QuizGrades] = {}

    def activities(self) -> list[Activity]:
        ids = [self._course_id]
        courses = self._client.read(
            Courses, "mod_assign_get_assignments", courseids=ids, includenotenrolledcourses=1
        )
        if courses.warnings:
            # If these are there, the assignment that was left out is being deleted.
            self._client.require(self._course_id, _TO_SEE_EVERY_ASSIGNMENT)
        quizzes = self._client.read(Quizzes, "mod_quiz_get_quizzes_by_courses", courseids=ids)
        listed = [
            (ActivityKind.ASSIGNMENT, one) for each in courses.courses for one in each.assignments
        ]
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
        if activity.kind == ActivityKind.QUIZ:
            read = plugin.quiz_work if plugin.is_installed(self._client) else quiz_work
            return read(self._client, activity, pull)
        return assignment_work(self._client, self._course_id, activity, pull)

    def rubric(self, activity: Activity) -> Rubric | None:
        form = marking_form(self._client, activity)
        return form.rubric if form else None

    def has_newer_work(self, activity: Activity, recipient: Recipient) -> bool:
        if activity.kind == ActivityKind.QUIZ:
            return has_unpulled_attempt(self._client, activity, recipient)
        status = submission_status(self._client, activity, recipient.person)
        return is_superseded(recipient.attempt, status.latest)

    def hides_grades(self, activity: Activity, person: Person) -> bool:
        report = UserReport(self._client, self._course_id, person.lms_id)
        item = report.of_activity(activity.kind, activity.id)
        return activity.is_anonymous or bool(item and item.gradeishidden is not False)

    def enquiry(self, activity: Activity) -> Enquiry:
        return enquiry_for(self._client, activity)

    def counting(self, activity: Activity) -> Counting:
        return counting_of(activity) if activity.kind == ActivityKind.QUIZ else Counting.LAST

    def current_parts(self, activity: Activity, recipient: Recipient) -> list[Sequence[Part]]:
        if activity.id in self._quiz_grades:
            return self._quiz_grades[activity.id].current_parts(recipient)
        return current_parts(self._client, activity, recipient)

    def gradebook(self, activity: Activity, column: Gradebook) -> Gradebook:
        if activity.kind == ActivityKind.QUIZ and plugin.is_installed(self._client):
            # Kept, so that `current_parts` shares what it has preloaded.
            self._quiz_grades[activity.id] = plugin.QuizGrades(self._client, activity)
            return self._quiz_grades[activity.id]
        if activity.kind == ActivityKind.QUIZ:
            reason = _(
                "Without essaygrade's plugin, Moodle has no way for a tool to mark a quiz "
                "question, so the quiz itself stays ungraded there. The total is your marks plus "
                "Moodle's own for the other questions."
            )
        elif activity.max_points is None:
            reason = _("This assignment is not graded in points, so it is left as it is.")
        elif self._may_have_several_markers(activity):
            reason = _(
                "Moodle may work out this assignment's grade from several markers' marks, and "
                "would then replace a grade from here, so it is left as it is."
            )
        elif form := marking_form(self._client, activity):
            criteria = list(criteria_from(self.link, activity.id))
            if not (reason := why_not_filled(self._client, self._course_id, form, criteria)):
                return RubricGrades(self._client, self._course_id, activity, form, criteria)
        else:
            return AssignmentGrades(self._client, self._course_id, activity)
        column.notes.insert(0, reason)
        return column

    def _may_have_several_markers(self, activity: Activity) -> bool:
        settings = parse(Assignment, activity.settings)
        if not settings.allocates_markers:
            return False
        if settings.markercount is None:
            # They came with 5.2, whose web service need not tell of them.
            return self._client.site.version >= (5, 2)
        return settings.markercount > 1
