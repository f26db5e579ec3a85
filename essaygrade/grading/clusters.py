"""The suggested clusters, as cards to name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from essaygrade.analysis.models import Cluster
from essaygrade.grading.models import Argument, Example
from essaygrade.grading.passages import Passage

if TYPE_CHECKING:
    from essaygrade.grading.essays import Essays

_TYPICAL_WORDS = range(6, 36)


@dataclass(frozen=True)
class ClusterCard:
    cluster: Cluster
    essays: "Essays"
    rows: Sequence[int]
    """Its sentences, the most typical first."""
    students: int
    named_as: Argument | None

    @property
    def passages(self) -> list[Passage]:
        return [self.essays.passage(row) for row in self.rows]

    @property
    def typical_text(self) -> str:
        """A plain sentence near the centre, rather than a run-on, a fragment or a list item."""
        for row in self.rows[: 1 + len(self.rows) // 3]:
            text = self.essays.stored.text(row)
            if text[0].isalpha() and len(text.split()) in _TYPICAL_WORDS:
                return text
        return self.essays.stored.text(self.rows[0])


def cluster_cards(essays: "Essays") -> list[ClusterCard]:
    stored, named = essays.stored, _examples_by_cluster(essays)
    by_typicality = np.argsort(-stored.typicality, kind="stable")
    by_typicality = by_typicality[essays.is_current[by_typicality]]
    cluster_ids = stored.cluster_ids[by_typicality]
    cards = []
    for cluster in essays.analysis.clusters.all():
        rows = by_typicality[cluster_ids == cluster.pk]
        if len(rows):
            holders = (one for one in essays.arguments if 2 * named[cluster.pk][one.pk] > len(rows))
            students = len(np.unique(stored.answer_ids[rows]))
            cards.append(ClusterCard(cluster, essays, rows.tolist(), students, next(holders, None)))
    return sorted(cards, key=lambda card: -card.students)


def _examples_by_cluster(essays: "Essays") -> defaultdict[int, Counter[int]]:
    """By cluster and argument, how many of the cluster's sentences are the argument's examples."""
    stored = essays.stored
    examples = Example.objects.filter(argument__in=essays.arguments, is_current=True).order_by()
    counts: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for argument_id, *passage in examples.values_list("argument", "answer", "start", "end"):
        for row in stored.rows_under(*passage):
            counts[int(stored.cluster_ids[row])][argument_id] += 1
    return counts
