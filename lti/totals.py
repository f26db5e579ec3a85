"""A student's marks as the assessment's whole total, on the LMS's scale."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from essaygrade.answers.models import Assessment
from essaygrade.answers.points import format_points
from essaygrade.courses.api import Refused
from essaygrade.courses.models import Student
from essaygrade.grading.results import Result, results_of
from lti.gradebook import Grade, Part, rounded
from lti.models import ActivityKind, Source, Submission


class Incomplete(Refused):
    """Why a student has no total to give out."""


class Totals:
    def __init__(self, assessment: Assessment, results: Sequence[Result]) -> None:
        source = Source.objects.filter(assessment=assessment).first()
        submissions = Submission.objects.filter(student__in=[one.student for one in results])
        self.submissions = {one.student_id: one for one in submissions}
        self.is_quiz = source is not None and source.kind != ActivityKind.ASSIGNMENT
        self._lms_keys = {ours: key for key, ours in source.question_keys.items()} if source else {}
        # Of equally common ones the highest, since a missing row only ever lowers it.
        counts = Counter(result.out_of for result in results)
        self._usual = max(counts, key=lambda one: (counts[one], one), default=Decimal(0))
        self.out_of = (source and source.max_points) or self._usual

    def grade(self, result: Result, parts: Sequence[Part] | None = None) -> Grade:
        """`parts` are the quiz attempt's, if there are newer ones than the pull stored."""
        if result.ungraded:
            raise Incomplete(f"Not graded yet: {', '.join(result.ungraded[:6])}.")
        keys = {
            mark["answer_id"]: self._lms_keys.get(mark["question_key"], mark["question_key"])
            for mark in result.marks
        }
        if self.is_quiz:
            return self._quiz_grade(result, parts, keys)
        if result.out_of != self._usual:
            raise Incomplete(
                f"Their answers are out of {format_points(result.out_of)} points, and most "
                f"students' out of {format_points(self._usual)}."
            )
        return Grade(rounded(result.earned * self.out_of / result.out_of), result.marks, {}, keys)

    def _quiz_grade(
        self, result: Result, parts: Sequence[Part] | None, keys: dict[int, str]
    ) -> Grade:
        submission = self.submissions.get(result.student.pk)
        if submission is None:
            raise Incomplete("The LMS has no finished attempt of theirs, to take a total from.")
        parts = submission.parts if parts is None else parts
        worth = {part["question_key"]: part["worth"] for part in parts}
        ours = {}
        for mark in result.marks:
            key = keys[mark["answer_id"]]
            if key not in worth:
                raise Incomplete("A question graded here is not in their attempt. Pull again.")
            ours[key] = (
                Decimal(mark["points"])
                * Decimal(worth[key] or mark["out_of"])
                / Decimal(mark["out_of"])
            )
        theirs = [part["mark"] for part in parts if part["question_key"] not in ours]
        if None in theirs:
            raise Incomplete("A question that is not graded here has no mark in the LMS either.")
        earned = sum([*ours.values(), *(Decimal(mark or 0) for mark in theirs)], Decimal(0))
        possible = sum(Decimal(part["worth"] or 0) for part in parts)
        total = max(Decimal(0), rounded(earned * self.out_of / possible))
        return Grade(total, result.marks, {key: rounded(ours[key]) for key in ours}, keys)


class FinalGrades:
    """Every complete total of an assessment, without asking the LMS."""

    def __init__(self, assessment: Assessment) -> None:
        results = results_of(assessment)
        totals = Totals(assessment, results)
        self.assessment, self.out_of, self.is_quiz = assessment, totals.out_of, totals.is_quiz
        self.complete: dict[Student, Grade] = {}
        self.left_out: list[tuple[Student, str]] = []
        for result in results:
            try:
                if result.student.is_matched and not result.student.people.all():
                    raise Incomplete("Not matched to the roster.")
                self.complete[result.student] = totals.grade(result)
            except Incomplete as reason:
                self.left_out.append((result.student, str(reason)))
