"""Marks in the LMS that a release would pass over, although they differ from ours."""

from collections.abc import Sequence
from decimal import Decimal

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from essaygrade.answers.models import Assessment
from essaygrade.grading.api import standing_marks
from essaygrade.grading.models import How
from essaygrade.grading.release.counting import rounded
from essaygrade.grading.release.totals import Grade, QuestionGrade
from lti.lms.gradebook import GRADE, Part, Recipient, mark_of, points_field
from lti.release.destination import Destination


class Disputes:
    def __init__(self, assessment: Assessment, destination: Destination) -> None:
        gradebook = destination.gradebook
        self._is_total = gradebook is destination.column or gradebook.takes_only_total
        self._destination, self._leftover = destination, destination.leftover
        self._earlier = destination.last_deliveries(destination.column)
        marks = standing_marks().filter(answer__question__assessment=assessment, how=How.IMPORTED)
        self._imported = set(marks.values_list("answer", flat=True))

    def of(self, recipient: Recipient, grade: Grade, attempts: Sequence[Sequence[Part]]) -> str:
        """What the instructor must decide about, or ""."""
        parts = {
            (number, part["question_key"]): part
            for number, its in enumerate(attempts, 1)
            for part in its
        }
        said = [self._in_quiz(one, parts[one.attempt, one.key]) for one in grade.questions]
        said += [self._in_assignment(recipient, grade), self.in_leftover(recipient, grade.total)]
        return " ".join(filter(None, said))

    def _in_assignment(self, recipient: Recipient, grade: Grade) -> str:
        theirs = self._destination.displaced.get(recipient.person.lms_id)
        if theirs is None or rounded(theirs) == grade.total:
            return ""
        return _(
            "The assignment itself has the grade %(points)s for them, which will not count."
        ) % {"points": points_field(theirs)}

    def _in_quiz(self, question: QuestionGrade, part: Part) -> str:
        mark = question.mark
        # A gradebook of questions shows a mark given by hand as a field that has changed.
        is_by_hand = self._is_total and part.get("by_hand")
        # It arrived marked right, and the quiz may have been regraded since.
        is_copied = mark["answer_id"] in self._imported and mark["points"] == mark["out_of"]
        theirs = mark_of(part) if is_by_hand or is_copied else None
        if theirs is None or rounded(theirs) == question.points:
            return ""
        return _("The quiz gives “%(question)s” %(theirs)s points, and essaygrade %(ours)s.") % {
            "question": Truncator(mark["question"]).chars(60),
            "theirs": points_field(theirs),
            "ours": points_field(question.points),
        }

    def in_leftover(self, recipient: Recipient, total: Decimal | None) -> str:
        """What someone has put in the column that the release is about to empty, or ""."""
        if self._leftover is None:
            return ""
        entry, last = self._leftover.read(recipient), self._earlier.get(recipient.person.pk)
        held = entry.fields[GRADE]
        if not held or Decimal(held) in (total, last and last.total):
            return entry.warning
        return _("“%(column)s” holds %(points)s, which was not put there from here.") % {
            "column": self._leftover.label,
            "points": held,
        }
