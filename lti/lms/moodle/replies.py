"""What is read of Moodle's web services, by Moodle's own names.

Moodle sends a value that it declares required, but may send it as null.
"""

import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator

from essaygrade.core.shapes import Flag, Id, Many, Maybe, Number, NumberOrNone, Shape, Text
from lti.protocol.replies import Json

Time = Annotated[
    datetime | None, BeforeValidator(lambda given: None if given in (0, "0") else given)
]
"""Moodle sends seconds since 1970, or 0 for no date."""


class _Warning(Shape):
    item: Text = ""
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
    userid: Id = ""

    @property
    def version(self) -> tuple[int, ...]:
        """Such as (4, 5), or () if it is not told."""
        found = re.match(r"(\d+)\.(\d+)", self.release)
        return tuple(map(int, found.groups())) if found else ()

    def offers(self, function: str) -> bool:
        return any(one.name == function for one in self.functions)


class File(Shape):
    filename: str | None = None
    fileurl: str | None = None
    filesize: int | None = None


class _CourseSettings(Shape):
    visible: Flag = False
    showgrades: Flag = False


class CoursesByField(Shape):
    courses: list[_CourseSettings]


class Module(Shape):
    id: Id
    visible: Flag
    availability: Text = ""
    """A Restriction, as JSON."""


class Section(Shape):
    modules: Many[Module] = []


class Restriction(Shape):
    """One condition on access, or with `op` a set of them."""

    op: Text = ""
    c: Many["Restriction"] = []
    show: bool = True
    showc: Many[bool] = []
    type: Text = ""
    d: Text = ""
    t: int = 0


class _Course(Shape):
    assignments: list[Json]


class Courses(Shape):
    courses: list[_Course]
    warnings: Many[_Warning] = []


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
    duedate: Time = None
    intro: Text = ""
    activity: Text | None = None
    introattachments: Many[File] = []
    teamsubmission: Flag
    markingworkflow: Flag
    markingallocation: Flag = False
    markinganonymous: Flag = False
    markercount: int | None = None
    maxattempts: int | None
    attemptreopenmethod: Text
    configs: list[_Config]

    @property
    def allocates_markers(self) -> bool:
        return self.markingworkflow and self.markingallocation


class Quiz(Shape):
    grademethod: int | None
    timeclose: Time = None
    preferredbehaviour: Text = ""


class Override(Shape):
    userid: Id | None = None
    timeclose: int | None = None
    """0 lifts the date, and null leaves it."""


class Overrides(Shape):
    overrides: list[Override]


class Participant(Shape):
    id: int
    recordid: Id | None = None
    groupid: int | None = 0
    groupname: Text = ""


class ParticipantDates(Shape):
    duedate: Time


class UserFlag(Shape):
    userid: int
    extensionduedate: Time = None
    allocatedmarker: int | None = None


class _AssignmentFlags(Shape):
    userflags: list[UserFlag]


class UserFlags(Shape):
    assignments: list[_AssignmentFlags]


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
    id: Id
    attemptnumber: int
    grader: Id | None = None
    grade: Text
    """A number, which Points checks."""


class Points(Shape):
    """A grade, checked only once it is known to be the one wanted: a list has everyone's."""

    grade: NumberOrNone


class _Feedback(Shape):
    grade: Maybe[AttemptGrade] = None
    plugins: Many[_Plugin] = []


class _PreviousAttempt(Shape):
    submission: Maybe[SubmissionState] = None
    grade: Maybe[AttemptGrade] = None
    feedbackplugins: Many[_Plugin] = []


class _Attachments(Shape):
    intro: Many[File] = []


class AssignmentData(Shape):
    activity: Text = ""
    attachments: Maybe[_Attachments] = None


class SubmissionStatus(Shape):
    assignmentdata: Maybe[AssignmentData] = None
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


class GradeItem(Shape):
    """A column of the gradebook, with one student's grade in it."""

    id: Id
    itemtype: Text
    itemmodule: str | None
    iteminstance: Id | None
    itemnumber: int | None
    categoryid: Id | None = None
    grademax: NumberOrNone = None
    graderaw: NumberOrNone = None
    weightraw: NumberOrNone = None
    status: Text = ""
    """Why its weight is not the usual one: "novalue", "dropped" or "extra"."""
    locked: Flag = False
    gradeislocked: Flag = False
    gradeisoverridden: Flag = False
    gradeishidden: bool | None = None
    """None if the course's user report is set to show no grades."""


class GradeCategory(Shape):
    """Or, as the child of one, a column."""

    id: Id
    name: Text
    iscategory: Flag
    children: Many["GradeCategory"] = []


class _UserGrades(Shape):
    gradeitems: list[GradeItem]


class GradeReport(Shape):
    usergrades: list[_UserGrades]


class QuizAttempt(Shape):
    id: int
    attempt: int
    state: Text
    timefinish: Time = None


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


class _ReviewedAttempt(Shape):
    sumgrades: NumberOrNone = None
    """Unrounded, but null until every question has a mark."""


class Review(Shape):
    attempt: Maybe[_ReviewedAttempt] = None
    questions: list[Annotated[Question | None, BeforeValidator(_unless_description)]]
