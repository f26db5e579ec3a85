"""Marking essays: after reading one, or unread by the arguments found in them."""

from collections.abc import Collection, Mapping
from decimal import Decimal

from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting
from essaygrade.grading.decisions.evidence import write_evidence
from essaygrade.grading.decisions.marks import (
    current_marks,
    marked_ids,
    standing_marks,
    unreadable_ids,
    write_marks,
)
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.ratings import read_but_unrated
from essaygrade.grading.decisions.reading import write_read_marks
from essaygrade.grading.decisions.rubric import live_arguments
from essaygrade.grading.decisions.scope import is_in_scope
from essaygrade.grading.decisions.totals import (
    ZERO,
    can_go_unread,
    confirmed_arguments,
    standing_evidence,
    total_points,
)
from essaygrade.grading.models import INDIVIDUAL, Action, ActionKind, Argument, How, Mark


def mark_essay(
    actor: User,
    question: Question,
    answer_id: int,
    points: Decimal | None,
    feedback: str = "",
    *,
    adjustment: Decimal = ZERO,
    may_earn_nothing: bool = False,
) -> Mark:
    """Mark an essay that the grader read: with these points, or with None by its arguments.

    The adjustment is added to either.
    """
    with acting(actor, question, ActionKind.MARK) as action:
        arguments = confirmed_arguments(question, [answer_id])[answer_id]
        if question.answers.filter(pk=answer_id, text="", is_readable=True).exists():
            # The floor is for those who wrote something.
            points = ZERO if points is None else points
        if points is None and not (arguments or adjustment or may_earn_nothing):
            raise Refused(_("No argument is confirmed in this essay. Type its points, even if 0."))
        mark = Mark(
            answer_id=answer_id,
            points=total_points(question, arguments, adjustment),
            base=points,
            feedback=feedback,
            follows_arguments=points is None,
            adjustment=adjustment,
        )
        write_read_marks(action, [mark])
    return mark


def save_remarks(
    actor: User, question: Question, answer_id: int, feedback: str, adjustment: Decimal
) -> None:
    """Keep an essay's overall comment and adjustment. An ungraded essay stays ungraded."""
    with acting(actor, question, ActionKind.COMMENT) as action:
        mark = current_marks([answer_id]).get(answer_id)
        mark = mark or Mark(answer_id=answer_id, how=How.READ, was_shown=True)
        mark.pk, mark.feedback, mark.adjustment = None, feedback, adjustment
        if mark.points is not None and mark.follows_arguments:
            made = confirmed_arguments(question, [answer_id])[answer_id]
            mark.points = total_points(question, made, adjustment)
        write_marks(action, [mark])


def mark_by_arguments(actor: User, question: Question, doubtful: Collection[int] = ()) -> int:
    """Mark every ungraded essay that can go unread and is not `doubtful`, and return how many."""
    with acting(actor, question, ActionKind.MARK_GROUP) as action:
        apart = marked_ids(question) | unreadable_ids(question) | {*doubtful}
        apart |= read_but_unrated(question)
        return mark_unread(action, confirmed_arguments(question).keys() - apart)


def accept_suggestions(
    actor: User,
    question: Question,
    suggested: Mapping[Argument, Collection[Passage]],
    doubtful: Collection[int] = (),
) -> int:
    """Count suggested passages unseen, and mark their essays. Returns how many were marked.

    An essay that has been read, or that would earn nothing, is left as it is. One that is
    `doubtful` gets its passages, and stays ungraded.
    """
    with acting(actor, question, ActionKind.ACCEPT) as action:
        read = standing_marks().filter(answer__question=question, how__in=INDIVIDUAL)
        apart = {*read.values_list("answer", flat=True), *unreadable_ids(question)}
        apart |= read_but_unrated(question)
        made, live = confirmed_arguments(question), live_arguments(question).in_bulk()
        decided: dict[tuple[int, int], list[Passage]] = {}
        for row in standing_evidence().filter(argument__in=live):
            decided.setdefault((row.argument_id, row.answer_id), []).append(Passage.of(row))
        new = [
            (live[argument.pk], one)
            for argument, passages in suggested.items()
            for one in passages
            if argument.pk in live
            and one.answer_id not in apart
            and not any(map(one.overlaps, decided.get((argument.pk, one.answer_id), ())))
        ]
        for argument, one in new:
            if argument not in made[one.answer_id]:
                made[one.answer_id].append(argument)
        earning = {one.answer_id for _argument, one in new if can_go_unread(made[one.answer_id])}
        for argument in live.values():
            passages = [one for of, one in new if of == argument and one.answer_id in earning]
            write_evidence(action, argument, passages, True, is_accepted=True)
        ungraded = made.keys() - apart - marked_ids(question)
        return mark_unread(action, (earning | ungraded) - (ungraded & {*doubtful}))


def mark_unread(action: Action, answer_ids: Collection[int], *, was_shown: bool = False) -> int:
    """Mark by their arguments those of these essays that have earned something."""
    question = action.question
    made, earlier = confirmed_arguments(question), current_marks(answer_ids)
    accepted = standing_evidence().filter(answer__in=answer_ids, is_accepted=True)
    predicted = set(accepted.values_list("answer", flat=True))
    marks = []
    for pk in sorted(pk for pk in answer_ids if is_in_scope(question, pk)):
        remarks = earlier.get(pk) or Mark()
        if can_go_unread(made[pk]):
            marks.append(
                Mark(
                    answer_id=pk,
                    points=total_points(question, made[pk], remarks.adjustment),
                    feedback=remarks.feedback,
                    adjustment=remarks.adjustment,
                    how=How.PREDICTED if pk in predicted else How.GROUP,
                    was_shown=was_shown,
                    follows_arguments=True,
                )
            )
    write_marks(action, marks)
    return len(marks)
