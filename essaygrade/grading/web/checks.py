"""Which is less work for the marks that nobody has seen: looking them over, or an audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from essaygrade.answers.models import Assessment
from essaygrade.grading.checking.pool import unseen_marks
from essaygrade.grading.checking.report import AuditReport, audit_report
from essaygrade.grading.models import USUAL_TARGET, Audit
from essaygrade.grading.web.steps import seconds_to_look_over, seconds_to_read
from ml.audit import Sample

# Of the predictions that are sure enough to accept, about this share is wrong.
_USUAL_ERRORS = 0.01
_KEPT = "_check"


@dataclass(frozen=True)
class Check:
    """The two ways to check some unseen marks."""

    unseen: int = 0
    readings: int = 0
    """About how many the audit still needs. Zero once its target is met."""
    audit_seconds: float = 0
    look_over_seconds: float = 0
    report: AuditReport | None = None
    """The audit so far, for marks that have been given."""

    @property
    def is_due(self) -> bool:
        return self.readings > 0

    @property
    def is_by_audit(self) -> bool:
        return self.is_due and self.audit_seconds < self.look_over_seconds

    @property
    def is_by_looking(self) -> bool:
        return self.is_due and not self.is_by_audit


def check_of(assessment: Assessment) -> Check:
    """It is kept with the assessment as loaded, since each of its questions asks for it."""
    if _KEPT not in vars(assessment):
        marks = unseen_marks().filter(answer__question__assessment=assessment).order_by()
        texts, report = list(marks.values_list("answer__text", flat=True)), audit_report(assessment)
        readings = 0 if report.is_met or not texts else max(1, _readings_left(report))
        check = _check(texts, readings) if texts else Check()
        vars(assessment)[_KEPT] = replace(check, report=report)
    kept: Check = vars(assessment)[_KEPT]
    return kept


def check_if_accepted(assessment: Assessment, texts: Sequence[str]) -> Check:
    """What it would take to check these answers, were they marked unseen."""
    if not texts:
        return Check()
    audit = Audit.objects.filter(assessment=assessment).first()
    allowed = len(texts) * (audit.target if audit else USUAL_TARGET) // 100
    return _check(texts, Sample.from_fixed(len(texts), []).more_to_read(allowed, _USUAL_ERRORS))


def _readings_left(report: AuditReport) -> int:
    """Before the first reading, the estimate is the one that the offer to accept gave."""
    if report.read:
        return report.plan().at_rate_seen
    return report.sample.more_to_read(report.allowed, _USUAL_ERRORS)


def _check(texts: Sequence[str], readings: int) -> Check:
    readings = min(readings, len(texts))
    reading = seconds_to_read(texts) * readings / len(texts)
    # Identical answers share a line on the sheet, while the audit may draw each of them.
    return Check(len(texts), readings, reading, seconds_to_look_over(set(texts)))
