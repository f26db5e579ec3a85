"""Naming and changing arguments, and deciding which passages make them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, TypedDict, Unpack

from django.utils.translation import gettext as _

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, edit
from essaygrade.grading.decisions.evidence import write_evidence, write_examples
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.rubric import (
    add_entry,
    change_entry,
    check_rubric,
    live_arguments,
    require_live,
)
from essaygrade.grading.decisions.totals import ZERO, refresh_totals
from essaygrade.grading.models import COLOURS, Action, ActionKind, Argument, Stance


class Details(TypedDict, total=False):
    """An argument's optional fields."""

    description: str
    comment: str
    stance: str
    """Without it, the sign of the points says."""
    colour: int
    parent_id: int | None
    counts_at_most: int | None


def create_argument(
    actor: User,
    question: Question,
    name: str,
    points: Decimal,
    examples: Collection[Passage] = (),
    *,
    confirmed: Collection[Passage] = (),
    **details: Unpack[Details],
) -> Argument:
    with acting(actor, question, ActionKind.CREATE_ARGUMENT) as action:
        argument = add_argument(action, name, points, **details)
        write_examples(action, argument, examples)
        write_evidence(action, argument, confirmed, True)
        refresh_totals(action, {passage.answer_id for passage in confirmed})
    return argument


def add_argument(
    action: Action, name: str, points: Decimal, **details: Unpack[Details]
) -> Argument:
    """Create an argument as part of a larger action."""
    question = action.question
    if not question.is_essay:
        raise Refused(_("Only an essay question has arguments."))
    used = Counter(live_arguments(question).values_list("colour", flat=True))
    argument = Argument(question=question, colour=min(range(COLOURS), key=used.__getitem__))
    add_entry(action, argument, name=name, **_fields(argument, points, details))
    check_rubric(question)
    return argument


def add_examples(actor: User, argument: Argument, passages: Collection[Passage]) -> None:
    with acting_on(actor, argument, ActionKind.ADD_EXAMPLES) as action:
        write_examples(action, argument, passages)


def update_argument(
    actor: User, argument: Argument, name: str, points: Decimal, **details: Unpack[Details]
) -> None:
    """Change an argument. Details that are not given stay as they are."""
    with acting_on(actor, argument, ActionKind.CHANGE_ARGUMENT) as action:
        change_entry(action, argument, name=name, **_fields(argument, points, details))
        check_rubric(action.question)
        refresh_totals(action)


def delete_argument(actor: User, argument: Argument) -> None:
    """Delete an argument. The arguments nested in it stay."""
    with acting_on(actor, argument, ActionKind.DELETE_ARGUMENT) as action:
        for child in argument.children.filter(is_deleted=False):
            edit(action, child, parent_id=None)
        edit(action, argument, is_deleted=True)
        refresh_totals(action)


def decide(
    actor: User, argument: Argument, passages: Collection[Passage], present: bool | None
) -> None:
    """Confirm or reject passages, or with None take a decision back."""
    decide_many(actor, argument.question, {argument: passages}, present)


def decide_many(
    actor: User,
    question: Question,
    passages: Mapping[Argument, Collection[Passage]],
    present: bool | None,
) -> None:
    """Confirm, reject or reopen several arguments' passages as one action."""
    with acting(actor, question, ActionKind.DECIDE) as action:
        for argument, its_passages in passages.items():
            require_live(action, argument)
            write_evidence(action, argument, its_passages, present)
        refresh_totals(action, {one.answer_id for some in passages.values() for one in some})


def leave_argument(actor: User, argument: Argument) -> None:
    """Stop leading this grader to an argument's suggestions. They meet them in the essays."""
    with acting_on(actor, argument, ActionKind.LEAVE_ARGUMENT) as action:
        # A request that is sent again records nothing.
        if argument.pk not in left_arguments(actor, action.question):
            action.details["argument"], action.has_changes = argument.pk, True


def left_arguments(grader: User, question: Question) -> set[int]:
    said = question.actions.filter(kind=ActionKind.LEAVE_ARGUMENT, actor=grader, undone_by=None)
    return {one["argument"] for one in said.values_list("details", flat=True) if "argument" in one}


@contextmanager
def acting_on(actor: User, argument: Argument, kind: ActionKind) -> Iterator[Action]:
    """Begin an action on an argument, refusing one that has been deleted."""
    with acting(actor, argument.question, kind) as action:
        require_live(action, argument)
        yield action


def _fields(argument: Argument, points: Decimal, details: Details) -> dict[str, Any]:
    by_sign = Stance.WANTED if points > 0 else Stance.UNWANTED if points else Stance.NEUTRAL
    stance = details.get("stance") or (argument.stance if argument.pk and not points else by_sign)
    if stance == Stance.NEUTRAL and points:
        if argument.pk and argument.stance == Stance.NEUTRAL:
            stance = by_sign
        # An argument that is made neutral may still have its old points in their field.
        elif not argument.pk or abs(points) != abs(argument.points):
            raise Refused(_("A neutral argument has no points. Enter 0, or choose another kind."))
    if stance == Stance.WANTED and points < 0:
        raise Refused(_("A wanted argument cannot take points away. Make it unwanted."))
    if details.get("colour", 0) not in range(COLOURS) or stance not in Stance.values:
        raise Refused(_("Choose a colour and a kind from the list."))
    parent_id = details.get("parent_id")
    others = live_arguments(argument.question).exclude(pk=argument.pk)
    if parent_id and not others.filter(pk=parent_id).exists():
        raise Refused(_("Choose another of this question's arguments to nest it in."))
    signed = {Stance.WANTED: points, Stance.UNWANTED: ZERO - abs(points), Stance.NEUTRAL: ZERO}
    return {**details, "stance": str(stance), "points": signed[Stance(stance)]}
