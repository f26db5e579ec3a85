"""Which earlier question gives a question its examples."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from django.db.models import Exists, F, OuterRef, QuerySet

from essaygrade.analysis.api import request_second_stage, request_sentence_reading
from essaygrade.answers.models import Question
from essaygrade.courses.models import Membership, Role
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.models import Precedent, RubricEntry

Entry = TypeVar("Entry", bound=RubricEntry)


def precedent_of(question: Question) -> Precedent | None:
    """It holds only while one of the course's instructors teaches the earlier course too."""
    # Most questions have none, and every decision asks. Making the full query takes far longer.
    may_have_one = inventory_of(question).has_precedent
    if not (may_have_one and Precedent.objects.filter(question=question).exists()):
        return None
    teaching_both = Membership.objects.filter(
        course=OuterRef("earlier__assessment__course"),
        role=Role.INSTRUCTOR,
        user__memberships__course=OuterRef("question__assessment__course"),
        user__memberships__role=Role.INSTRUCTOR,
    )
    found = Precedent.objects.filter(
        Exists(teaching_both), question=question, earlier__kind=F("question__kind")
    )
    return found.select_related("earlier__assessment__course").first()


def examples_in(earlier: Question) -> QuerySet[Any]:
    """What it gives a later question: marks that a person saw, or passages they confirmed."""
    if not earlier.is_essay:
        return standing_marks().filter(answer__question=earlier, was_shown=True)
    # An argument can be ticked for an essay with no passage.
    located = standing_evidence().filter(answer__question=earlier, end__gt=0)
    return located.filter(present=True, is_accepted=False)


def counterparts(
    stored: Mapping[str, int], earlier: Iterable[RubricEntry], own: Sequence[Entry]
) -> dict[int, Entry]:
    """By an earlier rubric entry's ID, its copy, even if renamed, or else the entry of its name."""
    by_pk, by_name = {one.pk: one for one in own}, {one.name.casefold(): one for one in own}
    return {
        one.pk: found
        for one in earlier
        if (found := by_pk.get(stored.get(str(one.pk))) or by_name.get(one.name.casefold()))
    }


def request_examples(question: Question) -> None:
    (request_sentence_reading if question.is_essay else request_second_stage)(question)


def follow_merge(kept: Question, absorbed: Question) -> None:
    """Keep the examples that a question takes or gives, before it is merged into another."""
    Precedent.objects.filter(earlier=absorbed).update(earlier=kept)
    if not Precedent.objects.filter(question=kept).exists():
        Precedent.objects.filter(question=absorbed).update(question=kept)
