"""Moving short answers out of their suggested groups. No move changes a mark."""

from collections.abc import Collection

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, append, retire
from essaygrade.grading.decisions.passages import require_current_answers
from essaygrade.grading.models import ActionKind, Placement


def place_answers(
    actor: User, question: Question, answer_ids: Collection[int], beside: int | None
) -> None:
    """Put answers beside another; beside one of themselves, they form a group of their own.

    None returns them to their suggested groups.
    """
    with acting(actor, question, ActionKind.PLACE) as action:
        require_current_answers(question, [*answer_ids, *([beside] if beside else [])])
        retire(action, Placement.objects.filter(answer__in=answer_ids))
        if beside:
            append(action, [Placement(answer_id=pk, beside_id=beside) for pk in set(answer_ids)])
