"""What is read of Canvas's REST API and OAuth, by Canvas's own names."""

from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from essaygrade.core.shapes import Flag, Id, Many, Maybe, Number, NumberOrNone, Shape, Text
from lti.protocol.replies import Token, unexpected

T = TypeVar("T")


def require(reply: Shape, name: str) -> None:
    """Refuse a reply without this field, where leaving it out must not pass for null."""
    if name not in reply.model_fields_set:
        raise unexpected(name)


def _not_null(given: Any) -> Any:
    if given is None:
        raise ValueError
    return given


Included = Annotated[T | None, BeforeValidator(_not_null)]
"""A part asked for with include[]. It is None only if Canvas left it out."""


class Identified(Shape):
    id: Id


class Permission(Token):
    refresh_token: str
    user: Identified


class OauthError(Shape):
    error: Any = None


class AssignmentKind(Shape):
    is_quiz_lti_assignment: Flag = False
    quiz_id: Maybe[Id] = None
    submission_types: list[Text] | None = None


class Assignment(AssignmentKind):
    id: Id
    name: Text
    description: Text = ""
    points_possible: NumberOrNone
    grading_type: Text = ""
    group_category_id: Maybe[Id] = None
    grade_group_students_individually: Flag = False
    anonymize_students: Flag = False
    moderated_grading: Flag = False
    post_manually: Flag = False

    @property
    def shares_grades(self) -> bool:
        return bool(self.group_category_id) and not self.grade_group_students_individually


class GroupName(Shape):
    id: Maybe[Id]
    name: Text = ""


class ListedGroup(Identified):
    name: Text


class Attachment(Shape):
    display_name: str | None = None
    url: str | None = None
    size: int | None = None
    content_type: Text = Field("", alias="content-type")


class Submission(Shape):
    attempt: int | None


class ListedSubmission(Submission):
    user_id: Id
    anonymous_id: Text = ""


class HandedIn(ListedSubmission):
    submitted_at: Text = ""
    submission_type: Text = ""
    body: Text = ""
    attachments: Many[Attachment] = []
    group: Included[GroupName] = None


class _Comment(Shape):
    comment: Text


class GradedSubmission(Submission):
    excused: Flag = False
    score: NumberOrNone = None
    entered_score: NumberOrNone = None
    points_deducted: NumberOrNone = None
    is_posted: Annotated[bool, BeforeValidator(bool)] = Field(True, alias="posted_at")
    submission_comments: Included[list[_Comment]] = None


class Quiz(Shape):
    scoring_policy: Text


class QuizItem(Shape):
    """One question's answer and mark, in one attempt."""

    question_id: Id
    correct: Any = None
    """True or False if Canvas marked it, "undefined" until someone does, or another word."""
    points: NumberOrNone = None
    more_comments: Text = ""
    text: Any = None
    """Its form depends on the question's type. See Written."""


class QuizAttempt(Shape):
    id: int
    attempt: int
    score: NumberOrNone = None
    submission_data: list[QuizItem]


def _if_finished(given: Any) -> Any:
    is_unfinished = isinstance(given, dict) and not isinstance(given.get("submission_data"), list)
    return None if is_unfinished else given


class QuizSubmission(GradedSubmission):
    submission_history: Included[
        list[Annotated[QuizAttempt | None, BeforeValidator(_if_finished)]]
    ] = None


class ListedQuizSubmission(QuizSubmission, ListedSubmission):
    pass


class Question(Identified):
    question_type: Text
    question_text: Text = ""
    points_possible: NumberOrNone
    answers: Any = None
    """Their form depends on the question's type. See Written."""


class _Accepted(Shape):
    text: Text = ""
    weight: NumberOrNone = None


class Written(Shape):
    """An essay's or a short answer's text, with the answers that its question accepts."""

    text: Text
    answers: Many[_Accepted]


class _MultipleAttempts(Shape):
    score_to_keep: Text = ""


class _QuizSettings(Shape):
    multiple_attempts: Maybe[_MultipleAttempts] = None


class NewQuiz(Shape):
    quiz_settings: Maybe[_QuizSettings] = None

    @property
    def score_to_keep(self) -> str:
        attempts = self.quiz_settings.multiple_attempts if self.quiz_settings else None
        return attempts.score_to_keep if attempts else ""


class _ItemEntry(Shape):
    item_body: Text = ""


class NewQuizItem(Shape):
    entry: _ItemEntry
    points_possible: NumberOrNone


class Progress(Shape):
    id: Id | None = None
    workflow_state: Text = ""
    results: Any = None
    """Anything until it is completed. See Completed."""


class _Results(Shape):
    url: str


class Completed(Shape):
    results: _Results


class ReportStarted(Progress):
    """It is the progress, or holds it."""

    progress: Maybe[Progress] = None


class ReportAttempt(Shape):
    number: Maybe[int] = Field(alias="Attempt")


class ReportTotal(Shape):
    possible: Number = Field(alias="PointsPossible")
