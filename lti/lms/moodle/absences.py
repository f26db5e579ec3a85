"""Whether someone has handed in to Moodle, and by when they must."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.courses.models import Person
from lti.lms.absence import Circumstances, Enquiry, Told
from lti.lms.connector import Activity
from lti.lms.moodle import plugin
from lti.lms.moodle.assignments import (
    circumstances,
    due_date,
    participants,
    submission_status,
    user_flags,
)
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.plugin.calls import pages, read_student
from lti.lms.moodle.plugin.work import plugin_circumstances
from lti.lms.moodle.quizzes import closing_overrides, handed_in_by, quiz_circumstances
from lti.lms.moodle.replies import Assignment, Override, Quiz, UserFlag
from lti.models import ActivityKind, Found
from lti.protocol.replies import parse


def enquiry_for(client: MoodleClient, activity: Activity) -> Enquiry:
    if activity.kind != ActivityKind.QUIZ:
        return _AssignmentEnquiry(client, activity)
    return (_PluginEnquiry if plugin.is_installed(client) else _QuizEnquiry)(client, activity)


class _MoodleEnquiry(Enquiry):
    def __init__(self, client: MoodleClient, activity: Activity) -> None:
        self._client, self._activity = client, activity


class _AssignmentEnquiry(_MoodleEnquiry):
    def about(self, person: Person) -> Told:
        if person.lms_id not in self._teams:
            return Told(Found.UNLISTED)
        settings = parse(Assignment, self._activity.settings)
        status = submission_status(self._client, self._activity, person)
        # After a reopening, the latest attempt is empty although an earlier one was handed in.
        attempts = [status.latest, *(one.submission for one in status.previousattempts)]
        states = {one.status for one in attempts if one}
        if "submitted" in states:
            return Told(Found.WORK)
        own, usual = due_date(self._client, self._activity, person), settings.duedate
        due = max(filter(None, [own or usual, *self._extensions(person, settings)]), default=None)
        reopens = settings.maxattempts != 1 and (
            settings.attemptreopenmethod in ("untilpass", "automatic")
        )
        reopening = _(
            "A grade can make Moodle open their whole group's next attempt. Give this zero in "
            "Moodle instead."
        )
        return Told(
            Found.DRAFT if "draft" in states else Found.NOTHING,
            due,
            due != usual and bool(due and (not usual or due > usual)),
            self._flags is not None and bool(own or not usual),
            reopening if settings.teamsubmission and reopens else "",
        )

    def dates(self, authors: Sequence[Person], handed_in: datetime | None) -> Circumstances:
        return circumstances(self._client, self._activity, handed_in, authors, self._flags)

    def _extensions(self, person: Person, settings: Assignment) -> list[datetime | None]:
        """Any member with an extension can still hand in for the team."""
        team = self._teams[person.lms_id] if settings.teamsubmission else None
        return [
            flag.extensionduedate
            for user, flag in (self._flags or {}).items()
            if user == person.lms_id or (team is not None and self._teams.get(user) == team)
        ]

    @cached_property
    def _teams(self) -> dict[str, int]:
        return {str(one.id): one.groupid or 0 for one in participants(self._client, self._activity)}

    @cached_property
    def _flags(self) -> dict[str, UserFlag] | None:
        return user_flags(self._client, self._activity)


class _QuizEnquiry(_MoodleEnquiry):
    def about(self, person: Person) -> Told:
        if handed_in_by(self._client, self._activity, person):
            return Told(Found.WORK)
        overrides, closes = self._overrides, parse(Quiz, self._activity.settings).timeclose
        if own := next((one for one in overrides or () if one.userid == person.lms_id), None):
            return _closing(own.timeclose or 0, closes)
        # It is not known who is in a group that has another date.
        is_known = overrides is not None and all(one.userid for one in overrides)
        return Told(Found.NOTHING, closes, is_date_known=is_known)

    def dates(self, authors: Sequence[Person], handed_in: datetime | None) -> Circumstances:
        quiz = parse(Quiz, self._activity.settings)
        return quiz_circumstances(quiz, self._overrides, authors[0], handed_in)

    @cached_property
    def _overrides(self) -> list[Override] | None:
        return closing_overrides(self._client, self._activity)


class _PluginEnquiry(_MoodleEnquiry):
    def about(self, person: Person) -> Told:
        student = read_student(self._client, self._activity.id, person.lms_id)
        if student.attempts:
            return Told(Found.WORK)
        refusal = _(
            "Moodle keeps a quiz's marks in an attempt, and they have none. Type the zero in its "
            "gradebook, where it also overrides any later attempt."
        )
        return _closing(student.timeclose, parse(Quiz, self._activity.settings).timeclose, refusal)

    def dates(self, authors: Sequence[Person], handed_in: datetime | None) -> Circumstances | None:
        closings = self._closings.get(authors[0].lms_id)
        finished = int(handed_in.timestamp()) if handed_in else 0
        return plugin_circumstances(finished, *closings) if closings else None

    @cached_property
    def _closings(self) -> dict[str, tuple[int, int]]:
        """By student, the quiz's and their own."""
        everyone = pages(self._client, self._activity.id, with_answers=False)
        return {
            one.userid: (page.timeclose, one.timeclose)
            for page in everyone
            for one in page.students
        }


def _closing(timestamp: int, usual: datetime | None, refusal: str = "") -> Told:
    """0 is never: if the quiz closes for others, they may have been given any time."""
    own = datetime.fromtimestamp(timestamp, UTC) if timestamp else None
    return Told(
        Found.NOTHING, own, bool(own and usual and own > usual), bool(own or not usual), refusal
    )
