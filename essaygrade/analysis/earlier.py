"""Putting an earlier question's answers into an analysis's vector space, to serve as examples.

Nothing of the analysis itself is fitted on them, and their text is not copied.
"""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from essaygrade.analysis.api import lock_question, request_analysis
from essaygrade.analysis.encoding import encoder_for
from essaygrade.analysis.models import Analysis, EarlierAnswer, EarlierPassage, FittedSpace
from essaygrade.analysis.predicting import predictor_for
from essaygrade.analysis.second_stage.cross_encoding import StoringCrossEncoder
from essaygrade.analysis.vectors import caching_encoder, pack, unpack_space
from essaygrade.answers.models import Answer, Question
from essaygrade.jobs.tasks import JobFailed, Run
from ml import ArgumentModel, ShortAnswerModel
from ml.encoders import Encoder
from ml.encoders.base import Numbers
from ml.short_answers.rubric.wording import ItemReader
from ml.short_answers.twins import BLANK, kinds_of, twins_of

Place = tuple[int, int, int]
"""An answer's ID, and a passage's start and end."""


def has_unread_answers(analysis: Analysis, earlier: Question) -> bool:
    return _readable(earlier).exclude(pk__in=analysis.earlier_answers.values("answer")).exists()


def read_earlier_answers(
    run: Run, analysis: Analysis, earlier: Question, items: Mapping[int, str], encoder: Encoder
) -> None:
    """Read them as the class's own answers were read. `items` are the earlier rubric's wordings."""
    step = _("Reading the earlier assessment's answers")
    run.report(step, 0)
    question, texts = analysis.question, dict(_readable(earlier).values_list("pk", "text"))
    if not texts or (options := _options(analysis, earlier, texts, encoder)) is None:
        return
    answers, language = list(texts.values()), analysis.language
    predictor = predictor_for(question, encoder)
    options["head"] = predictor.model if predictor else None
    make = partial(ShortAnswerModel, analysis.prompt, question.references, answers, **options)
    model = first_stage = make(second_stage=False)
    chances = {}
    if analysis.has_second_stage:
        # Under the earlier question, most readings are stored already, and are erased with it.
        reader = StoringCrossEncoder(run, earlier.pk)
        reader.begin(step, len(answers) * (len(question.references) + len(items)))
        model = make(cross_encoder=reader)
        item_reader = ItemReader(earlier.text, answers, language, options["encoder"], reader)
        chances = {pk: item_reader.read(wording).chance for pk, wording in items.items()}
    vectors, priors, findings = first_stage.vectors(), model.priors(), model.findings()

    own = dict(analysis.suggestions.values_list("answer", "answer__text"))
    both = [*own.values(), *answers]
    twins, kinds = (_named(list(own), level(both, language)) for level in (twins_of, kinds_of))
    rows = [
        EarlierAnswer(
            analysis=analysis,
            answer_id=pk,
            twin=twins[row],
            kind=kinds[row],
            prior=priors[row],
            vector=pack(vectors[row]),
            findings=pack(findings[row]),
            items={item: float(chance[row]) for item, chance in chances.items()},
        )
        for row, pk in enumerate(texts)
    ]

    def store() -> None:
        analysis.earlier_answers.all().delete()
        EarlierAnswer.objects.bulk_create(rows, batch_size=100)

    _store_unless_gone(run, analysis, earlier, texts, store)


def encode_earlier_passages(
    run: Run, analysis: Analysis, earlier: Question, places: Collection[Place]
) -> None:
    run.report(_("Reading the earlier assessment's passages"), 0)
    encoder = encoder_for(run)
    if encoder.revision != analysis.encoder_revision:
        raise JobFailed(_("The language model has changed. Analyse the question again."))
    texts = dict(earlier.current_answers().values_list("pk", "text"))
    if (options := _options(analysis, earlier, texts, encoder)) is None:
        return
    places = [place for place in places if place[0] in texts]
    model = ArgumentModel(analysis.prompt, [], second_stage=False, **options)
    vectors = model.encode([texts[pk][start:end] for pk, start, end in places])
    rows = [
        EarlierPassage(analysis=analysis, answer_id=pk, start=start, end=end, vector=pack(vector))
        for (pk, start, end), vector in zip(places, vectors, strict=True)
    ]
    store = partial(EarlierPassage.objects.bulk_create, rows, batch_size=100)
    _store_unless_gone(run, analysis, earlier, texts, store)


def forget_examples(questions: Collection[int]) -> None:
    """Delete what these questions' analyses have made of earlier answers."""
    for model in (EarlierAnswer, EarlierPassage):
        model.objects.filter(analysis__question__in=questions).delete()


def _readable(question: Question) -> QuerySet[Answer]:
    return question.current_answers().filter(is_readable=True)


def _options(
    analysis: Analysis, earlier: Question, texts: Mapping[int, str], encoder: Encoder
) -> dict[str, Any] | None:
    """What gives a model the analysis's space. None if a new analysis must come first."""
    if (space := FittedSpace.objects.filter(analysis=analysis).first()) is None:
        if Analysis.objects.filter(pk=analysis.pk).exists():
            request_analysis(analysis.question, afresh=True)
        return None
    # Not the encoder of `space_of`, which would keep these texts in the worker's cache.
    return {
        "encoder": caching_encoder(earlier, texts, encoder),
        "space_state": unpack_space(space),
        "language": analysis.language,
        "matching": analysis.matching,
    }


def _named(own_ids: list[int], numbers: Numbers) -> list[int]:
    """For each number after the class's own, an answer of the class with it, else one below 0."""
    own, others = numbers[: len(own_ids)].tolist(), numbers[len(own_ids) :].tolist()
    answer_with = dict(zip(own, own_ids, strict=True)) | {BLANK: 0}
    return [answer_with.get(number, -1 - number) for number in others]


@transaction.atomic
def _store_unless_gone(
    run: Run,
    analysis: Analysis,
    earlier: Question,
    answer_ids: Collection[int],
    store: Callable[[], object],
) -> None:
    for pk in sorted([earlier.pk, analysis.question_id]):
        lock_question(pk)
    # An erasure holds the earlier question's lock and deletes the job, which then ends here.
    run.report(_("Storing the examples"), 99)
    are_there = set(earlier.answers.values_list("pk", flat=True)).issuperset(answer_ids)
    if are_there and Analysis.objects.filter(pk=analysis.pk).exists():
        store()
