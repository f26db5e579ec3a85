"""Reading the levels that graders have chosen, and finding the essays that still lack one."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.grading.decisions.rubric import live_criteria
from essaygrade.grading.decisions.scope import current_in_scope
from essaygrade.grading.models import INDIVIDUAL, Criterion, Level, Mark, Rating
from essaygrade.grading.models.worth import Worth


@dataclass(frozen=True)
class Rated(Worth):
    """Where one essay stands on one criterion."""

    criterion: Criterion
    level: Level | None = None
    points: Decimal | None = None
    """None until it has a level or typed points that the criterion still allows."""
    remark: str = ""
    exact: Decimal | None = None


def standing_ratings() -> QuerySet[Rating]:
    """The current ratings that say something, less those of superseded answers."""
    ratings = Rating.objects.filter(is_current=True, answer__is_current=True)
    return ratings.filter(criterion__is_deleted=False).exclude(level=None, points=None, remark="")


class Ratings:
    """A question's criteria, and how some or all of its essays are rated on them."""

    def __init__(
        self,
        question: Question,
        answer_ids: Collection[int] | None = None,
        criteria: list[Criterion] | None = None,
    ) -> None:
        """`criteria` are its `live_criteria`, if the page has loaded them."""
        if criteria is None:
            criteria = list(live_criteria(question)) if question.is_essay else []
        self.criteria = criteria
        self._rows: defaultdict[int, dict[int, Rating]] = defaultdict(dict)
        if not criteria:
            return
        rows = standing_ratings().filter(criterion__in=criteria)
        for row in rows if answer_ids is None else rows.filter(answer__in=answer_ids):
            self._rows[row.answer_id][row.criterion_id] = row

    def of(self, answer_id: int) -> list[Rated]:
        """One for each criterion."""
        return [_rated(one, self._rows[answer_id].get(one.pk)) for one in self.criteria]

    def lacking(self, answer_id: int) -> list[Criterion]:
        return [one.criterion for one in self.of(answer_id) if one.points is None]

    def so_far(self, answer_id: int) -> Decimal:
        """The points of the levels chosen. They make no total while any is lacking."""
        return sum((one.worth for one in self.of(answer_id)), Decimal(0))


def essays_lacking_levels(question: Question, criteria: list[Criterion] | None = None) -> list[int]:
    """In order, the IDs of the grader's essays that can have no total until a level is chosen.

    Not a blank, nor one whose points were typed, since its total needs no level.
    """
    ratings = Ratings(question, criteria=criteria)
    if not ratings.criteria:
        return []
    typed = Mark.objects.filter(is_current=True, follows_arguments=False, points__isnull=False)
    needless = Q(text="", is_readable=True) | Q(pk__in=typed.values("answer"))
    essays = current_in_scope(question).exclude(needless).values_list("pk", flat=True)
    return [pk for pk in essays if ratings.lacking(pk)]


def read_but_unrated(question: Question) -> set[int]:
    """The essays whose reader's mark only waits for a level. No unread mark may replace it."""
    waiting = Mark.objects.filter(is_current=True, follows_arguments=True, points=None)
    read = waiting.filter(answer__question=question, how__in=INDIVIDUAL)
    return set(read.values_list("answer", flat=True))


def require_own_points(question: Question) -> None:
    """Refuse points that are typed over the LMS's rubric, which could not carry them."""
    if question.is_essay and live_criteria(question).exclude(lms_key="").exists():
        raise Refused(
            _("This essay's points come from the LMS's rubric. Open it and change its levels.")
        )


def _rated(criterion: Criterion, row: Rating | None) -> Rated:
    if row is None:
        return Rated(criterion)
    if level := next((one for one in criterion.live_levels if one.pk == row.level_id), None):
        return Rated(criterion, level, level.points, row.remark, level.exact)
    typed = row.scaled(criterion.factor / row.factor)
    # Above a maximum that has since been lowered, a person must decide anew.
    if row.points is None or criterion.points is None or typed["points"] > criterion.points:
        return Rated(criterion, remark=row.remark)
    return Rated(criterion, remark=row.remark, **typed)
