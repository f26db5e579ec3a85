"""The passages that were confirmed in an earlier question, as examples of its arguments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from django.db.models import Count, Max

from essaygrade.analysis.earlier import Place
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.vectors import unpack
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.rubric import live_arguments
from essaygrade.grading.learning.cache import RevisionCache
from essaygrade.grading.learning.precedents import counterparts, examples_in, precedent_of
from essaygrade.grading.models import Argument
from ml.arguments import known
from ml.encoders import Vectors, unit_rows

# The description counts as so many passages.
_DESCRIPTION_WEIGHT = 8.0
# More would hardly move an argument's direction.
_MOST_PASSAGES = 100

_Confirmed = dict[Argument, list[Place]]


class EarlierPassages:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._confirmed: RevisionCache[_Confirmed] = RevisionCache()
        self._last: tuple[object, dict[int, Vectors], bool] | None = None

    def by_argument(
        self, question: Question, arguments: Sequence[Argument]
    ) -> tuple[dict[int, Vectors], bool]:
        """The sum of each argument's examples, and whether any is yet to be encoded."""
        precedent = precedent_of(question)
        if precedent is None:
            self._last = None
            return {}, False
        earlier, rows = precedent.earlier, self._analysis.earlier_passages
        confirmed = self._confirmed.get(earlier, lambda: _confirmed_in(earlier))
        state, last = (confirmed, rows.aggregate(Max("pk"), Count("pk"))), self._last
        if last is None or last[0] != state:
            packed = {
                row[:3]: row[3] for row in rows.values_list("answer", "start", "end", "vector")
            }
            sums = {
                argument.pk: np.sum(vectors, axis=0)
                for argument, places in confirmed.items()
                if (vectors := [unpack(packed[one]) for one in places if one in packed])
            }
            last = self._last = state, sums, not _places(confirmed) <= packed.keys()
        ours = counterparts(precedent.entries, confirmed, arguments)
        return {ours[pk].pk: total for pk, total in last[1].items() if pk in ours}, last[2]


def with_examples(argument: known.Argument, total: Vectors) -> known.Argument:
    """The examples move its description, and weigh no more than that against passages here."""
    if argument.vector is not None:
        total = total + _DESCRIPTION_WEIGHT * argument.vector
    return replace(argument, vector=unit_rows(total))


def unencoded_passages(analysis: Analysis) -> tuple[Question, list[Place]] | None:
    if (precedent := precedent_of(analysis.question)) is None:
        return None
    encoded = set(analysis.earlier_passages.values_list("answer", "start", "end"))
    places = sorted(_places(_confirmed_in(precedent.earlier)) - encoded)
    return (precedent.earlier, places) if places else None


def _confirmed_in(earlier: Question) -> _Confirmed:
    places, found = defaultdict(list), examples_in(earlier)
    for argument, pk, start, end in found.values_list("argument", "answer", "start", "end"):
        places[argument].append((pk, start, end))
    return {one: places[one.pk][:_MOST_PASSAGES] for one in live_arguments(earlier)}


def _places(confirmed: _Confirmed) -> set[Place]:
    return {place for places in confirmed.values() for place in places}
