"""What is read of Canvas's REST API and OAuth, by Canvas's own names."""

from typing import Annotated, Any, TypeVar

from pydantic import AwareDatetime, BeforeValidator, Field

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


class _Enrollment(Shape):
    limit_privileges_to_course_section: Flag = False


class Course(Identified):
    workflow_state: Text = ""
    concluded: Flag = False
    enrollments: Many[_Enrollment] = []
    """Those of whoever asks."""

    @property
    def is_over(self) -> bool:
        return self.concluded or self.workflow_state == "completed"

    @property
    def shows_only_own_sections(self) -> bool:
        limits = [one.limit_privileges_to_course_section for one in self.enrollments]
        return bool(limits) and all(limits)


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
    published: Flag = False
    due_at: Maybe[AwareDatetime] = None
    assignment_group_id: Maybe[Id] = None
    omit_from_final_grade: Flag = False

    @property
    def shares_grades(self) -> bool:
        return bool(self.group_category_id) and not self.grade_group_students_individually


class _Rating(Shape):
    id: Id
    points: Number
    description: Text = ""
    long_description: Text = ""


class RubricCriterion(Shape):
    id: Id
    points: NumberOrNone = None
    description: Text = ""
    long_description: Text = ""
    criterion_use_range: Flag = False
    ignore_for_scoring: Flag = False
    ratings: Many[_Rating] = []


class RubricSettings(Shape):
    """A part of an assignment that is read only where it is used."""

    rubric: Many[RubricCriterion] = []
    use_rubric_for_grading: Flag = False
    free_form_criterion_comments: Flag = False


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
    submitted_at: Maybe[AwareDatetime] = None
    cached_due_date: Maybe[AwareDatetime] = None
    """The student's own."""
    late: Flag = False


class ListedSubmission(Submission):
    user_id: Id
    anonymous_id: Text = ""


class HandedIn(ListedSubmission):
    submission_type: Text = ""
    body: Text = ""
    attachments: Many[Attachment] = []
    group: Included[GroupName] = None


class _Comment(Shape):
    comment: Text


class _Rated(Shape):
    rating_id: Id | None = None
    points: NumberOrNone = None
    comments: Text = ""


class GradedSubmission(Submission):
    excused: Flag = False
    score: NumberOrNone = None
    entered_score: NumberOrNone = None
    points_deducted: NumberOrNone = None
    is_posted: Annotated[bool, BeforeValidator(bool)] = Field(False, alias="posted_at")
    assignment_visible: Flag = True
    grader_id: int | None = None
    """Below zero if a tool or a quiz gave the grade."""
    submission_comments: Included[list[_Comment]] = None
    rubric_assessment: Maybe[dict[str, _Rated]] = None
    """By criterion. Canvas leaves it out until there is one."""
