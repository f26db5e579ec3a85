"""Why a student's complete marks may not go out yet. Every way of releasing asks here."""

from collections.abc import Callable, Mapping

from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.grading.checking.pool import unseen_marks
from essaygrade.grading.checking.report import audit_report
from essaygrade.grading.release.zeros import objections_to_zeros

HOLDS: list[Callable[[Assessment], Mapping[int, str]]] = []
"""An app adds what gives, by student, a reason of its own to hold them back."""


def holds_in(assessment: Assessment) -> dict[int, str]:
    """By student, the reason to hold them back."""
    reason = _("One of their answers was marked without being seen. Press Grade to check it.")
    held = dict.fromkeys(unchecked_students(assessment), reason) | objections_to_zeros(assessment)
    return held | {pk: why for find in HOLDS for pk, why in find(assessment).items()}


def unchecked_students(assessment: Assessment) -> set[int]:
    """Those with a mark that nobody has seen, until the audit has met its target."""
    unseen = unseen_marks().filter(answer__question__assessment=assessment).order_by()
    students = set(unseen.values_list("answer__student", flat=True))
    return students if students and not audit_report(assessment).is_met else set()
