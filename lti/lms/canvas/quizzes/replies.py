"""What is read of the two quiz engines' replies, by Canvas's own names."""

from typing import Annotated, Any

from pydantic import AwareDatetime, BeforeValidator, Field

from essaygrade.core.shapes import Flag, Id, Many, Maybe, Number, NumberOrNone, Shape, Text
from lti.lms.canvas.replies import GradedSubmission, Identified, Included, ListedSubmission


class ClassicSettings(Shape):
    scoring_policy: Text
    allowed_attempts: int | None = None
    hide_results: Text
    one_time_results: Flag = False


class QuizItem(Shape):
    """One question's answer and mark, in one attempt."""

    question_id: Id
    correct: Any = None
    """True or False if Canvas marked it, "undefined" until someone does, or another word."""
    points: NumberOrNone = None
    more_comments: Text = ""
    text: Any = None
    """Its form depends on the question's type. See Written."""
    attachment_ids: Any = None


class Version(Shape):
    """One state of an attempt. A regrade adds another."""

    id: int
    attempt: int
    score: NumberOrNone = None
    submitted_at: Maybe[AwareDatetime] = None
    preview_url: Text = ""
    submission_data: list[QuizItem]


def _if_finished(given: Any) -> Any:
    is_unfinished = isinstance(given, dict) and not isinstance(given.get("submission_data"), list)
    return None if is_unfinished else given


class QuizSubmission(GradedSubmission):
    submission_history: Included[list[Annotated[Version | None, BeforeValidator(_if_finished)]]] = (
        None
    )


class ListedQuizSubmission(QuizSubmission, ListedSubmission):
    pass


class Question(Identified):
    question_type: Text
    question_text: Text = ""
    points_possible: NumberOrNone
    neutral_comments: Text = ""
    neutral_comments_html: Text = ""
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


class _ResultView(Shape):
    result_view_restricted: Flag = False
    display_points_awarded: Flag = False
    display_items: Flag = False


class _QuizSettings(Shape):
    multiple_attempts: Maybe[_MultipleAttempts] = None
    result_view_settings: Maybe[_ResultView] = None


class NewSettings(Shape):
    quiz_settings: Maybe[_QuizSettings] = None

    @property
    def score_to_keep(self) -> str:
        attempts = self.quiz_settings.multiple_attempts if self.quiz_settings else None
        return attempts.score_to_keep if attempts else ""

    @property
    def hides_marks(self) -> bool:
        view = self.quiz_settings.result_view_settings if self.quiz_settings else None
        if not (view and view.result_view_restricted):
            return False
        return not (view.display_points_awarded and view.display_items)


class _Scoring(Shape):
    value: Any = None
    """An essay's grading notes. For other types it is the key, in many forms."""


class _Entry(Shape):
    id: Id | None = None
    item_body: Text = ""
    scoring_data: Maybe[_Scoring] = None


class _OuterEntry(_Entry):
    entry: Maybe[_Entry] = None
    """The question, if it was added from a bank."""


class NewQuizItem(Shape):
    entry: _OuterEntry
    entry_type: Text = ""
    points_possible: NumberOrNone

    @property
    def question(self) -> _Entry:
        return self.entry.entry or self.entry

    @property
    def grading_notes(self) -> str:
        scoring = self.question.scoring_data
        return scoring.value if scoring and isinstance(scoring.value, str) else ""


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
    """It is the progress, holds it, or gives its address."""

    progress: Maybe[Progress] = None
    progress_url: Text = ""


class ReportRow(Shape):
    """The numbers in a row of the CSV report."""

    number: Maybe[int] = Field(alias="Attempt")
    possible: Number = Field(alias="PointsPossible")
    score: NumberOrNone = Field(None, alias="OverallScore")


class _Sitter(Identified):
    attempt: Maybe[int] = None
    submitted_at: Text = ""


class _ItemResponse(Shape):
    item_id: Id
    item_type: Text
    score: NumberOrNone = None
    answer: Any = None


class _Summary(Shape):
    points_possible: Number
    score: NumberOrNone = None


class ReportEntry(Shape):
    """One attempt in the JSON report."""

    student_data: _Sitter
    item_responses: list[_ItemResponse]
    summary: _Summary
