"""Totals on the LMS's scale, with the questions of a quiz that the LMS marks itself."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student
from essaygrade.grading.release.counting import rounded
from essaygrade.grading.release.results import Result
from essaygrade.grading.release.totals import (
    AttemptSum,
    FinalGrades,
    Grade,
    Incomplete,
    QuestionGrade,
    Totals,
    share,
)
from lti.lms.gradebook import Part, mark_of
from lti.lms.question_keys import QuestionKeys
from lti.lms.rubrics import Rubric, criteria_from, remembered_rubric
from lti.models import ActivityKind, Source, Submission
from lti.protocol.errors import LmsError

_NOT_IN_ATTEMPT = gettext_noop("A question graded here is not in their attempt. Pull again.")


class LmsTotals(Totals):
    def __init__(self, assessment: Assessment, results: Sequence[Result]) -> None:
        source = self._source = Source.objects.filter(assessment=assessment).first()
        super().__init__(assessment, results, source.max_points if source else None)
        self.parts: dict[int, list[Sequence[Part]]] = defaultdict(list)
        """By student, those of each quiz attempt. A preview puts newer ones in."""
        if source and source.kind != ActivityKind.ASSIGNMENT:
            self.is_quiz, self.as_of, self._keys = True, source.pulled_at, QuestionKeys(source)
            for one in Submission.objects.filter(student__in=students_of(assessment)):
                self.parts[one.student_id].append(one.parts)

    def obstacle(self, grade: Grade) -> str:
        rubric, mismatch = self._rubric
        try:
            if rubric and not mismatch:
                rubric.filled_for(grade, self.out_of)
        except LmsError as refusal:
            return str(refusal)
        return mismatch

    @cached_property
    def _rubric(self) -> tuple[Rubric | None, str]:
        """The one that a release fills in, and why the criteria here do not fit it."""
        source = self._source
        if not source or source.is_ended or not (rubric := remembered_rubric(source)):
            return None, ""
        criteria = criteria_from(source.course.lms, source.activity_id)
        return (rubric, rubric.why_not(criteria)) if criteria else (None, "")

    def _sums(self, result: Result) -> dict[int, AttemptSum]:
        if not self.is_quiz:
            return super()._sums(result)
        if not (attempts := self.parts[result.student.pk]):
            raise Incomplete(_("The LMS has no finished attempt of theirs, to take a total from."))
        if max(result.worths) > len(attempts):
            raise Incomplete(_(_NOT_IN_ATTEMPT))
        return {n: self._quiz_sum(result, n, parts) for n, parts in enumerate(attempts, 1)}

    def _quiz_sum(self, result: Result, attempt: int, parts: Sequence[Part]) -> AttemptSum:
        by_key = {self._keys.ours(part["question_key"]): part for part in parts}
        if len(by_key) < len({part["question_key"] for part in parts}):
            raise Incomplete(_("Their attempt has two questions that were merged here."))
        ours, questions, worth_here = {}, [], Decimal(0)
        for mark in result.marks_in(attempt):
            part = by_key.get(mark["question_key"])
            if part is None:
                raise Incomplete(_(_NOT_IN_ATTEMPT))
            out_of = Decimal(mark["out_of"])
            worth = Decimal(part["worth"] or out_of)
            points, worth_here = Decimal(mark["points"]) * worth / out_of, worth_here + worth
            ours[part["question_key"]] = points
            questions.append(QuestionGrade(part["question_key"], rounded(points), mark, attempt))
        theirs = [
            mark_of(part)
            for part in parts
            if part["question_key"] not in ours and not _is_worthless(part)
        ]
        if None in theirs:
            raise Incomplete(_("A question that is not graded here has no mark in the LMS either."))
        elsewhere = sum(filter(None, theirs), Decimal(0))
        possible = sum((Decimal(part["worth"] or 0) for part in parts), Decimal(0))
        here = sum(ours.values(), Decimal(0))
        scaled = self._scaled(here + elsewhere, possible)
        working = []
        if rounded(worth_here) != result.worths.get(attempt, 0):
            working.append(f"The quiz counts these questions as {share(here, worth_here)}.")
        if possible > worth_here:
            others = share(elsewhere, possible - worth_here)
            working.append(f"The other questions, marked in the quiz itself: {others}.")
        return AttemptSum(scaled.total, working + scaled.working, questions)


def _is_worthless(part: Part) -> bool:
    """Neither LMS gives a question of no points a mark until someone marks it by hand."""
    return part["mark"] is None and bool(part["worth"]) and not Decimal(part["worth"])


class FileGrades(FinalGrades):
    """The totals for a file that an LMS imports."""

    def __init__(self, assessment: Assessment, *, allows_unknown: bool = False) -> None:
        super().__init__(assessment)
        self._allows_unknown = allows_unknown

    def require_known(self, is_known: Callable[[Student], object]) -> None:
        """Refuse a file that would lack someone's total, unless the instructor has allowed that."""
        unknown = [str(student) for student in self.complete if not is_known(student)]
        if unknown and not self._allows_unknown:
            raise Refused(
                _(
                    "These students have a total, but were not found in the LMS's list: "
                    "%(names)s. Choose a file that has them, or tick the box to leave them out."
                )
                % {"names": "; ".join(unknown)}
            )
