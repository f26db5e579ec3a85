"""Where each student's grade stands: ungraded, held, ready, released, or changed since."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from django.db import models
from django.utils.translation import gettext_lazy, ngettext

from essaygrade.answers.models import Answer, Assessment, Question
from essaygrade.answers.records import Counting
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.lms_record import LmsRecord
from essaygrade.grading.release.attempts import WholeQuiz
from essaygrade.grading.release.changes import Comparison, Score, comparisons_in, has_released
from essaygrade.grading.release.counting import Total, total_of
from essaygrade.grading.release.holds import holds_in
from essaygrade.grading.release.zeros import standing_zeros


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


def statuses_in(assessment: Assessment, record: LmsRecord) -> dict[int, Status]:
    """By student, for everyone who has answers or a zero."""
    points = _points(assessment)
    holds = record.withheld() | record.unreachable() | holds_in(assessment)
    counting, quiz = Counting(assessment.counting), WholeQuiz(assessment)
    totals = {pk: total_of(pk, attempts, counting, quiz) for pk, attempts in points.items()}
    fullest = max((one.out_of for one in totals.values()), default=Decimal(0))
    zeros = standing_zeros(assessment).values_list("student", flat=True)
    totals |= dict.fromkeys(zeros, Total(Decimal(0), fullest, [], ""))
    is_any_complete = any(one.points is not None for one in totals.values())
    compared = comparisons_in(assessment) if is_any_complete or has_released(assessment) else {}

    statuses = {}
    for pk, total in totals.items():
        out = compared.get(pk, Comparison())
        left = sum(one is None for its in points.get(pk, {}).values() for one in its.values())
        held = holds.get(pk) or (out.total if isinstance(out.total, str) else out.obstacle)
        if left:
            told = ngettext("%(count)s answer to mark.", "%(count)s answers to mark.", left)
            state, reason = State.UNGRADED, told % {"count": left}
        elif out.is_released:
            state, reason = State.RELEASED, ""
        elif held:
            state, reason = State.HELD, held
        else:
            state, reason = State.CHANGED if out.outdated else State.READY, ""
        would_send = out.total if isinstance(out.total, Score) and not held else None
        sent = would_send if would_send != total[:2] else None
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
