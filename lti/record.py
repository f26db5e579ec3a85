"""Giving grading what pulls have stored: dates, groups, who is missing, and the LMS's totals."""

from collections import defaultdict

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment
from essaygrade.courses.models import Role
from essaygrade.courses.roster import learners
from essaygrade.grading.lms_record import RECORDS, Absence, HandIn, LmsRecord, when
from essaygrade.grading.release.holds import HOLDS
from essaygrade.grading.release.totals import TOTALS
from lti.lms.totals import LmsTotals
from lti.models import Absentee, Source, Submission
from lti.pull.absentees import EXTENDED, absence_of


def register() -> None:
    RECORDS.append(_Record)
    HOLDS.append(_running_extensions)
    TOTALS.append(LmsTotals)


class _Record(LmsRecord):
    def __init__(self, assessment: Assessment) -> None:
        self._assessment = assessment
        source = self._source = Source.objects.filter(assessment=assessment).first()
        if source:
            self.is_anonymous, self.pulled_at = source.is_anonymous, source.pulled_at
            self.max_points, self.rubric = source.max_points, source.rubric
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

    def withheld(self) -> dict[int, str]:
        if self._source is None:
            return {}
        changed = _("Their work has changed since it was graded. Review it first.")
        absences, zeros = self.absences(), self._assessment.zeros.values_list("student", "person")
        return dict.fromkeys(self._source.undecided, changed) | {
            student: refusal
            for student, person in zeros
            if (refusal := absences.get(person, Absence()).refusal)
        }

    def unreachable(self) -> dict[int, str]:
        if not self.has_roster:
            return {}
        theirs = Q(pk__in=students_of(self._assessment)) | Q(zero__assessment=self._assessment)
        strangers = self._assessment.course.students.filter(theirs).exclude(
            people__role=Role.STUDENT
        )
        return {
            student: _("No longer a student in this course.")
            if person
            else _("Not matched to the roster.")
            for student, person in strangers.values_list("pk", "people")
            # Under anonymous marking, having left would tell who they are.
            if not (person and self.is_anonymous)
        }

    def submissions(self) -> QuerySet[Submission]:
        rows = Submission.objects.filter(student__in=students_of(self._assessment))
        return rows.none() if self.is_anonymous else rows


def _running_extensions(assessment: Assessment) -> dict[int, str]:
    """Under anonymous marking only Moodle's are stored, which its own grading table shows too."""
    running = Submission.objects.filter(
        student__in=students_of(assessment), extended_until__gt=timezone.now()
    )
    dates = dict(running.order_by("extended_until").values_list("student", "extended_until"))
    if dates and _Record(assessment).is_anonymous:
        return dict.fromkeys(dates, _("Their extension is still running."))
    return {pk: _(EXTENDED) % {"date": when(until)} for pk, until in dates.items() if until}
