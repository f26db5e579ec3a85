"""The second stage of a short-answer analysis: the cross-encoder reads what each answer says."""

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.analysis.api import lock_question
from essaygrade.analysis.models import Analysis, RefinedSuggestion
from essaygrade.analysis.predicting import predictor_for
from essaygrade.analysis.second_stage.cross_encoding import StoringCrossEncoder
from essaygrade.analysis.vectors import caching_encoder, pack
from ml import ShortAnswerModel
from ml.encoders import Encoder


def refine(analysis: Analysis, encoder: Encoder, reader: StoringCrossEncoder, end: float) -> None:
    """Store the groups and first predictions that the readings give, beside the first stage's.

    `end` is how far this takes the job's progress.
    """
    question = analysis.question
    rows = list(analysis.suggestions.values_list("row", "answer", "twin", "answer__text"))
    predictor = predictor_for(question, encoder)
    texts = {pk: text for _row, pk, _twin, text in rows}
    distinct = len({twin for _row, _pk, twin, _text in rows})
    reader.begin(_("Reading the answers"), distinct * len(question.references), 0, end)
    model = ShortAnswerModel(
        analysis.prompt,
        question.references,
        list(texts.values()),
        encoder=caching_encoder(question, texts, encoder),
        cross_encoder=reader,
        head=predictor.model if predictor else None,
        language=analysis.language,
        matching=analysis.matching,
        fineness=analysis.fineness,
    )
    grouping, priors, findings = model.grouping, model.priors(), model.findings()
    refined = [
        RefinedSuggestion(
            analysis=analysis,
            answer_id=pk,
            row=row,
            prior=priors[place],
            findings=pack(findings[place]),
            **RefinedSuggestion.levels(grouping, place),
        )
        for place, (row, pk, _twin, _text) in enumerate(rows)
    ]
    with transaction.atomic():
        lock_question(question.pk)
        waiting = Analysis.objects.filter(pk=analysis.pk, cross_encoder="")
        if waiting.update(cross_encoder=reader.description):
            RefinedSuggestion.objects.bulk_create(refined)
