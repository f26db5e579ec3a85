"""Giving a second mark, and settling one that differs from the first."""

from decimal import Decimal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import Membership, User
from essaygrade.grading.decisions.actions import acting, decision_revision, lock, retire
from essaygrade.grading.decisions.conflicts import changed_maximum
from essaygrade.grading.decisions.marks import require_in_range, standing_marks
from essaygrade.grading.decisions.ratings import require_own_points
from essaygrade.grading.decisions.reading import write_read_marks
from essaygrade.grading.decisions.rubric import live_items, require_short_enough
from essaygrade.grading.double_marking.sample import asked_of, waiting_for
from essaygrade.grading.models import FULL, ActionKind, Mark


@transaction.atomic
def give_second_mark(
    member: Membership,
    question: Question,
    answer_id: int,
    points: Decimal,
    most: Decimal,
    note: str,
) -> None:
    """Give it, or mend a slip while the first mark is still the one that it was compared with.

    `most` is the maximum that the grader's page showed.
    """
    lock(question)
    if most != question.max_points:
        raise changed_maximum(question.max_points)
    points = question.max_points if points == FULL else points
    require_in_range(question, points)
    require_short_enough(note)
    first = standing_marks().filter(answer=answer_id).first()
    second = waiting_for(member, question).filter(answer=answer_id).first()
    if second is None and first:
        unchanged = {"revision__gte": first.action_id, "out_of": most}
        second = asked_of(member, question).filter(answer=answer_id, **unchanged).first()
    if second is None or first is None:
        raise Refused(_("This answer no longer needs your second mark. Reload the page."))
    second.points, second.note, second.marked_at = points, note, timezone.now()
    second.first_grader, second.first_points = first.marked_by, first.points
    second.out_of, second.revision = most, decision_revision(question.pk)
    second.save()


def settle(actor: User, question: Question, answer_id: int, points: Decimal, feedback: str) -> None:
    """Give the answer an ordinary mark. If these are the points that it has, its rubric stays."""
    with acting(actor, question, ActionKind.MARK) as action:
        mark = standing_marks().filter(answer=answer_id).first()
        if mark is None or points != mark.points:
            require_own_points(question)
            mark = Mark(answer_id=answer_id)
            mark.start = FULL if points == question.max_points and not question.is_essay else points
        live = live_items(question).in_bulk()
        mark.items, mark.feedback = [pk for pk in mark.items if pk in live], feedback
        # First, so that even an instructor's own mark is given anew, and that can be undone.
        retire(action, Mark.objects.filter(answer=answer_id))
        write_read_marks(action, [mark])
