"""A student's marks as the assessment's whole total, on the LMS's scale."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment
from essaygrade.answers.points import format_points
from essaygrade.answers.records import Counting
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student
from essaygrade.grading.release.attempts import WholeQuiz
from essaygrade.grading.release.holds import holds_in
from essaygrade.grading.release.results import Result, results_of
from essaygrade.grading.release.zeros import NOTE
from lti.lms.gradebook import Grade, Part, QuestionGrade, mark_of, points_field, rounded
from lti.lms.question_keys import QuestionKeys
from lti.models import ActivityKind, Source, Submission

_NOT_IN_ATTEMPT = gettext_noop("A question graded here is not in their attempt. Pull again.")


class Incomplete(Refused):
    """Why a student has no total to give out."""


@dataclass(frozen=True)
class _Sum:
    """One attempt's total, on the LMS's scale and not yet rounded."""

    total: Decimal
    working: list[str]
    questions: Sequence[QuestionGrade] = ()


# The working is written to the LMS and compared with it later, so it is never translated.
_RULES = {
    Counting.FIRST: "The first counts.",
    Counting.LAST: "The last counts.",
    Counting.HIGHEST: "The highest counts.",
    Counting.AVERAGE: "Their average counts.",
}


class Totals:
    def __init__(self, assessment: Assessment, results: Sequence[Result]) -> None:
        source = Source.objects.filter(assessment=assessment).first()
        self._parts: dict[int, list[Sequence[Part]]] = defaultdict(list)
        for one in Submission.objects.filter(student__in=students_of(assessment)):
            self._parts[one.student_id].append(one.parts)
        is_quiz = source and source.kind != ActivityKind.ASSIGNMENT
        self._keys = QuestionKeys(source) if source and is_quiz else None
        self._counting = Counting(assessment.counting)
        self._whole, self._holds = WholeQuiz(assessment), holds_in(assessment)
        worths = (worth for result in results for worth in result.worths.values())
        self._fullest = max(worths, default=Decimal(0))
        self.out_of = (source and source.max_points) or self._fullest

    @property
    def is_quiz(self) -> bool:
        return self._keys is not None

    def grade(self, result: Result, parts: Sequence[Sequence[Part]] | None = None) -> Grade:
        """A student's total, or Incomplete.

        `parts` are those of each quiz attempt, if there are newer ones than the pull stored.
        """
        if result.ungraded:
            raise Incomplete(
                _("Not graded yet: %(questions)s.") % {"questions": ", ".join(result.ungraded[:6])}
            )
        if reason := self._holds.get(result.student.pk):
            raise Incomplete(reason)
        if result.is_zero:
            return Grade(Decimal(0), [], NOTE)
        if self.is_quiz:
            sums = self._quiz_sums(result, parts or self._parts[result.student.pk])
            numbers = list(range(1, len(sums) + 1))
        else:
            numbers = sorted({*result.worths, *self._whole.attempts_elsewhere(result.student.pk)})
            sums = [self._plain_sum(result, number) for number in numbers]
        working = sums[0].working
        if len(sums) > 1:
            working = [
                " ".join([f"Attempt {number}: {_share(one.total, self.out_of)}.", *one.working])
                for number, one in zip(numbers, sums, strict=True)
            ]
            working.append(_RULES[self._counting])
        total = rounded(self._counting.total([one.total for one in sums]))
        is_highest = len(sums) > 1 and self._counting == Counting.HIGHEST
        if is_highest and not self.is_quiz and self._whole.has_others(result.student.pk):
            best, working[-1] = self._highest_in_file(result, numbers)
            total = rounded(sums[numbers.index(best)].total)
        questions = [question for one in sums for question in one.questions]
        return Grade(total, result.marks, ("\n" if sums[1:] else " ").join(working), questions)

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

    def _plain_sum(self, result: Result, attempt: int) -> _Sum:
        worth = result.worths.get(attempt, Decimal(0))
        if worth != self._fullest:
            raise Incomplete(
                _("Their answers are worth %(theirs)s in all, and other students' %(others)s.")
                % {"theirs": format_points(worth), "others": format_points(self._fullest)}
            )
        earned = sum((Decimal(mark["points"]) for mark in result.marks_in(attempt)), Decimal(0))
        return self._scaled(earned, worth)

    def _scaled(self, earned: Decimal, possible: Decimal) -> _Sum:
        if not possible:
            raise Incomplete(_("Their questions are worth no points in all."))
        total = max(Decimal(0), earned * self.out_of / possible)
        scaling = f"{_share(earned, possible)} is scaled to {_share(total, self.out_of)}."
        return _Sum(total, [scaling] * (rounded(possible) != self.out_of))

    def _quiz_sums(self, result: Result, attempts: Sequence[Sequence[Part]]) -> list[_Sum]:
        if not attempts:
            raise Incomplete(_("The LMS has no finished attempt of theirs, to take a total from."))
        if max(result.worths) > len(attempts):
            raise Incomplete(_(_NOT_IN_ATTEMPT))
        return [self._quiz_sum(result, number, parts) for number, parts in enumerate(attempts, 1)]

    def _quiz_sum(self, result: Result, attempt: int, parts: Sequence[Part]) -> _Sum:
        assert self._keys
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
            working.append(f"The quiz counts these questions as {_share(here, worth_here)}.")
        if possible > worth_here:
            others = _share(elsewhere, possible - worth_here)
            working.append(f"The other questions, marked in the quiz itself: {others}.")
        return _Sum(scaled.total, working + scaled.working, questions)


def _is_worthless(part: Part) -> bool:
    """Neither LMS gives a question of no points a mark until someone marks it by hand."""
    return part["mark"] is None and bool(part["worth"]) and not Decimal(part["worth"])


def _share(points: Decimal, out_of: Decimal) -> str:
    return f"{points_field(points)}/{points_field(out_of)}"


class FinalGrades:
    """Every complete total of an assessment, without asking the LMS."""

    def __init__(self, assessment: Assessment, *, allows_unknown: bool = False) -> None:
        self._allows_unknown = allows_unknown
        results = results_of(assessment)
        totals = Totals(assessment, results)
        self.assessment, self.out_of, self.is_quiz = assessment, totals.out_of, totals.is_quiz
        self.complete: dict[Student, Grade] = {}
        self.left_out: list[tuple[Student, str]] = []
        source = Source.objects.filter(assessment=assessment).first()
        for result in results:
            try:
                if source and result.student.pk in source.undecided:
                    raise Incomplete(
                        _("Their work has changed since it was graded. Review it first.")
                    )
                if result.student.is_matched and not result.student.people.all():
                    raise Incomplete(_("Not matched to the roster."))
                self.complete[result.student] = totals.grade(result)
            except Incomplete as reason:
                self.left_out.append((result.student, str(reason)))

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
