"""Bringing the scratch home's class to a stage of grading, by the product's own write paths."""

import random
from decimal import Decimal

import numpy as np
from django.db import transaction

from essaygrade.analysis.api import encoded
from essaygrade.analysis.encoding import site_encoder
from essaygrade.analysis.models import Embedding
from essaygrade.analysis.vectors import pack
from essaygrade.answers.models import Question
from essaygrade.benchmarks.performance.classes import MadeClass
from essaygrade.core.errors import Refused
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import accept_predictions, mark_answers, marked_ids
from essaygrade.grading.essays.arguments import create_argument, decide
from essaygrade.grading.essays.clusters import cluster_cards
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.marks import accept_suggestions, mark_essay
from essaygrade.grading.short_answers.rubric_items import create_item
from essaygrade.jobs.kinds import Queue
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import work_through
from essaygrade.operations.demo import load_demo
from ml.encoders import CachingEncoder, unit_rows

_ITEMS = 5
_ARGUMENTS = 12
_SEARCHES = 20
_SHARE_REJECTED = 0.2
_SHARE_PARTIAL = 0.2


def set_up(made: MadeClass) -> None:
    """Import and analyse the class, and give it a rubric."""
    user, _course = load_demo("Benchmark", {"Benchmark": made.records()})
    question = Question.objects.get()
    if not question.is_essay:
        _store_vectors(question, made)
    run_waiting_jobs()
    if question.is_essay:
        name_arguments(user, question)
    else:
        for number in range(1, _ITEMS + 1):
            create_item(user, question, f"Item {number}", Decimal(1), f"Feedback {number}.")
    descriptions = question.arguments.values_list("description", flat=True)
    encoded(question.analysis, [*searches(question), *descriptions])
    run_waiting_jobs()
    if question.is_essay:
        read_candidates(question)


def grade(made: MadeClass, read: float, unread: float) -> None:
    """Read answers until that share of them is marked, and accept marks for a share more."""
    user, question = User.objects.get(), Question.objects.get()
    answers, marked = dict(question.answers.values_list("pk", "text")), marked_ids(question)
    order = random.Random(0).sample(sorted(answers), len(answers))
    last_read = max(1, round(read * len(order)))
    to_read = [pk for pk in order[:last_read] if pk not in marked]
    to_accept = order[last_read : last_read + round(unread * len(order))]
    if question.is_essay:
        _grade_essays(user, question, to_read, set(to_accept))
        read_candidates(question)
        return
    items, chance = list(question.rubric_items.values_list("pk", flat=True)), random.Random(0)
    points = {pk: question.max_points * (text in made.correct) for pk, text in answers.items()}
    with transaction.atomic():
        for pk in to_read:
            is_partial = not points[pk] and chance.random() < _SHARE_PARTIAL
            used = chance.sample(items, 2) if is_partial else []
            mark_answers(user, question, [pk], points[pk], items=used)
        if to_accept:
            accept_predictions(user, question, {pk: points[pk] for pk in to_accept})


def searches(question: Question) -> list[str]:
    """A few words from each of the first answers."""
    texts = question.answers.order_by("pk").values_list("text", flat=True)[:_SEARCHES]
    return [" ".join(text.split()[:6]) for text in texts]


def run_waiting_jobs() -> None:
    for queue in Queue:
        work_through(queue)
    if failed := Job.objects.filter(state=State.FAILED).first():
        raise Refused(failed.error)


def read_candidates(question: Question) -> None:
    """Run the second stage until no suggested sentence is unread."""
    while Essays(question, question.analysis).unread:
        run_waiting_jobs()


def _store_vectors(question: Question, made: MadeClass) -> None:
    """A pair takes the mean of its two answers' vectors, so that only real answers are encoded."""
    encoder = CachingEncoder(site_encoder())
    encoder.encode([part for parts in made.parts.values() for part in parts])
    Embedding.objects.bulk_create(
        Embedding(
            answer_id=pk,
            encoder_revision=encoder.revision,
            spans=[[0, len(text)]],
            vectors=pack(unit_rows(np.mean(encoder.encode(parts), axis=0, keepdims=True))),
        )
        for pk, text in question.answers.values_list("pk", "text")
        if (parts := made.parts.get(text))
    )


def name_arguments(user: User, question: Question) -> None:
    cards = cluster_cards(Essays(question, question.analysis))[:_ARGUMENTS]
    if not cards:
        raise Refused("These essays have no sentences in common to make arguments of.")
    for number, card in enumerate(cards, 1):
        name, description = f"Argument {number}", card.typical_text
        create_argument(user, question, name, Decimal(1), card.passages, description=description)


def _grade_essays(user: User, question: Question, to_read: list[int], to_accept: set[int]) -> None:
    essays, chance = Essays(question, question.analysis), random.Random(0)
    suggestions = essays.suggestions
    with transaction.atomic():
        for pk in to_read:
            for argument, rows in suggestions.items():
                if pk in rows:
                    is_present = chance.random() >= _SHARE_REJECTED
                    decide(user, argument, [essays.passage(rows[pk])], is_present)
            mark_essay(user, question, pk, None, may_earn_nothing=True)
        if to_accept:
            accepted = {
                argument: [essays.passage(row) for pk, row in rows.items() if pk in to_accept]
                for argument, rows in suggestions.items()
            }
            accept_suggestions(user, question, accepted)
