"""What is read of Moodle's web services, by Moodle's own names.

Moodle sends a value that it declares required, but may send it as null.
"""

from typing import Annotated, Any

from pydantic import BeforeValidator

from essaygrade.core.shapes import Flag, Id, Many, Maybe, Number, NumberOrNone, Shape, Text
from lti.protocol.replies import Json


class _Warning(Shape):
    warningcode: Text = ""
    message: Text = ""


class Outcome(Shape):
    """What any reply may say of a failure."""

    errorcode: Text = ""
    message: Text = ""
    warnings: Many[_Warning] = []


class _Function(Shape):
    name: Text


class SiteInfo(Shape):
    fullname: Text
    release: Text = ""
    functions: Many[_Function] = []
    downloadfiles: Flag = False


class _Course(Shape):
    assignments: list[Json]


class Courses(Shape):
    courses: list[_Course]


class Quizzes(Shape):
    quizzes: list[Json]


class ListedActivity(Shape):
    id: Id
    course: Id
    name: Text
    grade: NumberOrNone
    blindmarking: Flag = False
    revealidentities: Flag = False


class _Config(Shape):
    subtype: Text
    plugin: Text
    name: Text
    value: Text


class Assignment(Shape):
    cmid: Id
    intro: Text = ""
    teamsubmission: Flag
    markingworkflow: Flag
    maxattempts: int | None
    attemptreopenmethod: Text
    configs: list[_Config]


class Quiz(Shape):
    grademethod: int | None


class _GradingArea(Shape):
    activemethod: Text = ""


class GradingAreas(Shape):
    areas: list[_GradingArea]


class Participant(Shape):
    id: int
    recordid: Id | None = None
    groupid: int | None = 0
    groupname: Text = ""


class File(Shape):
    filename: str | None = None
    fileurl: str | None = None
    filesize: int | None = None


class _FileArea(Shape):
    files: Many[File] = []


class Editor(Shape):
    text: Text
    format: int | None


class _Plugin(Shape):
    type: Text
    name: Text = ""
    editorfields: Many[Editor] = []
    fileareas: Many[_FileArea] = []


class SubmissionState(Shape):
    status: Text
    attemptnumber: int
    timemodified: int | None


class Submission(SubmissionState):
    userid: int
    groupid: int | None = None
    plugins: Many[_Plugin] = []


class _AssignmentSubmissions(Shape):
    submissions: list[Submission]


class Submissions(Shape):
    assignments: list[_AssignmentSubmissions]


class _LastAttempt(Shape):
    submission: Maybe[SubmissionState] = None
    teamsubmission: Maybe[SubmissionState] = None
    gradingstatus: Text = "notmarked"


class AttemptGrade(Shape):
    attemptnumber: int
    grade: Text
    """A number, which Points checks."""


class Points(Shape):
    """A grade, checked only once it is known to be the one wanted: a list has everyone's."""

    grade: NumberOrNone


class _Feedback(Shape):
    grade: Maybe[AttemptGrade] = None
    plugins: Many[_Plugin] = []


class _PreviousAttempt(Shape):
    grade: Maybe[AttemptGrade] = None
    feedbackplugins: Many[_Plugin] = []


class SubmissionStatus(Shape):
    lastattempt: Maybe[_LastAttempt] = None
    feedback: Maybe[_Feedback] = None
    previousattempts: Many[_PreviousAttempt] = []

    @property
    def latest(self) -> SubmissionState | None:
        last = self.lastattempt
        return (last.teamsubmission or last.submission) if last else None


class _ListedGrade(AttemptGrade):
    userid: Id
    timemodified: int | None


class _AssignmentGrades(Shape):
    grades: list[_ListedGrade]


class Grades(Shape):
    assignments: list[_AssignmentGrades]


class GradeCell(Shape):
    graderaw: NumberOrNone = None
    locked: Flag = False
    gradeislocked: Flag = False
    gradeisoverridden: Flag = False
    gradeishidden: Flag = False
    gradehiddenbydate: Flag = False


class _GradeItem(GradeCell):
    itemmodule: str | None
    iteminstance: Id | None
    itemnumber: int | None


class _UserGrades(Shape):
    gradeitems: list[_GradeItem]


class GradeReport(Shape):
    usergrades: list[_UserGrades]


class QuizAttempt(Shape):
    id: int
    attempt: int
    state: Text


class QuizAttempts(Shape):
    attempts: list[QuizAttempt]


class Question(Shape):
    type: Text
    maxmark: Number
    mark: Text = ""
    """Formatted for display, in Moodle's language."""
    state: Text = ""
    html: Text = ""
    responsefileareas: Many[_FileArea] = []


def _unless_description(given: Any) -> Any:
    if given is None:
        # Passing over a question would change the total.
        raise ValueError
    return None if isinstance(given, dict) and given.get("type") == "description" else given


class Review(Shape):
    questions: list[Annotated[Question | None, BeforeValidator(_unless_description)]]
