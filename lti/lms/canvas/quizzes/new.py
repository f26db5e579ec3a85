"""A New Quiz, which gives its answers only in a report, and takes no marks per question."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.answers.readers import answer_text, html_text, unread_in
from essaygrade.answers.records import Counting
from essaygrade.core.errors import Refused
from lti.lms.absence import Circumstances
from lti.lms.canvas.quizzes.items import Items
from lti.lms.canvas.quizzes.replies import NewQuizItem, NewSettings
from lti.lms.canvas.quizzes.report import Answered, Reported, reported_attempts
from lti.lms.canvas.replies import ListedSubmission, Submission
from lti.lms.canvas.submissions import Submissions
from lti.lms.connector import Attempt, Pull, Response, Work
from lti.lms.gradebook import Part, Recipient, mark_of
from lti.protocol.errors import LmsError

_POLICIES = {"highest": Counting.HIGHEST, "average": Counting.AVERAGE, "first": Counting.FIRST}
_BY_HAND = {"essay", "file-upload"}
# The report rounds each question's points.
_ROUNDING = Decimal("0.005")


class NewQuiz:
    def __init__(self, submissions: Submissions) -> None:
        self.submissions, self._client = submissions, submissions.client
        self._path = (
            f"/api/quiz/v1/courses/{submissions.course.id}/quizzes/{submissions.activity.id}"
        )

    @cached_property
    def settings(self) -> NewSettings:
        return self._client.get(NewSettings, self._path)

    @property
    def counting(self) -> Counting:
        return _POLICIES.get(self.settings.score_to_keep, Counting.LAST)

    def work(self, pull: Pull) -> Iterator[Work]:
        # Before the report is made, so that an attempt which it misses shows as newer work.
        listed = {one.user_id: one for one in self.submissions.all(list[ListedSubmission], pull)}
        waiting = _("Waiting for Canvas to make the quiz's report")
        for user_id, own in pull.each(self._reported(lambda: pull.report(waiting, 3)).items()):
            submission = listed.get(user_id)
            if not submission and self.submissions.course.shows_only_own_sections:
                continue
            counted = self.counting.counted(own)
            if self.counting == Counting.FIRST and counted[0].number != 1:
                pull.note(_("Left out, as Canvas's report lacks the attempt that counts"))
                continue
            attempts = [self._attempt(one, submission, is_latest=one is own[-1]) for one in counted]
            if any(one.responses for one in attempts) and (people := pull.authors([user_id])):
                yield Work(f"user:{user_id}", people, attempts, self.submissions.alias(user_id))

    def current_parts(self, recipient: Recipient) -> list[Sequence[Part]]:
        numbers, _finished = _pulled(recipient)
        if not numbers:
            return [one.parts for one in recipient.attempts]
        now = {one.number: one for one in self._reported_now(recipient)}
        return [
            self._parts(now[number]) if number in now else pulled.parts
            for number, pulled in zip(numbers, recipient.attempts, strict=True)
        ]

    def has_unpulled(self, recipient: Recipient, submission: Submission) -> bool:
        """Whether an attempt counts that is not among those pulled."""
        numbers, finished = _pulled(recipient)
        if (submission.attempt or 0) != finished and self.counting != Counting.FIRST:
            return True
        return not set(numbers) >= set(self._counted(numbers, finished))

    def why_unknowable(self, recipient: Recipient, submission: Submission) -> str:
        """Why it cannot be told what their grade is, or ""."""
        numbers, finished = _pulled(recipient)
        if not numbers:
            return _("They have several attempts, and it is not known which is here. Pull again.")
        if self.has_unpulled(recipient, submission) and self.counting != Counting.LAST:
            reported = {one.number for one in self._reported_now(recipient)}
            if not reported >= set(self._counted(numbers, max(finished, submission.attempt or 0))):
                return _(
                    "Canvas's report lacks an attempt of theirs that can count. Mark this "
                    "student in Canvas."
                )
        return ""

    def _counted(self, numbers: Sequence[int], finished: int) -> list[int]:
        return self.counting.counted(range(1, max([1, finished, *numbers]) + 1))

    def _reported(self, waiting: Callable[[], None]) -> dict[str, list[Reported]]:
        """Each student's attempts, oldest first."""
        by_student = defaultdict(list)
        attempts = reported_attempts(self._client, self._path, waiting)
        for attempt in sorted(attempts, key=lambda one: one.number):
            by_student[attempt.user_id].append(attempt)
        return by_student

    @cached_property
    def _fresh_report(self) -> dict[str, list[Reported]] | LmsError:
        """One serves the whole class. So does a failure, which may have taken minutes."""
        try:
            return self._reported(lambda: None)
        except LmsError as error:
            return error

    def _reported_now(self, recipient: Recipient) -> list[Reported]:
        if isinstance(self._fresh_report, LmsError):
            raise self._fresh_report
        return self._fresh_report.get(recipient.person.lms_id, [])

    @cached_property
    def _items(self) -> Items:
        return Items(self._client.all(list[NewQuizItem], f"{self._path}/items"))

    def _attempt(
        self, reported: Reported, submission: Submission | None, *, is_latest: bool
    ) -> Attempt:
        circumstances = Circumstances(reported.submitted_at)
        if submission and (is_latest or reported.submitted_at):
            earlier = None if is_latest else reported.submitted_at
            circumstances = self.submissions.circumstances(submission, earlier)
        worths = zip(reported.items, self._items.worths(reported), strict=True)
        return Attempt(
            [
                self._response(one, worth)
                for one, worth in worths
                if one.kind == "essay" and worth != 0
            ],
            {"number": reported.number, "finished": submission.attempt if submission else None},
            self._parts(reported),
            circumstances,
        )

    def _response(self, answered: Answered, worth: Decimal | None) -> Response:
        item = self._items.find(answered)
        return Response(
            answered.key,
            answered.question or (html_text(item.question.item_body) if item else answered.key),
            worth,
            answer_text(html_text(answered.answer), ()),
            documents=unread_in(answered.answer),
            note=html_text(item.grading_notes) if item else "",
        )

    def _parts(self, reported: Reported) -> list[Part]:
        parts = list(map(_part, reported.items, self._items.worths(reported)))
        rest = reported.possible - sum(Decimal(part["worth"] or 0) for part in parts)
        return [*parts, Part(question_key="", worth=str(rest), mark=str(_fudge(reported, parts)))]


def _part(answered: Answered, worth: Decimal | None) -> Part:
    part = Part(question_key=answered.key, worth=str(worth or ""), mark=answered.earned or "0")
    if answered.kind in _BY_HAND and answered.answer:
        if answered.earned and answered.is_graded:
            part["by_hand"] = True
        elif worth != 0:
            part["mark"] = None
    return part


def _fudge(reported: Reported, parts: Sequence[Part]) -> Decimal:
    """What a teacher has added to the attempt's score, beyond its questions' marks."""
    if reported.score is None:
        return Decimal(0)
    try:
        added = reported.score - sum(filter(None, map(mark_of, parts)), Decimal(0))
    except Refused:
        # The odd mark holds this student back when their total is made.
        return Decimal(0)
    return added if abs(added) > _ROUNDING * (len(parts) + 1) else Decimal(0)


def _pulled(recipient: Recipient) -> tuple[list[int], int]:
    """The numbers of the pulled attempts, if known, and how many Canvas had at the pull."""
    if "number" in recipient.attempt:
        return [one.key["number"] for one in recipient.attempts], recipient.attempt["finished"] or 0
    # 0.1.0 stored only how many there were.
    finished = recipient.attempt.get(recipient.person.lms_id) or 0
    return [1] * (finished <= 1), finished
