"""What is left of a short-answer question for one grader: what to read, and what to look over."""

from functools import cached_property

from django.urls import reverse
from django.utils.translation import gettext as _

from essaygrade.courses.models import User
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.learning.predictions import reading_order
from essaygrade.grading.models import How, TakenOut
from essaygrade.grading.short_answers.lines import AnswerLine, MarkedClass, rows_by_number
from essaygrade.grading.short_answers.trail import Trail
from essaygrade.grading.team.claims import held_by_colleagues
from essaygrade.grading.team.shares import share_of
from essaygrade.grading.web.checks import check_of
from essaygrade.grading.web.steps import Step, seconds_to_look_over, seconds_to_read

# A mark that is likelier wrong than right would only mislead on a sheet.
_FIT_FOR_A_SHEET = 0.5
# The first readings teach most. After them, correcting a sheet teaches as well, for fewer keys.
_FEWEST_READ, _SHARE_READ, _MOST_READ = 5, 0.1, 30
_FEWEST_ON_A_SHEET = 5


class Plan:
    """It keeps to the grader's share, and leaves out what a colleague is working on."""

    def __init__(self, grader: User, marked: MarkedClass, trail: Trail) -> None:
        self.marked, self.trail = marked, trail
        question, ids = marked.question, marked.ids
        share = share_of(grader, question)
        held = held_by_colleagues(grader, question)
        self._unheld = [row for row in marked.rows if ids[row] not in held]
        self._free = [row for row in self._unheld if share is None or ids[row] in share]

    @cached_property
    def ungraded(self) -> list[AnswerLine]:
        """A line for each wording, the one that would teach most first."""
        marked = self.marked
        waiting = (row for row in self._free if row not in marked.marks)
        twins = rows_by_number(waiting, marked.twins)
        if not twins:
            return []
        useful = reading_order(marked.analysis, marked.predicted)
        order = dict.fromkeys([*(marked.twins[marked.stored.row_of[pk]] for pk in useful), *twins])
        return [AnswerLine(marked, twins[number]) for number in order if number in twins]

    @cached_property
    def to_read(self) -> list[AnswerLine]:
        marked = self.marked
        if not self.ungraded:
            return []
        has_begun = any(mark.how == How.PREDICTED for mark in marked.marks.values())
        taught = len({marked.twins[row] for row in marked.predicted.estimate.marked.tolist()})
        enough = min(_MOST_READ, round(_SHARE_READ * len(set(marked.twins))))
        lines: list[AnswerLine] = []
        for line in self.ungraded:
            found, read = line.prediction, taught + len(lines)
            if found is None or found.chance < _FIT_FOR_A_SHEET or self.was_taken_out(line):
                lines.append(line)
            elif not has_begun and line.text:
                is_wanted = read < (enough if found.verdict == "unsure" else 0)
                lines += [line] * (is_wanted or read < _FEWEST_READ)
        is_worth_a_sheet = has_begun or len(self.ungraded) - len(lines) >= _FEWEST_ON_A_SHEET
        return lines if is_worth_a_sheet else self.ungraded

    @cached_property
    def predicted(self) -> list[AnswerLine]:
        """The ungraded lines that need not be read one by one."""
        read = set(self.to_read)
        return [line for line in self.ungraded if line not in read]

    @cached_property
    def to_look_over(self) -> list[AnswerLine]:
        """Unseen marks are among them unless an audit is less work, or has already vouched."""
        unseen = self._unseen_among(self._free)
        is_due = unseen and check_of(self.marked.question.assessment).is_by_looking
        return self.predicted + (unseen if is_due else [])

    @property
    def all_unseen(self) -> list[AnswerLine]:
        """The lines that were marked without being on screen, in anyone's share."""
        return self._unseen_among(self._unheld)

    def was_taken_out(self, line: AnswerLine) -> bool:
        return self.marked.twins[line.rows[0]] in self._taken_out

    def steps(self) -> list[Step]:
        question = self.marked.question
        route = [question.assessment.course_id, question.pk]
        read, looked = self.to_read, self.to_look_over
        return [
            Step(
                "read",
                _("Read"),
                reverse("guided", args=route),
                not read,
                len(read),
                seconds_to_read(line.text for line in read),
                # Each mark makes other predictions surer, or less sure.
                is_estimate=True,
            ),
            Step(
                "look-over",
                _("Look over"),
                reverse("look-over", args=route),
                not (looked or read),
                len(looked),
                seconds_to_look_over(line.text for line in looked),
            ),
        ]

    def _unseen_among(self, rows: list[int]) -> list[AnswerLine]:
        wordings = self.marked.identical(row for row in rows if row in self.marked.unseen)
        return [line for twins in wordings for line in self.marked.lines(twins)]

    @cached_property
    def _taken_out(self) -> set[int]:
        if not inventory_of(self.marked.question).has_taken_out:
            return set()
        rows = TakenOut.objects.filter(answer__question=self.marked.question, is_current=True)
        answer_ids = rows.order_by().values_list("answer", flat=True)
        return {self.marked.twins[row] for row in self.marked.rows_of(answer_ids)}
