from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import quote

from django.utils.translation import gettext as _

from essaygrade.answers.records import Counting
from essaygrade.courses.models import Person, User
from essaygrade.grading.release.counting import rounded
from lti.lms.absence import Enquiry
from lti.lms.canvas.absences import CanvasEnquiry
from lti.lms.canvas.assignments import assignment_work, is_resubmitted
from lti.lms.canvas.client import CanvasClient
from lti.lms.canvas.grades import AssignmentGrades
from lti.lms.canvas.quizzes.classic import ClassicQuiz
from lti.lms.canvas.quizzes.classic_grades import QuestionGrades
from lti.lms.canvas.quizzes.new import NewQuiz
from lti.lms.canvas.quizzes.new_grades import NewQuizGrades
from lti.lms.canvas.replies import Assignment, AssignmentKind, Course, Submission, require
from lti.lms.canvas.rubrics import RubricGrades, rubric_of
from lti.lms.canvas.submissions import Submissions
from lti.lms.connector import Activity, Connector, Pull, Work
from lti.lms.gradebook import Gradebook, Part, Recipient
from lti.lms.rubrics import Rubric, criteria_from
from lti.models import ActivityKind, CourseLink
from lti.protocol.replies import Json, needed, parse

_HANDED_IN = {"online_text_entry", "online_upload"}
_IN_POINTS = {"points", "percent", "letter_grade", "gpa_scale"}


class CanvasConnector(Connector):
    def __init__(self, link: CourseLink, user: User, *, retries: bool) -> None:
        super().__init__(link, user, retries=retries)
        self.client = CanvasClient(link.platform, user, retries=retries)
        self._quizzes: dict[str, ClassicQuiz | NewQuiz] = {}

    @cached_property
    def details(self) -> Course:
        """The course, by the signed context ID. A teacher can edit a custom parameter."""
        path = f"/api/v1/courses/lti_context_id:{quote(self.link.context_id, '')}"
        return self.client.get(Course, path, **{"include[]": "concluded"})

    @property
    def course(self) -> str:
        """Its API path."""
        return f"/api/v1/courses/{self.details.id}"

    def activities(self) -> list[Activity]:
        return [
            _activity(kind, one)
            for one in self._assignments()
            if (kind := _kind(parse(AssignmentKind, one)))
        ]

    def named(self, text: str) -> list[Activity]:
        """The assignments of any kind that have this text in their names."""
        found = self._assignments(search_term=text)
        return [_activity(ActivityKind.ASSIGNMENT, one) for one in found]

    def submissions(self, activity: Activity) -> Submissions:
        return Submissions(self.client, self.details, activity)

    def work(self, activity: Activity, pull: Pull) -> Iterator[Work]:
        quiz = self._quiz(activity)
        return quiz.work(pull) if quiz else assignment_work(self.submissions(activity), pull)

    def rubric(self, activity: Activity) -> Rubric | None:
        return rubric_of(activity)

    def hides_grades(self, activity: Activity, person: Person) -> bool:
        return bool(self.submissions(activity).why_hidden_from(person))

    def enquiry(self, activity: Activity) -> Enquiry:
        return CanvasEnquiry(self.submissions(activity))

    def counting(self, activity: Activity) -> Counting:
        quiz = self._quiz(activity)
        return quiz.counting if quiz else super().counting(activity)

    def current_parts(self, activity: Activity, recipient: Recipient) -> list[Sequence[Part]]:
        quiz = self._quiz(activity)
        return quiz.current_parts(recipient) if quiz else super().current_parts(activity, recipient)

    def has_newer_work(self, activity: Activity, recipient: Recipient) -> bool:
        # A Classic Quiz's grades never go to the column.
        submission = self.submissions(activity).of(Submission, recipient.person)
        if isinstance(quiz := self._quiz(activity), NewQuiz):
            return quiz.has_unpulled(recipient, submission)
        return is_resubmitted(recipient, submission)

    def gradebook(self, activity: Activity, column: Gradebook) -> Gradebook:
        if reason := why_column(activity):
            column.notes.insert(0, reason)
            return column
        quiz = self._quiz(activity)
        if isinstance(quiz, ClassicQuiz):
            return QuestionGrades(quiz)
        if quiz:
            return NewQuizGrades(quiz)
        criteria = criteria_from(self.link, activity.id)
        if criteria and (rubric := rubric_of(activity)):
            return RubricGrades(self.submissions(activity), rubric, criteria)
        return AssignmentGrades(self.submissions(activity))

    def _assignments(self, **query: str) -> list[Json]:
        # Otherwise a teacher is given the latest of the overrides' due dates.
        query |= {"override_assignment_dates": "false"}
        return self.client.all(list[Json], f"{self.course}/assignments", **query)

    def _quiz(self, activity: Activity) -> ClassicQuiz | NewQuiz | None:
        if activity.kind != ActivityKind.ASSIGNMENT and activity.id not in self._quizzes:
            engine = ClassicQuiz if activity.kind == ActivityKind.QUIZ else NewQuiz
            self._quizzes[activity.id] = engine(self.submissions(activity))
        return self._quizzes.get(activity.id)


def why_column(activity: Activity) -> str:
    """Why the activity cannot take our grades itself, or ""."""
    if activity.kind == ActivityKind.QUIZ:
        return ""
    assignment = parse(Assignment, activity.settings)
    if assignment.moderated_grading:
        return _("This assignment's grading is moderated, so it is left as it is.")
    require(assignment, "grading_type")
    if assignment.grading_type not in _IN_POINTS or not assignment.points_possible:
        return _("This assignment is not graded in points, so it is left as it is.")
    return ""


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
