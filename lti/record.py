"""Giving grading what pulls have stored: dates, groups, who is missing, and the LMS's totals."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Role
from essaygrade.courses.roster import learners
from essaygrade.grading.lms_record import RECORDS, Absence, HandIn, LmsRecord, when
from essaygrade.grading.release.holds import HOLDS
from essaygrade.grading.release.results import Result
from essaygrade.grading.release.statuses import GRADEBOOK_TOTALS, Score
from essaygrade.grading.release.zeros import objections_to_zeros
from lti.lms.totals import Totals
from lti.models import Absentee, Source, Submission
from lti.pull.absentees import EXTENDED, absence_of


def register() -> None:
    RECORDS.append(_Record)
    HOLDS.extend([_running_extensions, objections_to_zeros])
    GRADEBOOK_TOTALS.append(_gradebook_totals)


class _Record(LmsRecord):
    def __init__(self, assessment: Assessment) -> None:
        self._assessment = assessment
        source = Source.objects.filter(assessment=assessment).first()
        if source:
            self.is_anonymous, self.pulled_at = source.is_anonymous, source.pulled_at
        is_this_class = source is None or (bool(source.pulled_at) and not source.is_ended)
        self.has_roster = is_this_class and learners(assessment.course).exists()

    def hand_ins(self) -> dict[int, dict[int, HandIn]]:
        found: dict[int, dict[int, HandIn]] = defaultdict(dict)
        dates = "submitted_at", "due_at", "extended_until", "is_late"
        for student, number, *its in self.submissions().values_list("student", "number", *dates):
            found[student][number] = HandIn(*its)
        return dict(found)

    def groups(self) -> dict[int, list[str]]:
        return dict(self.submissions().values_list("student", "groups"))

    def absences(self) -> dict[int, Absence]:
        rows = Absentee.objects.filter(source__assessment=self._assessment)
        return {} if self.is_anonymous else {one.person_id: absence_of(one) for one in rows}

    def submissions(self) -> QuerySet[Submission]:
        rows = Submission.objects.filter(student__in=students_of(self._assessment))
        return rows.none() if self.is_anonymous else rows


def _running_extensions(assessment: Assessment) -> dict[int, str]:
    """Under anonymous marking nobody is held, since that would single them out."""
    running = Submission.objects.filter(
        student__in=students_of(assessment), extended_until__gt=timezone.now()
    )
    dates = dict(running.order_by("extended_until").values_list("student", "extended_until"))
    if not dates or _Record(assessment).is_anonymous:
        return {}
    return {pk: _(EXTENDED) % {"date": when(until)} for pk, until in dates.items() if until}


def _gradebook_totals(assessment: Assessment, results: Sequence[Result]) -> dict[int, Score | str]:
    """As a preview would find them, as far as can be told without asking the LMS."""
    record = _Record(assessment)
    totals, absences = Totals(assessment, results), record.absences()
    source = Source.objects.filter(assessment=assessment).first()
    undecided = source.undecided if source else set()

    def refusal_for(result: Result) -> str:
        people = list(result.student.people.all())
        if not people:
            return _("Not matched to the roster.")
        # Under anonymous marking, having left would tell who they are.
        if not record.is_anonymous and all(one.role != Role.STUDENT for one in people):
            return _("No longer a student in this course.")
        if result.student.pk in undecided:
            return _("Their work has changed since it was graded. Review it first.")
        return absences.get(people[0].pk, Absence()).refusal if result.is_zero else ""

    def total_of(result: Result) -> Score | str:
        if record.has_roster and (refusal := refusal_for(result)):
            return refusal
        try:
            return Score(totals.grade(result).total, totals.out_of)
        except Refused as refused:
            return str(refused)

    return {one.student.pk: total_of(one) for one in results if not one.ungraded}
