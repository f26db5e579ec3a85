"""A student's marks as the assessment's whole total, on the LMS's scale."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.answers.points import format_points
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Student
from essaygrade.grading.release.results import Result, results_of
from lti.lms.gradebook import Grade, Part, QuestionGrade, mark_of, points_field, rounded
from lti.models import ActivityKind, Source, Submission


class Incomplete(Refused):
    """Why a student has no total to give out."""


class Totals:
    def __init__(self, assessment: Assessment, results: Sequence[Result]) -> None:
        source = Source.objects.filter(assessment=assessment).first()
        submissions = Submission.objects.filter(student__in=[one.student for one in results])
        self.submissions = {one.student_id: one for one in submissions}
        self.is_quiz = source is not None and source.kind != ActivityKind.ASSIGNMENT
        self._our_keys: dict[str, str] = source.question_keys if source else {}
        self._fullest = max((result.out_of for result in results), default=Decimal(0))
        self.out_of = (source and source.max_points) or self._fullest

    def grade(self, result: Result, parts: Sequence[Part] | None = None) -> Grade:
        """A student's total, or Incomplete.

        `parts` are the quiz attempt's, if there are newer ones than the pull stored.
        """
        if result.ungraded:
            raise Incomplete(
                _("Not graded yet: %(questions)s.") % {"questions": ", ".join(result.ungraded[:6])}
            )
        if self.is_quiz:
            return self._quiz_grade(result, parts)
        if result.out_of != self._fullest:
            raise Incomplete(
                _("Their answers are worth %(theirs)s in all, and other students' %(others)s.")
                % {"theirs": format_points(result.out_of), "others": format_points(self._fullest)}
            )
        return self._scaled(result, result.earned, result.out_of)

    def _scaled(self, result: Result, earned: Decimal, possible: Decimal) -> Grade:
        if not possible:
            raise Incomplete(_("Their questions are worth no points in all."))
        # The working is written to the LMS and compared with it later, so it is never translated.
        total = max(Decimal(0), rounded(earned * self.out_of / possible))
        scaling = f"{_share(earned, possible)} is scaled to {_share(total, self.out_of)}."
        return Grade(total, result.marks, scaling if rounded(possible) != self.out_of else "")

    def _quiz_grade(self, result: Result, parts: Sequence[Part] | None) -> Grade:
        submission = self.submissions.get(result.student.pk)
        if submission is None:
            raise Incomplete(_("The LMS has no finished attempt of theirs, to take a total from."))
        parts = submission.parts if parts is None else parts
        by_key = {self._our_keys.get(p["question_key"], p["question_key"]): p for p in parts}
        ours, questions, worth_here = {}, [], Decimal(0)
        for mark in result.marks:
            part = by_key.get(mark["question_key"])
            if part is None:
                raise Incomplete(_("A question graded here is not in their attempt. Pull again."))
            out_of = Decimal(mark["out_of"])
            worth = Decimal(part["worth"] or out_of)
            points, worth_here = Decimal(mark["points"]) * worth / out_of, worth_here + worth
            ours[part["question_key"]] = points
            questions.append(QuestionGrade(part["question_key"], rounded(points), mark))
        theirs = [mark_of(part) for part in parts if part["question_key"] not in ours]
        if None in theirs:
            raise Incomplete(_("A question that is not graded here has no mark in the LMS either."))
        elsewhere = sum(filter(None, theirs), Decimal(0))
        possible = sum((Decimal(part["worth"] or 0) for part in parts), Decimal(0))
        here = sum(ours.values(), Decimal(0))
        grade = self._scaled(result, here + elsewhere, possible)
        working = []
        if rounded(worth_here) != result.out_of:
            working.append(f"The quiz counts these questions as {_share(here, worth_here)}.")
        if possible > worth_here:
            others = _share(elsewhere, possible - worth_here)
            working.append(f"The other questions, marked in the quiz itself: {others}.")
        working.append(grade.working)
        return replace(grade, working=" ".join(working).strip(), questions=questions)


def _share(points: Decimal, out_of: Decimal) -> str:
    return f"{points_field(points)}/{points_field(out_of)}"


class FinalGrades:
    """Every complete total of an assessment, without asking the LMS."""

    def __init__(self, assessment: Assessment) -> None:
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
