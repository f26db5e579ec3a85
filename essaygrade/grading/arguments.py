"""Naming arguments, and deciding which passages make them."""

from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction

from essaygrade.answers.models import Answer, Question
from essaygrade.answers.points import format_points
from essaygrade.courses.api import Refused
from essaygrade.courses.models import User
from essaygrade.grading.essay_marks import live_arguments, refresh_totals
from essaygrade.grading.marks import lock, require_current_answers
from essaygrade.grading.models import COLOURS, Argument, Evidence, Example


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


@transaction.atomic
def create_argument(
    actor: User, question: Question, name: str, points: Decimal, examples: Collection[Passage] = ()
) -> Argument:
    lock(question)
    used = Counter(live_arguments(question).values_list("colour", flat=True))
    colour = min(range(COLOURS), key=used.__getitem__)
    argument = Argument(question=question, colour=colour, created_by=actor)
    _save_with(argument, name, points)
    add_examples(argument, examples)
    return argument


@transaction.atomic
def add_examples(argument: Argument, passages: Collection[Passage]) -> None:
    lock(argument.question)
    _require_passages(argument.question, passages)
    known = {Passage.of(example) for example in argument.examples.all()}
    Example.objects.bulk_create(
        Example(argument=argument, **passage._asdict()) for passage in set(passages) - known
    )


@transaction.atomic
def update_argument(actor: User, argument: Argument, name: str, points: Decimal) -> None:
    lock(argument.question)
    _save_with(argument, name, points)
    refresh_totals(actor, argument.question)


@transaction.atomic
def delete_argument(actor: User, argument: Argument) -> None:
    lock(argument.question)
    argument.is_deleted = True
    argument.save(update_fields=["is_deleted"])
    refresh_totals(actor, argument.question)


@transaction.atomic
def decide(
    actor: User, argument: Argument, passages: Collection[Passage], present: bool | None
) -> None:
    """Confirm or reject passages, or with None take a decision back."""
    lock(argument.question)
    _require_passages(argument.question, passages)
    earlier = argument.evidence.filter(
        is_current=True, answer__in={passage.answer_id for passage in passages}
    )
    # By overlap, since a later analysis may cut the sentences differently.
    replaced = [row.pk for row in earlier if any(map(Passage.of(row).overlaps, passages))]
    Evidence.objects.filter(pk__in=replaced).update(is_current=False)
    Evidence.objects.bulk_create(
        Evidence(argument=argument, present=present, decided_by=actor, **passage._asdict())
        for passage in set(passages)
    )
    refresh_totals(actor, argument.question)


def _save_with(argument: Argument, name: str, points: Decimal) -> None:
    question = argument.question
    if not question.is_essay:
        raise Refused("Only an essay question has arguments.")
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


def _require_passages(question: Question, passages: Collection[Passage]) -> None:
    answer_ids = {passage.answer_id for passage in passages}
    require_current_answers(question, answer_ids)
    texts = dict(Answer.objects.filter(pk__in=answer_ids).values_list("pk", "text"))
    if not all(0 <= start < end <= len(texts[answer_id]) for answer_id, start, end in passages):
        raise Refused("That passage is not part of its essay.")
