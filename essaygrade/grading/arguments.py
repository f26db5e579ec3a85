"""Naming arguments, and deciding which passages make them."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple

from essaygrade.answers.models import Answer, Question
from essaygrade.answers.points import format_points
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.actions import acting
from essaygrade.grading.essay_marks import live_arguments, refresh_totals
from essaygrade.grading.marks import require_current_answers
from essaygrade.grading.models import COLOURS, Action, ActionKind, Argument, Evidence, Example


class Passage(NamedTuple):
    """A stretch of one answer version, in code points."""

    answer_id: int
    start: int
    end: int

    def __str__(self) -> str:
        return f"{self.answer_id}-{self.start}-{self.end}"

    @classmethod
    def of(cls, row: Evidence | Example) -> "Passage":
        return cls(row.answer_id, row.start, row.end)

    def overlaps(self, other: "Passage") -> bool:
        return (
            self.answer_id == other.answer_id and self.start < other.end and other.start < self.end
        )


def create_argument(
    actor: User, question: Question, name: str, points: Decimal, examples: Collection[Passage] = ()
) -> Argument:
    with acting(actor, question, ActionKind.CREATE_ARGUMENT) as action:
        if not question.is_essay:
            raise Refused("Only an essay question has arguments.")
        used = Counter(live_arguments(question).values_list("colour", flat=True))
        argument = Argument(question=question, colour=min(range(COLOURS), key=used.__getitem__))
        _save_with(action, argument, name, points)
        _add_examples(action, argument, examples)
    return argument


def add_examples(actor: User, argument: Argument, passages: Collection[Passage]) -> None:
    with _acting_on(actor, argument, ActionKind.ADD_EXAMPLES) as action:
        _add_examples(action, argument, passages)


def update_argument(actor: User, argument: Argument, name: str, points: Decimal) -> None:
    with _acting_on(actor, argument, ActionKind.CHANGE_ARGUMENT) as action:
        action.details["before"] = {"name": argument.name, "points": argument.points}
        _save_with(action, argument, name, points)
        refresh_totals(action)


def delete_argument(actor: User, argument: Argument) -> None:
    with _acting_on(actor, argument, ActionKind.DELETE_ARGUMENT) as action:
        argument.is_deleted = True
        argument.save()
        refresh_totals(action)


def decide(
    actor: User, argument: Argument, passages: Collection[Passage], present: bool | None
) -> None:
    """Confirm or reject passages, or with None take a decision back."""
    with _acting_on(actor, argument, ActionKind.DECIDE) as action:
        _require_passages(action.question, passages)
        earlier = argument.evidence.filter(
            is_current=True, answer__in={passage.answer_id for passage in passages}
        )
        # By overlap, since a later analysis may cut the sentences differently.
        replaced = [row.pk for row in earlier if any(map(Passage.of(row).overlaps, passages))]
        Evidence.objects.filter(pk__in=replaced).update(is_current=False)
        Evidence.objects.bulk_create(
            Evidence(action=action, argument=argument, present=present, **passage._asdict())
            for passage in dict.fromkeys(passages)
        )
        refresh_totals(action)


@contextmanager
def _acting_on(actor: User, argument: Argument, kind: ActionKind) -> Iterator[Action]:
    with acting(actor, argument.question, kind) as action:
        argument.refresh_from_db(fields=["name", "points", "is_deleted"])
        if argument.is_deleted:
            raise Refused(f"The argument “{argument.name}” has been deleted.")
        action.details["argument"] = argument.pk
        yield action


def _add_examples(action: Action, argument: Argument, passages: Collection[Passage]) -> None:
    _require_passages(action.question, passages)
    known = {Passage.of(example) for example in argument.examples.all()}
    Example.objects.bulk_create(
        Example(action=action, argument=argument, **passage._asdict())
        for passage in set(passages) - known
    )


def _save_with(action: Action, argument: Argument, name: str, points: Decimal) -> None:
    question = action.question
    name = " ".join(name.split())
    if not 0 < len(name) <= 200:
        raise Refused("Give the argument a name of up to 200 characters.")
    others = live_arguments(question).exclude(pk=argument.pk).values_list("name", flat=True)
    if name.casefold() in map(str.casefold, others):
        raise Refused(f"There is already an argument named “{name}”.")
    if abs(points) > question.max_points:
        most = format_points(question.max_points)
        raise Refused(f"An argument's points must be between −{most} and {most}.")
    argument.name, argument.points = name, points
    argument.save()
    action.details |= {"argument": argument.pk, "after": {"name": name, "points": points}}


def _require_passages(question: Question, passages: Collection[Passage]) -> None:
    answer_ids = {passage.answer_id for passage in passages}
    require_current_answers(question, answer_ids)
    texts = dict(Answer.objects.filter(pk__in=answer_ids).values_list("pk", "text"))
    if not all(0 <= start < end <= len(texts[answer_id]) for answer_id, start, end in passages):
        raise Refused("That passage is not part of its essay.")
