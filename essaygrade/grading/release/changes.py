"""Whether each student has been given their marks as they now stand."""

from decimal import Decimal
from hashlib import sha256
from typing import NamedTuple

from django.core.cache import cache
from django.db.models import Count, Max, Sum
from django.utils.translation import get_language

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Answer, Assessment, Attempt
from essaygrade.answers.records import Counting
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Role
from essaygrade.grading.lms_record import record_of
from essaygrade.grading.models import Action, Delivery
from essaygrade.grading.release.deliveries import as_shown
from essaygrade.grading.release.outbox import delivered
from essaygrade.grading.release.results import Result, results_of
from essaygrade.grading.release.totals import Totals, totals_of


class Score(NamedTuple):
    points: Decimal
    out_of: Decimal


class Comparison(NamedTuple):
    """One student's marks beside what was last released. It takes no notice of holds."""

    total: Score | str | None = None
    """What their marks come to in the gradebook, or why they come to nothing."""
    is_released: bool = False
    outdated: Score | None = None
    """What was last released, if that is not what they would get now."""
    is_owed: bool = False
    """Nothing is sent for one who has left, or is known not to be on the roster."""
    obstacle: str = ""
    """Why the LMS cannot take the total."""


def has_released(assessment: Assessment) -> bool:
    return delivered().filter(release__assessment=assessment).exists()


def awaiting_rerelease(assessment: Assessment) -> int:
    """How many students have marks, comments or a total other than those last released."""
    every = comparisons_in(assessment).values() if has_released(assessment) else ()
    return sum(one.is_owed and one.outdated is not None for one in every)


def never_released(assessment: Assessment) -> int:
    """How many students have answers or a zero here, and have never been given their marks."""
    every = comparisons_in(assessment).values()
    return sum(one.is_owed and not one.is_released and one.outdated is None for one in every)


def comparisons_in(assessment: Assessment) -> dict[int, Comparison]:
    """By student. It takes loading every answer, so it is kept until something changes."""
    key = f"comparisons-{assessment.pk}-{get_language()}"
    state = sha256(repr(_state(assessment)).encode()).hexdigest()
    kept: tuple[str, dict[int, Comparison]] = cache.get(key, ("", {}))
    if kept[0] != state:
        kept = state, _compare(assessment)
        cache.set(key, kept, None)
    return kept[1]


def _state(assessment: Assessment) -> list[object]:
    """It changes whenever a comparison can have."""
    answers = Answer.objects.filter(question__assessment=assessment, is_current=True)
    students, record = students_of(assessment), record_of(assessment)
    matches = students.order_by("pk", "people")
    state = [
        *(assessment.created_at, assessment.counting, assessment.skipped_questions),
        *(record.pulled_at, record.max_points, record.is_anonymous, record.rubric),
        Action.objects.filter(question__assessment=assessment).aggregate(Max("pk"), Count("pk")),
        answers.aggregate(Count("pk"), Sum("pk"), Sum("attempt")),
        list(assessment.questions.values_list("key", "label", "text", "max_points")),
        list(matches.values_list("pk", "is_matched", "people", "people__role")),
        list(assessment.zeros.values_list("student", "is_taken_back", "person__role")),
        delivered()
        .filter(release__assessment=assessment)
        .aggregate(Count("pk"), Max("delivered_at")),
    ]
    if Counting(assessment.counting).needs_every_attempt:
        attempts = Attempt.objects.filter(student__in=students).order_by("student_id", "number")
        state.append(list(attempts.values_list("student", "number", "lms_marks")))
    return state


def _compare(assessment: Assessment) -> dict[int, Comparison]:
    results = results_of(assessment)
    totals, rows = (
        totals_of(assessment, results),
        delivered().filter(release__assessment=assessment),
    )
    rows = rows.select_related("release").defer("fields", "found", "added_comment")
    # By person, since a corrected match or late work gives a person another student's marks.
    latest = {(row.person_id, None if row.person_id else row.student_id): row for row in rows}
    compared = {}
    for result in results:
        student, people = result.student, list(result.student.people.all())
        present = [one for one in people if one.role == Role.STUDENT]
        sent = [latest.get((one.pk, None)) for one in present or people]
        is_owed = bool(present) if people else not student.is_matched
        compared[student.pk] = _beside(
            result, totals, sent or [latest.get((None, student.pk))], is_owed
        )
    return compared


def _beside(
    result: Result, totals: Totals, sent: list[Delivery | None], is_owed: bool
) -> Comparison:
    """`sent` has the last release to each of those whose work it is."""
    now = Delivery(marks=result.marks, out_of=totals.out_of)
    total: Score | str
    obstacle = ""
    try:
        grade = totals.added_up(result)
        now.total, now.working = grade.total, grade.working
        total, obstacle = Score(grade.total, totals.out_of), totals.obstacle(grade)
    except Refused as refusal:
        total = str(refusal)

    def is_current(last: Delivery) -> bool:
        if last.student_id != result.student.pk:
            return False
        # A preview since the pull went by newer marks of the LMS's than are stored here.
        previewed_at = last.release.previewed_at
        if now.total is None or (totals.as_of and previewed_at and totals.as_of < previewed_at):
            return bool(last.marks == now.marks)
        return as_shown(last) == as_shown(now)

    old = next((one for one in sent if one and not is_current(one)), None)
    outdated = Score(old.total or Decimal(0), old.out_of or Decimal(0)) if old else None
    return Comparison(total, all(sent) and not old, outdated, is_owed, obstacle)
