"""A Classic Quiz: its answers are in the assignment's submission history, by question ID."""

from collections.abc import Iterator
from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.points import format_points
from essaygrade.answers.readers import answer_text, html_text, pictures_in
from essaygrade.answers.records import Kind
from essaygrade.grading.release.results import feedback_on
from lti.lms.canvas.assignments import anonymous_alias, submissions_path
from lti.lms.canvas.client import CanvasClient, included
from lti.lms.canvas.grades import late_note, plain_comment, why_hidden
from lti.lms.canvas.replies import (
    Assignment,
    ListedQuizSubmission,
    Question,
    QuizAttempt,
    QuizItem,
    QuizSubmission,
    Written,
    require,
)
from lti.lms.connector import Activity, Attempt, Pull, Response, Work
from lti.lms.gradebook import (
    RESUBMITTED,
    Entry,
    Fields,
    Grade,
    Gradebook,
    Part,
    Recipient,
    points_field,
)
from lti.protocol.errors import LmsError
from lti.protocol.replies import Json, needed, parse

_KINDS = {"essay_question": None, "short_answer_question": Kind.SHORT}
_HISTORY = {"include[]": "submission_history"}
_POINTS, _COMMENT = "Points for question", "Comment on question"


def quiz_path(course: str, activity: Activity) -> str:
    return f"{course}/quizzes/{parse(Assignment, activity.settings).quiz_id}"


def quiz_work(client: CanvasClient, course: str, activity: Activity, pull: Pull) -> Iterator[Work]:
    questions: dict[str, Question] = {}

    def paired(attempt: QuizAttempt) -> list[tuple[Question, QuizItem]]:
        items = attempt.submission_data
        if any(item.question_id not in questions for item in items):
            # Only an attempt's own list has the questions drawn from a bank, and their points.
            drawn = client.all(
                list[Question],
                f"{quiz_path(course, activity)}/questions",
                quiz_submission_id=attempt.id,
                quiz_submission_attempt=attempt.attempt,
            )
            questions.update({question.id: question for question in drawn})
        return [
            (needed(questions.get(item.question_id), "submission_data.question_id"), item)
            for item in items
        ]

    listed = client.all(list[ListedQuizSubmission], submissions_path(course, activity), **_HISTORY)
    for submission in pull.each(listed):
        attempts = _attempts(submission)
        if not attempts or not (people := pull.authors([submission.user_id])):
            continue
        attempt = attempts[-1]
        pairs = paired(attempt)
        written = [(q, item) for q, item in pairs if q.question_type in _KINDS]
        responses = [_response(q, item) for q, item in written if q.points_possible]
        if responses:
            yield Work(
                f"user:{submission.user_id}",
                people,
                [
                    Attempt(
                        responses,
                        {"id": attempt.id, "number": attempt.attempt, "finished": len(attempts)},
                        [_part(question, item) for question, item in pairs],
                    )
                ],
                anonymous_alias(activity, submission.user_id, submission.anonymous_id),
            )


def _attempts(submission: QuizSubmission) -> list[QuizAttempt]:
    """The finished ones, oldest first."""
    finished = {one.attempt: one for one in included(submission.submission_history) if one}
    return [finished[number] for number in sorted(finished)]


def _is_marked(item: QuizItem) -> bool:
    return bool(item.correct != "undefined")


def _points(item: QuizItem) -> Decimal | None:
    require(item, "points")
    return item.points


def _part(question: Question, item: QuizItem) -> Part:
    is_blank = question.question_type == "essay_question" and not item.text
    return Part(
        question_key=question.id,
        worth=str(question.points_possible or 0),
        mark=str(_points(item) or 0) if _is_marked(item) or is_blank else None,
    )


def _response(question: Question, item: QuizItem) -> Response:
    written = parse(Written, {"text": item.text, "answers": question.answers})
    given, kind = written.text, _KINDS[question.question_type]
    return Response(
        question.id,
        html_text(question.question_text),
        question.points_possible,
        answer_text(given if kind else html_text(given), ()),
        kind,
        tuple(one.text for one in written.answers if one.weight and one.text),
        () if kind else pictures_in(given),
    )


class QuestionGrades(Gradebook):
    """Each question's own score and comment. Canvas sums them into the quiz's grade."""

    key = "canvas-quiz"

    def __init__(self, client: CanvasClient, course: str, activity: Activity) -> None:
        self._client, self._quiz = client, quiz_path(course, activity)
        self._submissions = submissions_path(course, activity)
        self.destination = _("the questions of the Canvas quiz “%(title)s”") % {
            "title": activity.title
        }
        self.notes = [_("Your marks replace Canvas's automatic ones for short answers.")]

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        fields = {}
        for question in grade.questions:
            fields[f"{_POINTS} {question.key}"] = format_points(question.points)
            fields[f"{_COMMENT} {question.key}"] = plain_comment(feedback_on(question.mark))
        return fields, ""

    def read(self, recipient: Recipient) -> Entry:
        path = f"{self._submissions}/{recipient.person.lms_id}"
        submission = self._client.get(QuizSubmission, path, **_HISTORY)
        attempts = _attempts(submission)
        attempt = next((a for a in attempts if a.attempt == recipient.attempt["number"]), None)
        if attempt is None:
            raise LmsError(_("Canvas no longer has this attempt. Pull again."))
        fields, automatic = {}, {}
        worth = {part["question_key"]: part["worth"] for part in recipient.attempts[-1].parts}
        for item in attempt.submission_data:
            key, points = item.question_id, points_field(_points(item))
            fields[f"{_POINTS} {key}"] = points if _is_marked(item) else ""
            fields[f"{_COMMENT} {key}"] = item.more_comments
            # Marking by hand changes the points but not Canvas's own verdict.
            if isinstance(item.correct, bool):
                earned = worth.get(key) if item.correct else 0
                automatic[f"{_POINTS} {key}"] = points_field(earned)
        return Entry(
            fields,
            automatic=automatic,
            warning=_warning(submission, attempts, recipient),
            hidden=why_hidden(submission),
            note=" ".join(filter(None, [_other_score(submission, attempt), late_note(submission)])),
        )

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        questions: dict[str, Json] = {}
        for name, value in fields.items():
            what, _, key = name.rpartition(" ")
            given = {"score": float(value)} if what == _POINTS else {"comment": value}
            questions[key] = questions.get(key, {}) | given
        scores = {"attempt": recipient.attempt["number"], "questions": questions}
        path = f"{self._quiz}/submissions/{recipient.attempt['id']}"
        self._client.request("PUT", path, json={"quiz_submissions": [scores]})


def _warning(submission: QuizSubmission, attempts: list[QuizAttempt], recipient: Recipient) -> str:
    if submission.excused:
        return _("They are excused in Canvas.")
    if len(attempts) > recipient.attempt["finished"]:
        return _(RESUBMITTED)
    # A total typed into the gradebook is kept as fudge points, on top of whatever we write.
    for attempt in attempts:
        require(attempt, "score")
        summed = sum(_points(item) or 0 for item in attempt.submission_data)
        if (fudge := points_field((attempt.score or 0) - summed)) not in ("0", "-0"):
            return _(
                "Their total was changed by %(points)s in Canvas, which stays on top of this."
            ) % {"points": fudge}
    return ""


def _other_score(submission: QuizSubmission, attempt: QuizAttempt) -> str:
    kept = points_field(submission.entered_score)
    if kept in ("", points_field(attempt.score)):
        return ""
    return _("Canvas's gradebook shows %(points)s, because of their other attempts.") % {
        "points": kept
    }
