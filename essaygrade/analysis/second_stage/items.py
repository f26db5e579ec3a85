"""What the cross-encoder found of rubric items' wordings. A reworded item is read anew."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.analysis.api import lock_question
from essaygrade.analysis.models import Analysis, ItemReading, ShortAnswerSuggestion
from essaygrade.analysis.second_stage.cross_encoding import StoringCrossEncoder, digest
from essaygrade.analysis.stored import StoredAnswers, short_answers_of
from essaygrade.analysis.vectors import pack, unpack
from essaygrade.answers.models import Answer
from ml.encoders import Encoder
from ml.short_answers.rubric.wording import ItemFindings, ItemReader


def unread_wordings(analysis: Analysis, wordings: Iterable[str]) -> list[str]:
    if not analysis.has_second_stage or not (wordings := list(wordings)):
        return []
    read = set(analysis.item_readings.values_list("wording", flat=True))
    return [wording for wording in wordings if digest(wording) not in read]


def item_findings(
    analysis: Analysis, stored: StoredAnswers, wordings: Collection[str]
) -> dict[str, ItemFindings]:
    """The findings for each wording that has been read, by the rows of `stored`."""
    by_digest = {digest(wording): wording for wording in wordings}
    readings = analysis.item_readings.filter(wording__in=by_digest)
    found = {}
    for key, values in readings.values_list("wording", "values"):
        chance, *numbers = unpack(values)[stored.numbers].T
        found[by_digest[key]] = ItemFindings(
            chance.astype(float), *(one.astype(int) for one in numbers)
        )
    return found


def findings_about(answer: Answer, wordings: Iterable[str]) -> list[dict[str, object]]:
    """An answer's row of every item's reading. An item since reworded is named by a digest."""
    name_of = {digest(wording): wording for wording in wordings}
    rows = ShortAnswerSuggestion.objects.filter(answer=answer).values_list("analysis", "row")
    return [
        {"item": name_of.get(one.wording, one.wording)}
        | dict(zip(ItemFindings._fields, unpack(one.values)[row].tolist(), strict=True))
        for analysis, row in rows
        for one in ItemReading.objects.filter(analysis=analysis)
    ]


def read_wordings(
    analysis: Analysis,
    wordings: Sequence[str],
    encoder: Encoder,
    cross_encoder: StoringCrossEncoder,
    start: float,
) -> None:
    """Read every answer against each rubric item's wording, storing each as it ends.

    `start` is how far the job's progress has come.
    """
    if not len(stored := short_answers_of(analysis)):
        return
    reader = ItemReader(analysis.prompt, stored.texts, analysis.language, encoder, cross_encoder)
    bounds = np.linspace(start, 100, len(wordings) + 1).tolist()
    for number, wording in enumerate(wordings):
        step = _("Reading for rubric item %(number)s of %(count)s")
        step %= {"number": number + 1, "count": len(wordings)}
        cross_encoder.begin(step, len(set(stored.twins.tolist())), *bounds[number : number + 2])
        values = np.zeros((stored.numbers.max() + 1, len(ItemFindings._fields)), np.float32)
        values[stored.numbers] = np.column_stack(reader.read(wording))
        with transaction.atomic():
            lock_question(analysis.question_id)
            if not Analysis.objects.filter(pk=analysis.pk).exists():
                return
            ItemReading.objects.get_or_create(
                analysis=analysis, wording=digest(wording), defaults={"values": pack(values)}
            )
