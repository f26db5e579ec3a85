"""Reading one by one: which short answer a grader is served."""

from essaygrade.courses.models import User
from essaygrade.grading.short_answers.lines import AnswerLine, MarkedClass
from essaygrade.grading.short_answers.plan import Plan
from essaygrade.grading.team.claims import claim_first


def serve_next(grader: User, plan: Plan) -> AnswerLine | None:
    """The most useful answer that is to be read, with its twins. Skipped ones come last."""
    marked, trail = plan.marked, plan.trail
    put_off = {marked.twins[row]: n for n, row in enumerate(marked.rows_of(trail.skipped), 1)}
    lines = plan.ungraded if trail.reads_all else plan.to_read
    lines = sorted(lines, key=lambda line: put_off.get(marked.twins[line.rows[0]], 0))
    claimed = claim_first(grader, marked.question, (line.ids for line in lines), check_share=False)
    if not claimed:
        return None
    trail.return_to(claimed[0])
    return AnswerLine(marked, marked.rows_of(claimed))


def serve_chosen(grader: User, marked: MarkedClass, rows: list[int]) -> AnswerLine:
    """The line of answers that the grader asked for, claimed if they are ungraded and free."""
    line = AnswerLine(marked, rows)
    claim_first(grader, marked.question, [line.ids], check_share=False)
    return line


def rows_shown_with(marked: MarkedClass, row: int) -> list[int]:
    """The row, then its twins that have the same mark."""
    twin, mark = marked.twins[row], marked.marks.get(row)
    alike = [one for one in marked.rows if marked.twins[one] == twin]
    return [row, *(one for one in alike if one != row and marked.marks.get(one) == mark)]
