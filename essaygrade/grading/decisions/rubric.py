"""A question's rubric: its entries, and what must hold after every change to it."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.answers.points import format_points
from essaygrade.core.errors import Refused
from essaygrade.grading.decisions.actions import edit
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.models import Action, Argument, Criterion, Mark, RubricEntry, RubricItem

MAX_FEEDBACK_LENGTH = 10_000


def live_arguments(question: Question) -> QuerySet[Argument]:
    """The question's arguments that have not been deleted."""
    return Argument.objects.filter(question=question, is_deleted=False).select_related("parent")


def outline(question: Question) -> list[Argument]:
    """The arguments as they are listed, each followed by those nested in it."""
    return sorted(
        live_arguments(question),
        key=lambda one: (one.parent_id or one.pk, bool(one.parent_id), one.pk),
    )


def live_items(question: Question) -> QuerySet[RubricItem]:
    """The question's rubric items that have not been deleted."""
    return RubricItem.objects.filter(question=question, is_deleted=False)


def listed_items(question: Question) -> list[RubricItem]:
    """Its `live_items`, for a page."""
    return list(live_items(question)) if inventory_of(question).has_items else []


def live_criteria(question: Question) -> QuerySet[Criterion]:
    """The question's criteria that have not been deleted, with their levels."""
    return Criterion.objects.filter(question=question, is_deleted=False).prefetch_related("levels")


def add_entry(action: Action, entry: RubricEntry, **fields: Any) -> None:
    """Store a new argument or rubric item.

    It is stored as deleted and then restored, so that undo has an edit to take back.
    """
    for name, value in _checked(action.question, fields).items():
        setattr(entry, name, value)
    entry.is_deleted = True
    entry.save()
    edit(action, entry, is_deleted=False)
    action.details.setdefault("name", entry.name)


def change_entry(action: Action, entry: RubricEntry, **fields: Any) -> None:
    edit(action, entry, **_checked(action.question, fields))


def require_live(action: Action, entry: RubricEntry) -> None:
    """Refuse an entry that has been deleted, reading it anew now that the question is locked."""
    entry.refresh_from_db()
    if isinstance(entry, Argument | RubricItem) and entry.question_id == action.question_id:
        # Loaded anew, the question would no longer carry the grader's scope.
        entry.question = action.question
    if entry.is_deleted:
        raise Refused(_("“%(name)s” has been deleted.") % {"name": entry.name})
    action.details.setdefault("name", entry.name)


def require_short_enough(text: str) -> None:
    if len(text) > MAX_FEEDBACK_LENGTH:
        raise Refused(
            _("A comment or description can be up to %(most)s characters long.")
            % {"most": f"{MAX_FEEDBACK_LENGTH:,}"}
        )


def require_within_maximum(question: Question, name: str, points: Decimal) -> None:
    if abs(points) > question.max_points:
        raise Refused(
            _("“%(name)s” is worth more than this question's maximum of %(most)s.")
            % {"name": name, "most": format_points(question.max_points)}
        )


def check_rubric(question: Question) -> None:
    """Refuse a rubric that contradicts itself, the question or a mark."""
    arguments, items = list(live_arguments(question)), list(live_items(question))
    if items if question.is_essay else arguments:
        raise Refused(
            _("Delete this question's arguments or rubric items before changing its kind.")
        )
    entries: list[RubricEntry] = [*arguments, *items]
    uses = Counter(entry.name.casefold() for entry in entries)
    for entry in entries:
        if uses[entry.name.casefold()] > 1:
            taken = (
                _("There is already an argument named “%(name)s”.")
                if question.is_essay
                else _("There is already a rubric item named “%(name)s”.")
            )
            raise Refused(taken % {"name": entry.name})
    for argument in arguments:
        if argument.parent and (argument.parent.parent_id or argument.parent.is_deleted):
            raise Refused(
                _("“%(name)s” cannot be nested there. Arguments nest one level deep.")
                % {"name": argument.name}
            )
    _check_criteria(question)
    cap = question.max_points if question.cap is None else question.cap
    if not 0 <= question.floor <= cap <= question.max_points:
        raise Refused(_("The floor and the cap must lie between 0 and the maximum, in that order."))
    marks = Mark.objects.filter(answer__question=question, answer__is_current=True, is_current=True)
    highest = marks.aggregate(points=Max("base"))["points"]
    if highest and highest > question.max_points:
        raise Refused(
            _(
                "An answer already has %(points)s points. Lower its mark first, or scale the "
                "points to the new maximum."
            )
            % {"points": format_points(highest)}
        )


def _check_criteria(question: Question) -> None:
    criteria = list(live_criteria(question))
    if criteria and not question.is_essay:
        raise Refused(_("Remove this question's criteria before changing its kind."))
    if name := _repeated(one.name for one in criteria):
        raise Refused(_("There is already a criterion named “%(name)s”.") % {"name": name})
    for criterion in criteria:
        levels, told = criterion.live_levels, {"name": criterion.name}
        if bool(levels) == (criterion.points is not None):
            raise Refused(_("Give “%(name)s” either levels or a maximum to type up to.") % told)
        if name := _repeated(one.name for one in levels):
            raise Refused(
                _("“%(name)s” has two levels named “%(level)s”.") % (told | {"level": name})
            )


def _repeated(names: Iterable[str]) -> str:
    listed = list(names)
    uses = Counter(name.casefold() for name in listed)
    return next((name for name in listed if uses[name.casefold()] > 1), "")


def _checked(question: Question, fields: dict[str, Any]) -> dict[str, Any]:
    name = " ".join(fields["name"].split())
    if not 0 < len(name) <= 200:
        raise Refused(_("Give it a name of up to 200 characters."))
    points: Decimal = fields["points"]
    if abs(points) > question.max_points:
        raise Refused(
            _("Its points must be between −%(most)s and %(most)s.")
            % {"most": format_points(question.max_points)}
        )
    for text in ("comment", "description"):
        require_short_enough(fields.get(text, ""))
    return fields | {"name": name}
