"""Rating an essay on a criterion."""

from decimal import Decimal
from typing import TypedDict, Unpack

from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, append, retire
from essaygrade.grading.decisions.passages import require_current_answers
from essaygrade.grading.decisions.ratings import Ratings
from essaygrade.grading.decisions.rubric import require_short_enough
from essaygrade.grading.decisions.totals import refresh_totals
from essaygrade.grading.models import ActionKind, Criterion, Rating


class Choice(TypedDict, total=False):
    """What is left out stays as it is. None takes the level or the points back."""

    level_id: int | None
    points: Decimal | None
    remark: str


def rate(
    actor: User, question: Question, answer_id: int, criterion_id: int, **choice: Unpack[Choice]
) -> None:
    """The essay's mark follows. A rating that repeats a colleague's outlasts their undo."""
    with acting(actor, question, ActionKind.RATE) as action:
        require_current_answers(question, [answer_id])
        standing = Ratings(question, [answer_id]).of(answer_id)
        old = next((one for one in standing if one.criterion.pk == criterion_id), None)
        if old is None:
            raise Refused(_("That criterion has been removed. Reload the page."))
        criterion = old.criterion
        action.details["name"] = criterion.name
        before = Choice(
            level_id=old.level.pk if old.level else None,
            points=None if old.level else old.points,
            remark=old.remark,
        )
        row = Rating(
            answer_id=answer_id, criterion=criterion, factor=criterion.factor, **before | choice
        )
        _check(criterion, row)
        # Rounded points that are left as they were, or are the maximum, keep their exact worth.
        if row.points is not None:
            row.exact = next(
                (one.exact for one in (old, criterion) if one.points == row.points), None
            )
        current = criterion.ratings.filter(answer=answer_id, is_current=True)
        if before | choice != before or current.exclude(action__actor=actor).exists():
            retire(action, current)
            append(action, [row])
            refresh_totals(action, [answer_id])


def _check(criterion: Criterion, row: Rating) -> None:
    is_offered = row.level_id in (None, *(one.pk for one in criterion.live_levels))
    if not is_offered or (row.points is not None and criterion.points is None):
        raise Refused(_("The criteria have changed. Reload the page."))
    if row.points is not None and not 0 <= row.points <= criterion.most:
        raise Refused(
            _("Points for “%(name)s” must be between 0 and %(most)s.")
            % {"name": criterion.name, "most": format_points(criterion.points)}
        )
    require_short_enough(row.remark)
