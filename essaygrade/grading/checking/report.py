"""How an assessment's marks were given, and how far to trust those that nobody has seen."""

import math
from dataclasses import dataclass

from django.db.models import Count, Exists, F, OuterRef, Q

from essaygrade.answers.models import Answer, Assessment
from essaygrade.grading.checking.pool import (
    BLANK,
    carried_over,
    scoring_digests,
    stamp_of,
    unread_stamps,
)
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.models import USUAL_TARGET, Audit, Draw, How, Mark
from ml.audit import Reading, Sample

TARGETS = (10, 5, 2, 1)
"""Per cent."""


@dataclass(frozen=True)
class Origins:
    """How many of an assessment's answers were marked in each way."""

    read: int
    looked_over: int
    """Marked with others, while it was on screen."""
    unseen: int
    imported: int
    blank: int
    """Blank answers that were marked together. They are in none of the other counts."""
    ungraded: int


@dataclass(frozen=True)
class Plan:
    """How many more readings bring the bound down to a target."""

    if_clean: int
    at_rate_seen: int


@dataclass(frozen=True)
class AuditReport:
    """What an audit has found so far, and its bound on the errors that remain."""

    sample: Sample
    read: int
    wrong: int
    corrected: int
    unknown: int
    """Draws that count as errors because they are open, or could not be compared blind."""
    changed: int
    """Unread marks that were given or changed after the audit began."""
    seen_since: int
    """Marks that were unseen, and that a grader has seen outside the audit since it began."""
    target: int

    @property
    def total(self) -> int:
        """How many marks the audit covers. Seeing one more of them must not shrink that."""
        return self.sample.unread + self.read + self.seen_since

    @property
    def percent(self) -> float:
        """The bound as a share of `total`, rounded up to a tenth."""
        return math.ceil(1000 * self.sample.bound / max(self.total, 1)) / 10

    @property
    def allowed(self) -> int:
        return self.total * self.target // 100

    @property
    def is_met(self) -> bool:
        return self.sample.is_within(self.allowed)

    def plan(self) -> Plan:
        allowed = self.allowed
        if_clean = self.sample.more_to_read(allowed)
        if not self.wrong:
            return Plan(if_clean, if_clean)
        return Plan(if_clean, self.sample.more_to_read(allowed, self.wrong / self.read))


def origins_of(assessment: Assessment) -> Origins:
    marks = standing_marks().filter(answer__question__assessment=assessment)
    together = Q(how__in=(How.GROUP, How.PREDICTED))
    counts = marks.aggregate(
        read=Count("pk", filter=Q(how=How.READ)),
        looked_over=Count("pk", filter=together & Q(was_shown=True) & ~BLANK),
        unseen=Count("pk", filter=together & Q(was_shown=False) & ~BLANK),
        imported=Count("pk", filter=Q(how=How.IMPORTED)),
        blank=Count("pk", filter=together & BLANK),
    )
    answers = Answer.objects.filter(question__assessment=assessment, is_current=True).count()
    return Origins(**counts, ungraded=answers - sum(counts.values()))


def audit_report(assessment: Assessment) -> AuditReport:
    audit = Audit.objects.filter(assessment=assessment).first()
    draws = list(audit.draws.all()) if audit else []
    earlier = audit.pool if audit else {}
    # The latest draws, until they are read, are simply marks that have not been sampled yet.
    while draws and not draws[-1].closed_at:
        last = draws.pop()
        earlier[str(last.answer_id)] = stamp_of(last.points, last.scoring), last.since
    _count_later_corrections(assessment, draws)
    pool = carried_over(earlier, unread_stamps(assessment), len(draws))
    held = {str(one.answer_id) for one in draws if not one.closed_at}
    joined_late = {answer for answer, (_stamp, since) in pool.items() if since}
    return AuditReport(
        Sample.of(
            [Reading(one.pool, one.is_wrong, one.since, one.follows_change) for one in draws],
            [since for _stamp, since in pool.values()],
        ),
        read=sum(one.given is not None for one in draws),
        wrong=sum(one.is_wrong is True for one in draws),
        corrected=sum(one.replaced not in (None, one.given) for one in draws),
        unknown=sum(one.is_wrong is None for one in draws),
        changed=len(joined_late - held) if draws else 0,
        seen_since=_seen_since(assessment, draws),
        target=audit.target if audit else USUAL_TARGET,
    )


def _seen_since(assessment: Assessment, draws: list[Draw]) -> int:
    began = min((one.closed_at for one in draws if one.closed_at), default=None)
    if began is None:
        return 0
    was_unseen = Mark.objects.filter(
        answer=OuterRef("answer"), was_shown=False, points__isnull=False, retired_by__at__gt=began
    )
    seen = standing_marks().filter(
        ~BLANK, Exists(was_unseen), answer__question__assessment=assessment, was_shown=True
    )
    return seen.exclude(answer__in=[one.answer_id for one in draws if one.answer_id]).count()


def _count_later_corrections(assessment: Assessment, draws: list[Draw]) -> None:
    """A mark that the audit agreed with was wrong if someone has read it since and changed it."""
    agreed = {one.answer_id: one for one in draws if one.is_wrong is False}
    if not agreed:
        return
    scoring = scoring_digests(assessment)
    marks = standing_marks().filter(answer__in=agreed, how=How.READ).order_by()
    for answer, question, points in marks.values_list("answer", "answer__question", "points"):
        draw = agreed[answer]
        is_comparable = draw.scoring == scoring[question]
        draw.is_wrong = points != draw.points if is_comparable else _was_changed(draw)


def _was_changed(draw: Draw) -> bool:
    """By a grader, and not by the rubric or the maximum that have changed since."""
    history = Mark.objects.filter(answer=draw.answer_id)
    readings = history.filter(how=How.READ, action=F("decided_in"), action__undone_by=None)
    return any(
        history.filter(retired_by=one.action_id).exclude(points=one.points).exists()
        for one in readings.filter(action__at__gt=draw.closed_at)
    )
