"""Guided mode: which short answer a grader is served, and the way back through those served."""

from dataclasses import dataclass, field
from itertools import chain

from essaygrade.courses.models import User
from essaygrade.grading.learning.predictions import reading_order
from essaygrade.grading.short_answers.lines import AnswerLine, MarkedClass, rows_by_number
from essaygrade.grading.team.claims import claim_first

_REMEMBERED = 200


@dataclass
class Trail:
    """The answers that a grader has left and has skipped, the latest last."""

    left: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)

    def leave(self, answer_id: int, is_skipped: bool) -> None:
        self.left = [*_without(self.left, answer_id), answer_id][-_REMEMBERED:]
        self.skipped = _without(self.skipped, answer_id)
        if is_skipped:
            self.skipped = [*self.skipped, answer_id][-_REMEMBERED:]

    def before(self, answer_id: int | None) -> int | None:
        place = self.left.index(answer_id) if answer_id in self.left else len(self.left)
        return self.left[place - 1] if place else None


def serve_next(grader: User, marked: MarkedClass, trail: Trail) -> AnswerLine | None:
    """The most useful answer that is ungraded and free, with its twins. Skipped ones come last."""
    twins, row_of = rows_by_number(marked.rows, marked.twins), marked.stored.row_of
    put_off = dict.fromkeys(marked.twins[row] for row in marked.rows_of(trail.skipped))
    useful = (marked.twins[row_of[pk]] for pk in reading_order(marked.question, marked.analysis))
    order = chain((number for number in useful if number not in put_off), put_off)
    candidates = ([marked.ids[row] for row in twins.get(number, [])] for number in order)
    claimed = claim_first(grader, marked.question, candidates)
    if not claimed:
        return None
    trail.left = _without(trail.left, claimed[0])
    return AnswerLine(marked, marked.rows_of(claimed))


def serve_chosen(grader: User, marked: MarkedClass, rows: list[int]) -> AnswerLine:
    """The line of answers that the grader asked for, claimed if they are ungraded and free."""
    line = AnswerLine(marked, rows)
    claim_first(grader, marked.question, [line.ids])
    return line


def rows_shown_with(marked: MarkedClass, row: int) -> list[int]:
    """The row, then its twins that have the same mark."""
    twin, mark = marked.twins[row], marked.marks.get(row)
    alike = [one for one in marked.rows if marked.twins[one] == twin]
    return [row, *(one for one in alike if one != row and marked.marks.get(one) == mark)]


def _without(answer_ids: list[int], answer_id: int) -> list[int]:
    return [pk for pk in answer_ids if pk != answer_id]
