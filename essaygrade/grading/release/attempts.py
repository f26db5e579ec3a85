"""Which of a student's attempts is the highest, when the LMS marks some of the questions."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal

from essaygrade.answers.api import students_of
from essaygrade.answers.comparison import questions_by_key
from essaygrade.answers.models import Assessment, Attempt
from essaygrade.answers.records import Counting, LmsMark

Earned = Mapping[int, Mapping[str, Decimal]]
"""The points given here, by attempt and question key."""


class WholeQuiz:
    def __init__(self, assessment: Assessment) -> None:
        self._questions = questions_by_key(assessment)
        skipped = set(assessment.skipped_questions) - self._questions.keys()
        self._may_have_others = assessment.is_pulled or bool(skipped)
        self._marks: dict[int, dict[int, dict[str, LmsMark]]] = defaultdict(dict)
        if Counting(assessment.counting).needs_every_attempt:
            for one in Attempt.objects.filter(student__in=students_of(assessment)):
                self._marks[one.student_id][one.number] = {
                    key: LmsMark(*(None if value is None else Decimal(value) for value in mark))
                    for key, mark in one.lms_marks.items()
                }

    def attempts_elsewhere(self, student_id: int) -> set[int]:
        """Those that drew none of the questions which are graded here."""
        attempts = self._marks[student_id].items()
        return {number for number, marks in attempts if marks.keys().isdisjoint(self._questions)}

    def other_points(self, student_id: int, attempt: int) -> Decimal | None:
        """What the attempt's other questions got in the LMS. None if that is not known."""
        marks = self._marks[student_id].get(attempt)
        if marks is None:
            return None if self._may_have_others else Decimal(0)
        others = [mark.points for key, mark in marks.items() if key not in self._questions]
        return None if None in others else sum(filter(None, others), Decimal(0))

    def has_others(self, student_id: int) -> bool:
        """Whether their quiz may have questions that are not graded here."""
        attempts = self._marks[student_id].values()
        if not attempts:
            return self._may_have_others
        return any(marks.keys() - self._questions.keys() for marks in attempts)

    def is_known(self, student_id: int, earned: Earned) -> bool:
        """Whether `highest` goes by the whole quiz, and not only by the questions here."""
        return all(self.other_points(student_id, number) is not None for number in earned)

    def highest(self, student_id: int, earned: Earned) -> int:
        """The number of the attempt that counts. Of equals, it is the one with most points here."""
        is_known = self.is_known(student_id, earned)

        def rank(number: int) -> tuple[Decimal, Decimal]:
            here = sum(earned[number].values(), Decimal(0))
            return self._in_all(student_id, number, earned[number]) if is_known else here, here

        return max(sorted(earned), key=rank)

    def _in_all(self, student_id: int, attempt: int, points: Mapping[str, Decimal]) -> Decimal:
        """On the LMS's scale, since a question's maximum may have been changed here."""
        marks = self._marks[student_id].get(attempt, {})
        worths = {self._questions[k].key: marks[k].out_of for k in marks if k in self._questions}
        total = self.other_points(student_id, attempt) or Decimal(0)
        for key, given in points.items():
            most = self._questions[key].max_points
            total += given * (worths.get(key) or most) / most
        return total
