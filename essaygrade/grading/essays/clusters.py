"""The suggested clusters, as cards to name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from essaygrade.analysis.api import load_current_analysis
from essaygrade.analysis.models import Analysis, Cluster
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.scope import in_scope, scope_of
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.models import Argument, Dismissal, Example
from ml.arguments.known import by_typicality

_COMMON_SHARE, _MOST_TO_NAME = 0.1, 24


@dataclass(frozen=True)
class ClusterCard:
    """A suggested cluster as the board shows it."""

    cluster: Cluster
    essays: Essays
    rows: Sequence[int]
    """Its sentences, the most typical first."""
    essay_count: int
    students: int
    named_as: Argument | None
    is_dismissed: bool

    @property
    def is_open(self) -> bool:
        return not (self.named_as or self.is_dismissed)

    @property
    def passages(self) -> list[Passage]:
        return [self.essays.passage(row) for row in self.rows]

    @property
    def phrases(self) -> list[str]:
        """They are students' words, so a limited grader gets those that their own students used."""
        phrases: list[str] = self.cluster.phrases
        if not scope_of(self.essays.question).is_limited:
            return phrases
        written = _words("\n".join(map(self.essays.stored.text, self.rows)))
        return [phrase for phrase in phrases if _words(phrase) in written]

    @cached_property
    def _typical_row(self) -> int:
        stored = self.essays.stored
        return by_typicality(np.sort(self.rows), stored.sentences, stored.vectors)[0]

    @property
    def typical(self) -> Passage:
        """A plain sentence near the centre, which the others are read against."""
        return self.essays.passage(self._typical_row)

    @property
    def typical_text(self) -> str:
        return self.essays.stored.text(self._typical_row)


def cluster_cards(essays: Essays) -> list[ClusterCard]:
    """The class's clusters. Those that most students made come first."""

    def cards(analysis: Analysis) -> list[ClusterCard]:
        return _cards(essays if analysis == essays.analysis else Essays(essays.question, analysis))

    return load_current_analysis(essays.question, essays.analysis, cards)[1]


def commonest_open(cards: Sequence[ClusterCard]) -> list[ClusterCard]:
    """The clusters that a tenth of the students wrote, and that are neither named nor dismissed."""
    students = len(set(cards[0].essays.author_ids.values())) if cards else 0
    common = (card for card in cards[:_MOST_TO_NAME] if card.students >= _COMMON_SHARE * students)
    return [card for card in common if card.is_open]


def _cards(essays: Essays) -> list[ClusterCard]:
    stored, named = essays.stored, _examples_by_cluster(essays)
    in_order = np.argsort(-stored.typicality, kind="stable")
    in_order = in_order[essays.is_listed[in_order]]
    cluster_ids = stored.cluster_ids[in_order]
    cards, dismissed = [], _dismissed_rows(essays)
    for cluster in essays.analysis.clusters.all():
        rows = in_order[cluster_ids == cluster.pk]
        if len(rows):
            holders = (one for one in essays.arguments if 2 * named[cluster.pk][one.pk] > len(rows))
            makers = np.unique(stored.answer_ids[rows]).tolist()
            counts = len(makers), len({essays.author_ids[pk] for pk in makers})
            named_as = next(holders, None)
            is_dismissed = not named_as and 2 * int(dismissed[rows].sum()) > len(rows)
            cards.append(
                ClusterCard(cluster, essays, rows.tolist(), *counts, named_as, is_dismissed)
            )
    return sorted(cards, key=lambda card: -card.students)


def _examples_by_cluster(essays: Essays) -> defaultdict[int, Counter[int]]:
    """By cluster and argument, how many of the cluster's sentences are the argument's examples."""
    stored = essays.stored
    examples = Example.objects.filter(argument__in=essays.arguments, is_current=True).order_by()
    examples = in_scope(essays.question, examples)
    found = examples.values_list("argument", "answer", "start", "end")
    arguments, *places = np.array(list(found), int).reshape(-1, 4).T
    passages, rows = stored.rows_under_each(*places)
    counts: defaultdict[int, Counter[int]] = defaultdict(Counter)
    pairs = zip(stored.cluster_ids[rows].tolist(), arguments[passages].tolist(), strict=True)
    for cluster_id, argument_id in pairs:
        counts[cluster_id][argument_id] += 1
    return counts


def _dismissed_rows(essays: Essays) -> NDArray[np.bool_]:
    is_dismissed = np.zeros(len(essays.stored), bool)
    if not inventory_of(essays.question).has_dismissals:
        return is_dismissed
    dismissals = in_scope(essays.question, Dismissal.objects.filter(is_current=True)).order_by()
    for passage in dismissals.values_list("answer", "start", "end"):
        is_dismissed[essays.stored.rows_under(*passage)] = True
    return is_dismissed


def _words(text: str) -> str:
    """With a space on either side of each, so that only whole words match."""
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])
