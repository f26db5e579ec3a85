"""A quiz's own marks and comments, question by question. Moodle works out the grade from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers import html_text
from essaygrade.grading.release.results import feedback_on
from essaygrade.grading.release.totals import Grade
from lti.lms.connector import Activity
from lti.lms.gradebook import (
    RESUBMITTED,
    Entry,
    Fields,
    Gradebook,
    Part,
    Recipient,
    Stale,
    differing,
)
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.grades import comment_html
from lti.lms.moodle.plugin.calls import pages, read_student, save_marks
from lti.lms.moodle.plugin.parts import keyed, mark_in, parts_of
from lti.lms.moodle.plugin.replies import Attempt, Slot, Student
from lti.lms.moodle.quizzes import counting_of
from lti.protocol.errors import LmsError

_MEDIA = re.compile(r"<(?:img|audio|video)\b", re.I)
_CHANGED = gettext_noop("The quiz's questions have changed since the preview. Preview again.")


@dataclass(frozen=True)
class _Place:
    """One question of one attempt.

    Its fields' names are stored and compared with a later release's, so they are never translated.
    """

    attempt: Attempt
    slot: Slot

    @property
    def mark(self) -> str:
        return f"Mark for {self._question}"

    @property
    def comment(self) -> str:
        return f"Comment on {self._question}"

    @property
    def _question(self) -> str:
        later = f" in attempt {self.attempt.number}" if self.attempt.number > 1 else ""
        return f"question {self.slot.number}{later}"


class QuizGrades(Gradebook):
    key = "moodle-quiz"
    refuses_stale_writes = True

    def __init__(self, client: MoodleClient, activity: Activity) -> None:
        self._client, self._activity = client, activity
        self._unread: dict[str, Student] = {}
        self.destination = _("the Moodle quiz “%(title)s”") % {"title": activity.title}
        self.notes = []

    def preload(self) -> None:
        everyone = pages(self._client, self._activity.id, with_answers=False)
        self._unread = {one.userid: one for page in everyone for one in page.students}

    def current_parts(self, recipient: Recipient) -> list[Sequence[Part]]:
        attempts = _pulled_attempts(self._student(recipient), recipient)
        return [
            parts_of(attempt, pulled.parts)
            for attempt, pulled in zip(attempts, recipient.attempts, strict=True)
        ]

    def wanted(self, recipient: Recipient, grade: Grade) -> tuple[Fields, str]:
        places, fields = _places(self._student(recipient), recipient), {}
        for question in grade.questions:
            place, mark = places[question.attempt, question.key], question.mark
            if not place.slot.maxmark:
                continue  # It has been dropped from the quiz, and takes no mark.
            # Not its rounded points, or Moodle's total could differ from ours.
            share = Decimal(mark["points"]) / Decimal(mark["out_of"])
            fields[place.mark] = _mark_field(share * place.slot.maxmark, place.slot)
            fields[place.comment] = feedback_on(mark)
        return fields, ""

    def why_hidden(self, recipient: Recipient) -> str:
        user_id = recipient.person.lms_id
        student = read_student(self._client, self._activity.id, user_id)
        return _why_hidden(student, _pulled_attempts(student, recipient))

    def read(self, recipient: Recipient) -> Entry:
        student = self._student(recipient)
        del self._unread[student.userid]
        attempts, fields, automatic = _pulled_attempts(student, recipient), {}, {}
        for place in _places(student, recipient).values():
            mark, comment = mark_in(place.slot), place.slot.comment
            fields[place.mark] = "" if mark is None else _mark_field(mark, place.slot)
            fields[place.comment] = html_text(comment) + " [media]" * bool(_MEDIA.search(comment))
            if not place.slot.byhand:
                automatic[place.mark] = fields[place.mark]
        counted = counting_of(self._activity).counted(student.attempts)
        is_superseded = not {one.id for one in counted} <= {one.id for one in attempts}
        return Entry(
            fields,
            automatic=automatic,
            warning=_(RESUBMITTED) * is_superseded,
            obstacle=_obstacle(student),
            is_overridden=student.gradeoverridden,
            hidden=_why_hidden(student, attempts),
            raw=student,
        )

    def write(self, recipient: Recipient, entry: Entry, fields: Fields, comment: str) -> None:
        changed, marks = differing(entry, fields), []
        for where, place in _places(entry.raw, recipient).items():
            if place.mark in changed or place.comment in changed:
                mark: dict[str, Any] = {
                    "attemptid": place.attempt.id,
                    "slot": place.slot.slot,
                    "steps": place.slot.steps,
                    "maxmark": f"{place.slot.maxmark:f}",
                    "mark": _mark_to_send(fields[place.mark], place.slot),
                    "graderid": recipient.graders.get(where) or 0,
                }
                if place.comment in changed:
                    mark["comment"] = comment_html(fields[place.comment])
                marks.append(mark)
        if not marks:
            raise LmsError(_(_CHANGED))
        saved = save_marks(self._client, self._activity.id, entry.raw, marks, recipient.releaser)
        if saved.stale:
            raise Stale(_("The attempt changed in Moodle while its marks were being sent."))
        # The plugin read it back after saving.
        self._unread[saved.student.userid] = saved.student

    def _student(self, recipient: Recipient) -> Student:
        user_id = recipient.person.lms_id
        if user_id not in self._unread:
            self._unread[user_id] = read_student(self._client, self._activity.id, user_id)
        return self._unread[user_id]


def _pulled_attempts(student: Student, recipient: Recipient) -> list[Attempt]:
    finished = {attempt.id: attempt for attempt in student.attempts}
    ids = [pulled.key.get("id", 0) for pulled in recipient.attempts]
    if not set(ids) <= set(finished):
        raise LmsError(_("The attempt that was graded is no longer in Moodle. Pull again."))
    return [finished[one] for one in ids]


def _places(student: Student, recipient: Recipient) -> dict[tuple[int, str], _Place]:
    """By the attempt's number here, and the question's key."""
    attempts = _pulled_attempts(student, recipient)
    return {
        (pulled.number, key): _Place(attempt, slot)
        for attempt, pulled in zip(attempts, recipient.attempts, strict=True)
        for key, slot in keyed(attempt, pulled.parts)
        if key
    }


def _number(mark: Decimal) -> str:
    """Moodle keeps a mark as a share of its maximum, so later digits may not come back."""
    return f"{mark.quantize(Decimal('0.0001'), ROUND_HALF_UP).normalize():f}"


def _mark_field(mark: Decimal, slot: Slot) -> str:
    return f"{_number(mark)} / {_number(slot.maxmark)}"


def _mark_to_send(field: str, slot: Slot) -> str:
    mark, _slash, maximum = field.partition(" / ")
    if maximum != _number(slot.maxmark):
        raise LmsError(_(_CHANGED))
    # A full mark stays one, although the maximum may have more digits than a field.
    return f"{slot.maxmark:f}" if mark == maximum else mark


def _obstacle(student: Student) -> str:
    if student.gradelocked:
        return _("This grade is locked in Moodle's gradebook.")
    if student.gradeoverridden:
        return _(
            "This grade is overridden in Moodle's gradebook. Clear the override to release it."
        )
    return ""


def _why_hidden(student: Student, attempts: Sequence[Attempt]) -> str:
    if student.quizhidden:
        return _("Moodle hides this quiz from the student.")
    if any(attempt.markshidden for attempt in attempts):
        return _("The quiz's review options hide these marks for now.")
    if any(attempt.commentshidden for attempt in attempts):
        return _("The quiz's review options hide comments for now, as “Specific feedback” is off.")
    if student.gradehidden:
        return _("Moodle's gradebook hides this grade.")
    return ""
