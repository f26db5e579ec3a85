"""Pulling a quiz, up to a hundred students at a call."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from statistics import median

from django.utils.translation import gettext as _

from essaygrade.answers.readers import answer_text, html_text, unread_in
from essaygrade.courses.models import Person
from lti.lms.absence import Circumstances
from lti.lms.connector import Activity, Attempt, Pull, Response, Work
from lti.lms.moodle.client import MoodleClient
from lti.lms.moodle.plugin.calls import pages
from lti.lms.moodle.plugin.parts import KINDS, keyed, parts_of
from lti.lms.moodle.plugin.questions import references_and_note, text_of
from lti.lms.moodle.plugin.replies import Question, Slot, Student
from lti.lms.moodle.quizzes import counting_of
from lti.protocol.replies import needed

# Moodle itself hands in an attempt that is still open, a moment after the quiz has closed.
_GRACE_SECONDS = 60
_MARK_TOLERANCE = Decimal("0.00001")


def quiz_work(client: MoodleClient, activity: Activity, pull: Pull) -> Iterator[Work]:
    students: list[Student] = []
    versions: dict[int, Question] = {}
    for page in pages(client, activity.id, with_answers=True):
        pull.report(_("Reading the attempts"), 5)
        students += [one for one in page.students if pull.authors([one.userid])]
        versions |= {question.id: question for question in page.questions}
        closes = page.timeclose
    blanks, counting = _blank_responses(students, versions), counting_of(activity)
    for student in pull.each(students):
        person = pull.people[student.userid]
        attempts = [
            Attempt(
                [
                    _response(client, blanks[key], slot, person)
                    for key, slot in keyed(attempt)
                    if key and slot.maxmark
                ],
                {"id": attempt.id},
                parts_of(attempt),
                plugin_circumstances(attempt.timefinish, closes, student.timeclose),
            )
            for attempt in counting.counted(student.attempts)
        ]
        if any(one.responses for one in attempts):
            yield Work(f"user:{person.lms_id}", [person], attempts)


def _blank_responses(
    students: Sequence[Student], versions: Mapping[int, Question]
) -> dict[str, Response]:
    """What each question's responses share, from the newest version that anyone was asked."""
    slots: dict[str, list[Slot]] = defaultdict(list)
    for attempt in (one for student in students for one in student.attempts):
        for key, slot in keyed(attempt):
            if key:
                slots[key].append(slot)
    blanks = {}
    for key, its in slots.items():
        newest = max(its, key=lambda slot: slot.version)
        question = needed(versions.get(newest.questionid), "questions")
        words = median([len(one.answer.split()) for one in its if one.answer] or [0])
        references, note = references_and_note(question, words)
        text = text_of(question, has_blank=newest.type == "shortanswer")
        blanks[key] = Response(key, text, None, "", KINDS[newest.type], references, note=note)
    return blanks


def _response(client: MoodleClient, blank: Response, slot: Slot, person: Person) -> Response:
    typed = needed(slot.answer, "slots.answer")
    documents = [client.document(file, [person]) for file in slot.files]
    if slot.answerishtml:
        documents += unread_in(typed)
        typed = html_text(typed)
    is_full = slot.mark is not None and slot.mark > slot.maxmark - _MARK_TOLERANCE
    return replace(
        blank,
        worth=slot.maxmark,
        text=answer_text(typed, documents),
        documents=tuple(documents),
        is_right=slot.type == "shortanswer" and is_full and not slot.byhand,
    )


def plugin_circumstances(finished: int, closes: int, closes_for_them: int) -> Circumstances:
    is_extended = 0 < closes < closes_for_them
    return Circumstances(
        submitted_at=_moment(finished),
        due_at=_moment(closes if is_extended else closes_for_them),
        extended_until=_moment(closes_for_them) if is_extended else None,
        is_late=0 < closes_for_them < finished - _GRACE_SECONDS,
    )


def _moment(timestamp: int) -> datetime | None:
    return datetime.fromtimestamp(timestamp, UTC) if timestamp else None
