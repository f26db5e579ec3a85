"""The second stage of an essay analysis: sentences leave the clusters that they contradict."""

from collections.abc import Callable

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.analysis.api import lock_question
from essaygrade.analysis.models import Analysis, Cluster, Sentence
from essaygrade.analysis.second_stage.cross_encoding import StoringCrossEncoder
from essaygrade.analysis.stored import StoredSentences, sentences_of
from ml.arguments.clusters import NO_CLUSTER
from ml.arguments.sides import parted, side_pairs
from ml.encoders import unit_rows
from ml.encoders.base import Numbers
from ml.text.phrases import key_phrases


def part_clusters(
    analysis: Analysis, reader: StoringCrossEncoder, between: Callable[[], bool]
) -> None:
    """Move the sentences that contradict their cluster out of it.

    `between` does any more pressing work, and returns whether to go on.
    """
    stored, settled = sentences_of(analysis), analysis.parted_rows
    pairs = side_pairs(stored.cluster_ids, stored.sentences, stored.vectors, settled)
    # Pairs of a length are batched together.
    waiting = sorted(set(pairs.values()), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
    # So long may a grader's new argument wait: a second or two.
    per_turn = max(1, reader.pairs_per_step * 2 // 3)
    for first in range(0, len(waiting), per_turn):
        if not between():
            return
        some, per_pair = waiting[first : first + per_turn], 100 / len(waiting)
        start, end = first * per_pair, (first + len(some)) * per_pair
        reader.begin(_("Reading the clusters"), len(some), start, end)
        reader.read(some)
    reader.begin(_("Reading the clusters"), len(pairs), 99, 100)
    clusters = parted(stored.cluster_ids, pairs, reader, stored.answer_ids, settled)
    _store(analysis, stored, clusters, reader.description)


def _store(analysis: Analysis, stored: StoredSentences, clusters: Numbers, model: str) -> None:
    """A cluster keeps its id, so a page that is open can still name it."""
    moved = clusters != stored.cluster_ids
    changed = {*clusters[moved].tolist(), *stored.cluster_ids[moved].tolist()} - {NO_CLUSTER}
    is_late = bool(analysis.parted_rows)
    phrases = {}
    if changed and not is_late:
        phrases = key_phrases(stored.sentences, clusters.tolist(), analysis.language)
    with transaction.atomic():
        lock_question(analysis.question_id)
        pks = np.array(analysis.sentences.values_list("pk", flat=True), int)
        waiting = Analysis.objects.filter(pk=analysis.pk, cross_encoder="")
        if len(pks) != len(stored) or not waiting.update(cross_encoder=model, parted_rows=len(pks)):
            return
        strays = pks[moved & (clusters == NO_CLUSTER)].tolist()
        sentences = [Sentence(pk=pk, cluster=None, typicality=0) for pk in strays]
        existing = analysis.clusters.in_bulk()
        for number in sorted(phrases.keys() & changed):
            cluster = existing.get(number) if number in stored.cluster_ids else None
            cluster = cluster or Cluster(analysis=analysis)
            cluster.phrases = phrases[number]
            cluster.save()
            vectors = stored.vectors[clusters == number]
            typicality = (vectors @ unit_rows(vectors.mean(axis=0))).tolist()
            sentences += [
                Sentence(pk=pk, cluster=cluster, typicality=one)
                for pk, one in zip(pks[clusters == number].tolist(), typicality, strict=True)
            ]
        Sentence.objects.bulk_update(sentences, ["cluster", "typicality"], batch_size=200)
