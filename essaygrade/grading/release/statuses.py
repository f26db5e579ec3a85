"""Where each student's grade stands: ungraded, held, ready, released, or changed since."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from typing import NamedTuple

from django.core.cache import cache
from django.db import models
from django.db.models import Count, Max
from django.utils.translation import get_language, gettext_lazy, ngettext

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.records import Counting
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.lms_record import LmsRecord
from essaygrade.grading.release.attempts import WholeQuiz
from essaygrade.grading.release.counting import Total, total_of
from essaygrade.grading.release.holds import holds_in
from essaygrade.grading.release.outbox import delivered
from essaygrade.grading.release.released import results_state
from essaygrade.grading.release.results import Result, results_of
from essaygrade.grading.release.zeros import standing_zeros

_KEPT_SECONDS = 600


class Score(NamedTuple):
    points: Decimal
    out_of: Decimal


GRADEBOOK_TOTALS: list[Callable[[Assessment, Sequence[Result]], Mapping[int, Score | str]]] = []
"""An app that releases adds what gives, by student, the total it would send or why it would not."""


class State(models.TextChoices):
    UNGRADED = "ungraded", gettext_lazy("Ungraded")
    HELD = "held", gettext_lazy("Held back")
    READY = "ready", gettext_lazy("Ready")
    CHANGED = "changed", gettext_lazy("Changed since release")
    RELEASED = "released", gettext_lazy("Released")


@dataclass(frozen=True)
class Status:
    state: State
    reason: str
    total: Total
    """As in the export."""
    for_gradebook: Score | None
    """What a release would send, if it is on another scale or has the LMS's own marks in it."""
    released: Score | None
    """What was last sent, if the marks have changed since."""


class _Outgoing(NamedTuple):
    total: Score | str | None = None
    is_released: bool = False
    outdated: Score | None = None


def statuses_in(assessment: Assessment, record: LmsRecord) -> dict[int, Status]:
    """By student, for everyone who has answers or a zero."""
    points, holds = _points(assessment), holds_in(assessment)
    counting, quiz = Counting(assessment.counting), WholeQuiz(assessment)
    totals = {pk: total_of(pk, attempts, counting, quiz) for pk, attempts in points.items()}
    fullest = max((one.out_of for one in totals.values()), default=Decimal(0))
    zeros = list(standing_zeros(assessment).values_list("student", flat=True))
    totals |= dict.fromkeys(zeros, Total(Decimal(0), fullest, [], ""))
    is_any_complete = any(one.points is not None for one in totals.values())
    outgoing = _outgoing(assessment, record, [holds, zeros], is_any_complete)

    statuses = {}
    for pk, total in totals.items():
        out = outgoing.get(pk, _Outgoing())
        left = sum(one is None for its in points.get(pk, {}).values() for one in its.values())
        held = holds.get(pk) or (out.total if isinstance(out.total, str) else "")
        if left:
            told = ngettext("%(count)s answer to mark.", "%(count)s answers to mark.", left)
            state, reason = State.UNGRADED, told % {"count": left}
        elif out.is_released:
            state, reason = State.RELEASED, ""
        elif held:
            state, reason = State.HELD, held
        else:
            state, reason = State.CHANGED if out.outdated else State.READY, ""
        sent = out.total if isinstance(out.total, Score) and out.total != total[:2] else None
        statuses[pk] = Status(state, reason, total, sent, out.outdated)
    return statuses


def _points(assessment: Assessment) -> dict[int, dict[int, dict[Question, Decimal | None]]]:
    """By student and attempt. No text is loaded, as a large class has a great deal."""
    questions = assessment.questions.in_bulk()
    marks = standing_marks().filter(answer__question__in=questions).order_by()
    given = dict(marks.values_list("answer", "points"))
    answers = Answer.objects.filter(question__in=questions, is_current=True).order_by()
    found: dict[int, dict[int, dict[Question, Decimal | None]]] = defaultdict(dict)
    for pk, student, attempt, question in answers.values_list(
        "pk", "student", "attempt", "question"
    ):
        found[student].setdefault(attempt, {})[questions[question]] = given.get(pk)
    return dict(found)


def _outgoing(
    assessment: Assessment, record: LmsRecord, known: list[object], is_any_complete: bool
) -> dict[int, _Outgoing]:
    """It takes loading every answer, so it is kept for the next page or search."""
    sent = delivered().filter(release__assessment=assessment).aggregate(Count("pk"), Max("pk"))
    if not (sent["pk__count"] or is_any_complete):
        return {}
    matches = students_of(assessment).order_by("pk", "people")
    state = [
        *(results_state(assessment), assessment.created_at, get_language()),
        *(known, sent, record.pulled_at, assessment.releases.aggregate(Max("previewed_at"))),
        list(matches.values_list("pk", "is_matched", "people", "people__role")),
    ]
    key = f"statuses-{sha256(repr(state).encode()).hexdigest()}"
    return cache.get_or_set(key, lambda: _compare(assessment), _KEPT_SECONDS) or {}


def _compare(assessment: Assessment) -> dict[int, _Outgoing]:
    results = results_of(assessment)
    totals = {pk: one for find in GRADEBOOK_TOTALS for pk, one in find(assessment, results).items()}
    rows = delivered().filter(release__assessment=assessment)
    # By person, since a corrected match or late work gives a person another student's marks.
    latest: dict[tuple[int | None, int | None], tuple[int, object, Score]] = {
        (person, None if person else student): (
            student,
            marks,
            Score(total or Decimal(0), out_of or Decimal(0)),
        )
        for person, student, marks, total, out_of in rows.values_list(
            "person", "student", "marks", "total", "out_of"
        )
    }
    outgoing = {}
    for result in results:
        pk, people = result.student.pk, list(result.student.people.all())
        present = [one for one in people if one.role] or people
        sent = [latest.get((one.pk, None)) for one in present] or [latest.get((None, pk))]
        outdated = [one[2] for one in sent if one and one[:2] != (pk, result.marks)]
        is_released = all(sent) and not outdated
        outgoing[pk] = _Outgoing(totals.get(pk), is_released, next(iter(outdated), None))
    return outgoing
