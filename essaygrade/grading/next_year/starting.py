"""Giving questions what was chosen of earlier ones."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from django.db import transaction

from essaygrade.analysis.earlier import forget_examples
from essaygrade.answers.api import create_assessment
from essaygrade.answers.models import Assessment, Question
from essaygrade.answers.prepared import prepare_question
from essaygrade.answers.records import Kind
from essaygrade.courses.models import Course, User
from essaygrade.grading.decisions.questions import Options, change_question, confirm_maximums
from essaygrade.grading.decisions.rubric import live_arguments, live_items
from essaygrade.grading.learning.precedents import counterparts, request_examples
from essaygrade.grading.models import Precedent, RubricEntry
from essaygrade.grading.next_year.offers import Pair
from essaygrade.grading.rubric_copy.copying import copy_rubric, scaled
from essaygrade.grading.web.forms import QuestionForm


@transaction.atomic
def prepare_assessment(actor: User, course: Course, earlier: Assessment, title: str) -> Assessment:
    """A new assessment with all that the earlier one has to give, and no answers yet."""
    assessment = create_assessment(course, title)
    for source in earlier.questions.all():
        pair = Pair(prepare_question(assessment, source), source)
        take(actor, pair, [offer.name for offer in pair.offers])
    return assessment


def take(actor: User, pair: Pair, chosen: Collection[str]) -> bool:
    """Take the offers with these names, and say whether there were any.

    Examples that are in use and not among them are given up.
    """
    question, earlier = pair.question, pair.earlier
    names = {offer.name for offer in pair.offers if offer.name in chosen}
    if names:
        _take_settings(actor, pair, names)
        if not earlier.is_max_guessed and not pair.rewording:
            confirm_maximums(question.assessment, {question.pk: earlier.max_points})
    if "rubric" in names:
        copy_rubric(actor, question, replace(pair.rubric, references=[]), summing=False)
    if "examples" in names:
        _take_examples(question, earlier)
    elif Precedent.objects.filter(question=question, earlier=earlier).exists():
        give_up_examples(question)
    return bool(names)


def give_up_examples(question: Question) -> None:
    Precedent.objects.filter(question=question).delete()
    forget_examples([question.pk])


def _take_settings(actor: User, pair: Pair, names: Collection[str]) -> None:
    question, earlier = pair.question, pair.earlier
    record = replace(QuestionForm.for_stored(question).record, kind=Kind(earlier.kind))
    options = Options()
    if "text" in names:
        record = replace(record, text=earlier.text)
    if "maximum" in names:
        record = replace(record, max_points=earlier.max_points)
    if "references" in names:
        record = replace(record, references=(*record.references, *pair.new_references))
    if "note" in names:
        options["note"] = earlier.note
    if "grouping" in names:
        options |= {"matching": earlier.matching, "fineness": earlier.fineness}
    if "summing" in names:
        there = scaled(pair.rubric, record.max_points)
        options |= {"floor": there.floor, "cap": there.cap}
        options["starts_from_full"] = there.starts_from_full
    change_question(actor, question, record, scales=True, **options)


def _take_examples(question: Question, earlier: Question) -> None:
    before = Precedent.objects.filter(question=question, earlier=earlier).first()
    if before is None:
        give_up_examples(question)
    found = counterparts(before.entries if before else {}, _entries(earlier), _entries(question))
    entries = {str(pk): entry.pk for pk, entry in found.items()}
    Precedent.objects.update_or_create(
        question=question,
        defaults={"earlier": earlier, "entries": entries, "wording": question.text},
    )
    request_examples(question)


def _entries(question: Question) -> Sequence[RubricEntry]:
    return [*live_arguments(question), *live_items(question)]
