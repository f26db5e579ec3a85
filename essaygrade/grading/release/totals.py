"""A student's marks as the whole total that goes out, or the reason why none can."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.answers.points import format_points
from essaygrade.answers.records import Counting
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student
from essaygrade.grading.lms_record import record_of
from essaygrade.grading.release.attempts import WholeQuiz
from essaygrade.grading.release.counting import rounded
from essaygrade.grading.release.holds import holds_in
from essaygrade.grading.release.results import MarkedAnswer, Result, results_of
from essaygrade.grading.release.zeros import NOTE

# The working is written to the LMS and compared with it later, so it is never translated.
_RULES = {
    Counting.FIRST: "The first counts.",
    Counting.LAST: "The last counts.",
    Counting.HIGHEST: "The highest counts.",
    Counting.AVERAGE: "Their average counts.",
}


class Incomplete(Refused):
    """Why a student has no total to give out."""


@dataclass(frozen=True)
class QuestionGrade:
    """One question's grade, by the LMS's key and on its scale."""

    key: str
    points: Decimal
    mark: MarkedAnswer
    attempt: int = 1


@dataclass(frozen=True)
class Grade:
    total: Decimal
    marks: list[MarkedAnswer]
    working: str = ""
    """How the total comes about, where it is not the plain sum of the marks."""
    questions: Sequence[QuestionGrade] = ()
    """Only for a quiz."""


@dataclass(frozen=True)
class AttemptSum:
    """One attempt's total, on the gradebook's scale and not yet rounded."""

    total: Decimal
    working: list[str]
    questions: Sequence[QuestionGrade] = ()


class Totals:
    """Of the questions here alone."""

    is_quiz = False
    """If so, a subclass counts the questions that the LMS marks too."""
    as_of: datetime | None = None
    """When the LMS's marks for those were read."""

    def __init__(
        self, assessment: Assessment, results: Sequence[Result], out_of: Decimal | None = None
    ) -> None:
        self._assessment, self._counting = assessment, Counting(assessment.counting)
        self._whole = WholeQuiz(assessment)
        worths = (worth for result in results for worth in result.worths.values())
        self._fullest = max(worths, default=Decimal(0))
        self.out_of = out_of or self._fullest

    def grade(self, result: Result) -> Grade:
        """The total to give a student now, or Incomplete."""
        if not result.ungraded and (reason := self._holds.get(result.student.pk)):
            raise Incomplete(reason)
        return self.added_up(result)

    def added_up(self, result: Result) -> Grade:
        """What their marks come to, even while they are held back, or Incomplete."""
        if result.student.is_matched and not result.student.people.all():
            raise Incomplete(_("Not matched to the roster."))
        if result.ungraded:
            raise Incomplete(
                _("Not graded yet: %(questions)s.") % {"questions": ", ".join(result.ungraded[:6])}
            )
        if result.is_zero:
            return Grade(Decimal(0), [], NOTE)
        by_attempt = self._sums(result)
        sums = list(by_attempt.values())
        working = sums[0].working
        if len(sums) > 1:
            working = [
                " ".join([f"Attempt {number}: {share(one.total, self.out_of)}.", *one.working])
                for number, one in by_attempt.items()
            ]
            working.append(_RULES[self._counting])
        total = rounded(self._counting.total([one.total for one in sums]))
        is_highest = len(sums) > 1 and self._counting == Counting.HIGHEST
        if is_highest and not self.is_quiz and self._whole.has_others(result.student.pk):
            best, working[-1] = self._highest_in_file(result, list(by_attempt))
            total = rounded(by_attempt[best].total)
        questions = [question for one in sums for question in one.questions]
        return Grade(total, result.marks, ("\n" if sums[1:] else " ").join(working), questions)

    def obstacle(self, grade: Grade) -> str:
        """Why the LMS's rubric, as last seen, cannot take this grade. A file still can."""
        return ""

    @cached_property
    def _holds(self) -> dict[int, str]:
        return holds_in(self._assessment)

    def _sums(self, result: Result) -> dict[int, AttemptSum]:
        """By attempt, oldest first."""
        numbers = sorted({*result.worths, *self._whole.attempts_elsewhere(result.student.pk)})
        return {number: self._plain_sum(result, number) for number in numbers}

    def _highest_in_file(self, result: Result, numbers: Sequence[int]) -> tuple[int, str]:
        """The attempt that counts and why, where the quiz has questions that were left out."""
        earned = {
            number: {one["question_key"]: Decimal(one["points"]) for one in result.marks_in(number)}
            for number in numbers
        }
        best = self._whole.highest(result.student.pk, earned)
        if self._whole.is_known(result.student.pk, earned):
            return best, f"Attempt {best} counts, as the highest with the quiz's other questions."
        return best, "The highest in these questions counts. The quiz's others are left out."

    def _plain_sum(self, result: Result, attempt: int) -> AttemptSum:
        worth = result.worths.get(attempt, Decimal(0))
        if worth != self._fullest:
            raise Incomplete(
                _("Their answers are worth %(theirs)s in all, and other students' %(others)s.")
                % {"theirs": format_points(worth), "others": format_points(self._fullest)}
            )
        earned = sum((Decimal(mark["points"]) for mark in result.marks_in(attempt)), Decimal(0))
        return self._scaled(earned, worth)

    def _scaled(self, earned: Decimal, possible: Decimal) -> AttemptSum:
        if not possible:
            raise Incomplete(_("Their questions are worth no points in all."))
        total = max(Decimal(0), earned * self.out_of / possible)
        scaling = f"{share(earned, possible)} is scaled to {share(total, self.out_of)}."
        return AttemptSum(total, [scaling] * (rounded(possible) != self.out_of))


TOTALS: list[Callable[[Assessment, Sequence[Result]], Totals]] = []
"""An app that brings work from an LMS adds what makes totals on the LMS's scale."""


def totals_of(assessment: Assessment, results: Sequence[Result]) -> Totals:
    return (TOTALS[0] if TOTALS else Totals)(assessment, results)


def share(points: Decimal, out_of: Decimal) -> str:
    return f"{format_points(rounded(points))}/{format_points(rounded(out_of))}"


class FinalGrades:
    """Every total that can go out without asking an LMS: by private link, or in a file."""

    def __init__(self, assessment: Assessment) -> None:
        results, withheld = results_of(assessment), record_of(assessment).withheld()
        totals = totals_of(assessment, results)
        self.assessment, self.out_of, self.is_quiz = assessment, totals.out_of, totals.is_quiz
        self.complete: dict[Student, Grade] = {}
        self.left_out: list[tuple[Student, str]] = []
        for result in results:
            try:
                if reason := withheld.get(result.student.pk):
                    raise Incomplete(reason)
                self.complete[result.student] = totals.grade(result)
            except Incomplete as refusal:
                self.left_out.append((result.student, str(refusal)))
