"""Recording which of the LMS's attempts a student's answers are, and how they were handed in."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import F

from essaygrade.answers.api import remember_lms_marks, students_of
from essaygrade.answers.records import Counting, LmsMark
from essaygrade.grading.api import standing_marks
from essaygrade.grading.models import How
from lti.lms.gradebook import Part, mark_of
from lti.lms.question_keys import QuestionKeys
from lti.models import Source, Submission
from lti.protocol.errors import LmsError
from lti.pull.authors import Placed

_IDENTITY = ("student", "number")


def identity_of(key: dict[str, Any]) -> dict[str, Any]:
    """An attempt's key, less the count of attempts that it may have had at the pull."""
    return {name: value for name, value in key.items() if name != "finished"}


def handed_in_at(source: Source) -> set[tuple[int, int, datetime | None]]:
    """The student's ID, the number and the time of each stored attempt whose time is known."""
    stored = Submission.objects.filter(student__in=students_of(source.assessment))
    return set(stored.exclude(submitted_at=None).values_list("student", "number", "submitted_at"))


def marked_by_lms(source: Source) -> set[int]:
    """The IDs of the answers that arrived marked right, and that nobody has marked since."""
    ours = QuestionKeys(source).ours
    right = {
        (row.student_id, row.number, ours(part["question_key"]))
        for row in Submission.objects.filter(student__in=students_of(source.assessment))
        for part in row.parts
        if (given := _lms_mark(part)).points
        and given.points == given.out_of
        and not part.get("by_hand")
    }
    marks = standing_marks().filter(
        answer__question__assessment=source.assessment,
        how=How.IMPORTED,
        points=F("answer__question__max_points"),
        feedback="",
    )
    places = marks.values_list(
        "answer", "answer__student", "answer__attempt", "answer__question__key"
    )
    return {pk for pk, *place in places if tuple(place) in right}


def remember_submissions(
    source: Source, placed: Sequence[Placed], groups: Mapping[str, list[str]]
) -> None:
    people = {person.lms_id: person for person in source.course.people.exclude(lms_id="")}
    rows = []
    for one in placed:
        # A group can tell who an anonymous author is.
        authors = () if source.is_anonymous else one.work.people
        names = sorted({name for person in authors for name in groups.get(person.lms_id, ())})
        for number, attempt in enumerate(one.work.attempts, 1):
            circumstances = asdict(attempt.circumstances)
            circumstances["marker"] = people.get(circumstances["marker"])
            rows.append(
                Submission(
                    student=one.student,
                    number=number,
                    author_key=one.work.author_key,
                    attempt=attempt.key,
                    parts=list(attempt.parts),
                    groups=names,
                    **circumstances,
                )
            )
    names = [one.name for one in Submission._meta.fields if one.name not in ("id", *_IDENTITY)]
    Submission.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=_IDENTITY, update_fields=names
    )
    counts = {one.student.pk: len(one.work.attempts) for one in placed}
    later = Submission.objects.filter(student__in=counts, number__gt=1)
    gone = [one.pk for one in later if one.number > counts[one.student_id]]
    Submission.objects.filter(pk__in=gone).delete()
    if Counting(source.assessment.counting).needs_every_attempt:
        _remember_marks(source, placed)


def _remember_marks(source: Source, placed: Sequence[Placed]) -> None:
    """With them, the marks export finds the same attempt highest as a release does."""
    ours = QuestionKeys(source).ours
    remember_lms_marks(
        {
            one.student: {
                number: {
                    # A question that is never graded here may have no key.
                    ours(part["question_key"]) or f"#{place}": _lms_mark(part)
                    for place, part in enumerate(attempt.parts)
                }
                for number, attempt in enumerate(one.work.attempts, 1)
            }
            for one in placed
        }
    )


def _lms_mark(part: Part) -> LmsMark:
    worth = Decimal(part["worth"]) if part["worth"] else None
    try:
        return LmsMark(worth if worth == 0 else mark_of(part), worth)
    except LmsError:
        return LmsMark(None, worth)
