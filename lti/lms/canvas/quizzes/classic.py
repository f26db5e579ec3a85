"""A Classic Quiz: its answers are in the assignment's submission history, by question ID."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.answers.readers import answer_text, html_text, unread_in
from essaygrade.answers.records import Counting, Kind
from essaygrade.grading.release.counting import rounded
from lti.lms.canvas.client import included
from lti.lms.canvas.quizzes.replies import (
    ClassicSettings,
    ListedQuizSubmission,
    Question,
    QuizItem,
    QuizSubmission,
    Version,
    Written,
)
from lti.lms.canvas.replies import require
from lti.lms.canvas.submissions import Submissions
from lti.lms.connector import Attempt, Pull, Response, Work
from lti.lms.gradebook import Part, PulledAttempt, Recipient
from lti.protocol.errors import LmsError
from lti.protocol.replies import needed, parse, unexpected

_KINDS = {"essay_question": None, "short_answer_question": Kind.SHORT}
_BY_HAND = {"essay_question", "file_upload_question"}
_POLICIES = {"keep_highest": Counting.HIGHEST, "keep_average": Counting.AVERAGE}
_VERSION = re.compile(r"[?&]version=(\d{1,9})")
_HISTORY = "submission_history"

Pairs = list[tuple[Question, QuizItem]]


@dataclass(frozen=True)
class Sitting:
    """A finished attempt, in its newest version."""

    version_number: int
    version: Version

    @property
    def number(self) -> int:
        return self.version.attempt

    @property
    def items(self) -> list[QuizItem]:
        return self.version.submission_data

    @property
    def score(self) -> Decimal:
        require(self.version, "score")
        return self.version.score or Decimal(0)

    @property
    def fudge(self) -> Decimal:
        """What a teacher has added to the questions' marks, as typing a total does."""
        return rounded(self.score - sum(map(points_of, self.items)))


class ClassicQuiz:
    def __init__(self, submissions: Submissions) -> None:
        self.submissions = submissions
        quiz_id = submissions.assignment.quiz_id
        self.path = f"/api/v1/courses/{submissions.course.id}/quizzes/{quiz_id}"

    @cached_property
    def settings(self) -> ClassicSettings:
        return self.submissions.client.get(ClassicSettings, self.path)

    @property
    def counting(self) -> Counting:
        return _POLICIES.get(self.settings.scoring_policy, Counting.LAST)

    def work(self, pull: Pull) -> Iterator[Work]:
        for submission in pull.each(
            self.submissions.all(list[ListedQuizSubmission], pull, _HISTORY)
        ):
            finished = sittings_in(submission)
            if not finished or not (people := pull.authors([submission.user_id])):
                continue
            attempts = [
                self._attempt(submission, one, is_latest=one is finished[-1])
                for one in self.counting.counted(finished)
            ]
            if any(not part["question_key"] for one in attempts for part in one.parts):
                pull.note(_("Took the quiz when it had another total, which Canvas does not scale"))
            if any(one.responses for one in attempts):
                alias = self.submissions.alias(submission.user_id, submission.anonymous_id)
                yield Work(f"user:{submission.user_id}", people, attempts, alias)

    def submission_of(self, recipient: Recipient) -> QuizSubmission:
        return self.submissions.of(QuizSubmission, recipient.person, _HISTORY)

    def current_parts(self, recipient: Recipient) -> list[Sequence[Part]]:
        finished = sittings_in(self.submission_of(recipient))
        return [self._parts(self._paired(sitting_for(one, finished))) for one in recipient.attempts]

    def _attempt(self, submission: QuizSubmission, sitting: Sitting, *, is_latest: bool) -> Attempt:
        pairs, earlier = self._paired(sitting), None if is_latest else sitting.version.submitted_at
        return Attempt(
            [
                _response(q, item)
                for q, item in pairs
                if q.question_type in _KINDS and q.points_possible
            ],
            {"id": sitting.version.id, "number": sitting.number},
            self._parts(pairs),
            self.submissions.circumstances(submission, earlier),
        )

    def _paired(self, sitting: Sitting) -> Pairs:
        # An attempt keeps its own copy of each question, with the points and wording of its day.
        drawn = self.submissions.client.all(
            list[Question],
            f"{self.path}/questions",
            quiz_submission_id=sitting.version.id,
            quiz_submission_attempt=sitting.number,
        )
        questions = {question.id: question for question in drawn}
        return [
            (needed(questions.get(item.question_id), "submission_data.question_id"), item)
            for item in sitting.items
        ]

    def _parts(self, pairs: Pairs) -> list[Part]:
        parts = [_part(question, item) for question, item in pairs]
        worth = sum((question.points_possible or 0 for question, _item in pairs), Decimal(0))
        total = self.submissions.activity.max_points
        rest = total - worth if total and total != rounded(Decimal(worth)) else 0
        # Canvas counts an attempt's points as they are, out of what the quiz is worth now.
        return parts + [Part(question_key="", worth=str(rest), mark="0")] * (rest != 0)


def sittings_in(submission: QuizSubmission) -> list[Sitting]:
    """The finished attempts, oldest first."""
    history = included(submission.submission_history)
    versions = []
    for place, version in enumerate(history):
        if version:
            # An anonymous quiz has no such address. Versions are listed newest first, down to 1.
            named = _VERSION.search(version.preview_url)
            versions.append(Sitting(int(named[1]) if named else len(history) - place, version))
    versions.sort(key=lambda one: one.version_number)
    numbers = [one.number for one in versions]
    if numbers != sorted(numbers):
        raise unexpected(_HISTORY)
    return list({one.number: one for one in versions}.values())


def sitting_for(pulled: PulledAttempt, finished: Sequence[Sitting]) -> Sitting:
    for sitting in finished:
        if (sitting.version.id, sitting.number) == (pulled.key["id"], pulled.key["number"]):
            return sitting
    raise LmsError(_("Canvas no longer has this attempt. Pull again."))


def is_marked(item: QuizItem) -> bool:
    return bool(item.correct != "undefined")


def points_of(item: QuizItem) -> Decimal:
    require(item, "points")
    return item.points or Decimal(0)


def _part(question: Question, item: QuizItem) -> Part:
    worth = question.points_possible or Decimal(0)
    is_blank = question.question_type in _BY_HAND and not (item.text or item.attachment_ids)
    is_settled = is_marked(item) or is_blank or not worth
    part = Part(
        question_key=question.id,
        worth=str(worth),
        mark=str(points_of(item)) if is_settled else None,
    )
    # Marking by hand changes the points but not Canvas's own verdict.
    is_overruled = isinstance(item.correct, bool) and points_of(item) != worth * item.correct
    if is_overruled or item.correct == "defined":
        part["by_hand"] = True
    return part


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
        () if kind else unread_in(given),
        note=html_text(question.neutral_comments_html) or question.neutral_comments,
        is_right=item.correct is True and points_of(item) == question.points_possible,
    )
