"""Working out a mark's points, and keeping them up with the rubric and the maximum."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.grading.decisions.actions import append
from essaygrade.grading.decisions.ratings import Ratings
from essaygrade.grading.decisions.rubric import live_arguments, live_items
from essaygrade.grading.models import Action, ActionKind, Argument, Evidence, Mark, RubricItem
from essaygrade.grading.models.worth import hundredths

ZERO = Decimal(0)


def standing_evidence() -> QuerySet[Evidence]:
    """The confirmations and rejections that count.

    It leaves out what was taken back, superseded answers and deleted arguments.
    """
    return Evidence.objects.filter(
        is_current=True, present__isnull=False, answer__is_current=True, argument__is_deleted=False
    )


def confirmed_arguments(
    question: Question, answer_ids: Collection[int] | None = None
) -> defaultdict[int, list[Argument]]:
    """By answer, the arguments confirmed or accepted in it, once each however often it is made."""
    arguments = live_arguments(question).in_bulk()
    confirmed = standing_evidence().filter(argument__in=arguments, present=True)
    if answer_ids is not None:
        confirmed = confirmed.filter(answer__in=answer_ids)
    pairs = confirmed.values_list("answer", "argument").order_by("argument_id").distinct()
    made = defaultdict(list)
    for answer_id, argument_id in pairs:
        made[answer_id].append(arguments[argument_id])
    return made


def counted_arguments(made: Iterable[Argument]) -> list[Argument]:
    """The arguments that score.

    Where any N count, they are the N worth most; deductions always count.
    """
    made = list(made)
    taken: defaultdict[int, int] = defaultdict(int)
    surplus = set()
    for argument in sorted(made, key=lambda one: (-one.worth, one.pk)):
        parent = argument.parent
        if parent and parent.counts_at_most and argument.points > 0:
            taken[parent.pk] += 1
            if taken[parent.pk] > parent.counts_at_most:
                surplus.add(argument.pk)
    return [argument for argument in made if argument.pk not in surplus]


def argument_sum(made: Iterable[Argument]) -> Decimal:
    return hundredths(_worth_of(made))


def _worth_of(made: Iterable[Argument]) -> Decimal:
    return sum((argument.worth for argument in counted_arguments(made)), ZERO)


def total_points(
    question: Question,
    arguments: Iterable[Argument],
    adjustment: Decimal = ZERO,
    levels: Decimal = ZERO,
) -> Decimal:
    """An essay's points for its arguments and levels, within the floor and the cap, adjusted."""
    return _bounded(question, _worth_of(arguments) + levels, adjustment)


def level_points(ratings: Ratings, answer_id: int) -> Decimal:
    """What an essay's levels add to its mark, or a refusal that names those it lacks."""
    if lacking := ratings.lacking(answer_id):
        names = {"names": ", ".join(one.name for one in lacking)}
        raise Refused(_("First rate this essay on: %(names)s. Or type its points.") % names)
    return ratings.so_far(answer_id)


def count_levels(action: Action, marks: Iterable[Mark]) -> None:
    """Count the criteria into those of these unsaved marks that follow their arguments.

    One that lacks a level waits without points until it is chosen. A reader is told to choose.
    """
    question = action.question
    summed = {one.answer_id: one for one in marks if one.follows_arguments}
    if not summed or not (ratings := Ratings(question, summed)).criteria:
        return
    made = confirmed_arguments(question, summed)
    for pk, mark in summed.items():
        if action.kind == ActionKind.MARK:
            level_points(ratings, pk)
        mark.points = _essay_points(question, mark, made[pk], ratings)


def item_points(
    question: Question, items: Iterable[RubricItem], adjustment: Decimal = ZERO
) -> Decimal:
    """A short answer's points for these items, within the floor and the cap, then adjusted."""
    start = question.max_points if question.starts_from_full else ZERO
    return _bounded(question, sum((item.worth for item in items), start), adjustment)


def points_from(
    question: Question,
    start: Decimal | None,
    items: Collection[RubricItem],
    adjustment: Decimal = ZERO,
) -> Decimal | None:
    """A mark's points, or None if it rests on nothing.

    Items add to the points that were given outright, or else to where the rubric starts.
    """
    if start is None:
        return item_points(question, items, adjustment) if items else None
    # Deductions come last, or an item on top of full marks would swallow them.
    given = _in_range(question, start) + sum(max(item.worth, ZERO) for item in items)
    given = _in_range(question, given) + sum(min(item.worth, ZERO) for item in items)
    return hundredths(_in_range(question, _in_range(question, given) + adjustment))


def can_go_unread(arguments: Iterable[Argument]) -> bool:
    """Whether an essay with these arguments may be marked unread.

    An essay that has earned nothing must be read: it may make points that nobody else did.
    """
    return argument_sum(arguments) > 0


def refresh_totals(action: Action, answer_ids: Collection[int] | None = None) -> None:
    """Work marks out anew from what they rest on. One with nothing left to rest on is ungraded."""
    question = action.question
    is_fixed = Q(follows_arguments=False, items=[], is_full=False, adjustment=0)
    following = Mark.objects.filter(
        ~is_fixed | ~Q(scale=question.scale),
        answer__question=question,
        answer__is_current=True,
        is_current=True,
    )
    marks = list(following if answer_ids is None else following.filter(answer__in=answer_ids))
    if not marks:
        return
    made, items = confirmed_arguments(question, answer_ids), live_items(question).in_bulk()
    ratings = Ratings(question, answer_ids)
    outdated = _rescale(question, [mark for mark in marks if mark.scale != question.scale])
    for mark in marks:
        if not mark.follows_arguments:
            used = [items[pk] for pk in mark.items if pk in items]
            points = points_from(question, mark.start, used, mark.adjustment)
        else:
            points = _essay_points(question, mark, made[mark.answer_id], ratings)
        if mark.points != points:
            outdated[mark.pk], mark.points = mark, points
    # Not retired by this action: undo sums again instead of bringing an old sum back.
    Mark.objects.filter(pk__in=outdated).update(is_current=False)
    for mark in outdated.values():
        mark.pk = None
    append(action, list(outdated.values()))


def scaled(points: Decimal, ratio: float) -> Decimal:
    """For a total or a bound. A part of a sum is scaled as a `Worth`."""
    return hundredths(points * Decimal(ratio))


def _essay_points(
    question: Question, mark: Mark, made: list[Argument], ratings: Ratings
) -> Decimal | None:
    if ratings.lacking(mark.answer_id) or not (mark.is_individual or can_go_unread(made)):
        return None
    return total_points(question, made, mark.adjustment, ratings.so_far(mark.answer_id))


def _rescale(question: Question, marks: list[Mark]) -> dict[int, Mark]:
    """From the points as they were first given, so that scaling back loses nothing to rounding."""
    given = Mark.objects.filter(answer__in=[one.answer_id for one in marks], action=F("decided_in"))
    firsts = {(one.answer_id, one.decided_in_id): one for one in given.reverse()}
    for mark in marks:
        first = firsts.get((mark.answer_id, mark.decided_in_id), mark)
        ratio = question.scale / first.scale
        mark.base = None if first.base is None else scaled(first.base, ratio)
        mark.adjustment, mark.scale = scaled(first.adjustment, ratio), question.scale
    return {mark.pk: mark for mark in marks}


def _bounded(question: Question, earned: Decimal, adjustment: Decimal) -> Decimal:
    """The adjustment comes after the floor and the cap, so that it always has its effect."""
    cap = question.max_points if question.cap is None else question.cap
    return hundredths(_in_range(question, min(max(earned, question.floor), cap) + adjustment))


def _in_range(question: Question, points: Decimal) -> Decimal:
    return min(max(points, ZERO), question.max_points)
