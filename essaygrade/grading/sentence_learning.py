"""Which sentences make an argument, after the latest decisions. No encoder is loaded here."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
from django.db.models import QuerySet

from essaygrade.analysis.api import encoded
from essaygrade.analysis.memory import KeptByAnalysis
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.stored import sentences_of
from essaygrade.grading.models import Argument, Evidence, Example
from essaygrade.grading.remembering import LastRead
from essaygrade.grading.totals import standing_evidence
from ml.arguments import matching
from ml.encoders.base import Scores, Vectors

_MATCHES_KEPT = 100


@dataclass(frozen=True)
class _Known:
    """One argument's sentences, by row."""

    rejected: tuple[int, ...] = ()
    confirmed: tuple[int, ...] = ()
    examples: tuple[int, ...] = ()

    def words(self, argument: Argument) -> str:
        """The text that its sentences are compared with, if any."""
        return argument.description.strip() or (
            "" if self.examples or self.confirmed else argument.name
        )


class _Board:
    """Each argument is matched apart from the others, and again only when it has changed."""

    def __init__(self, analysis: Analysis) -> None:
        self._stored, self._question_id = sentences_of(analysis), analysis.question_id
        self._matcher = matching.Matcher(self._stored.vectors, analysis.space)
        self._known: LastRead[dict[int, _Known]] = LastRead()
        self._matches: dict[int, tuple[object, matching.Match]] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._stored)

    def known(self, arguments: Iterable[Argument]) -> dict[Argument, _Known]:
        known = self._known.get(self._question_id, self._read)
        return {argument: known.get(argument.pk, _Known()) for argument in arguments}

    def scores(self, pk: int, known: _Known, description: Vectors | None) -> Scores:
        basis = known, None if description is None else description.tobytes()
        with self._lock:
            earlier_basis, match = self._matches.pop(pk, (None, None))
            if match is None or basis != earlier_basis:
                # A sentence with a confirmed part makes the argument, whatever else was rejected.
                decisions = dict.fromkeys(known.rejected, False) | dict.fromkeys(
                    known.confirmed, True
                )
                argument = matching.Argument(description, set(known.examples), decisions)
                match = self._matcher.match(argument, match)
            self._matches[pk] = basis, match
            if len(self._matches) > _MATCHES_KEPT:
                del self._matches[next(iter(self._matches))]
        return match.scores

    def _read(self) -> dict[int, _Known]:
        ours = {"argument__question": self._question_id}
        evidence = standing_evidence().filter(**ours, is_accepted=False)
        rejected = self._rows_by_argument(evidence.filter(present=False))
        confirmed = self._rows_by_argument(evidence.filter(present=True))
        examples = self._rows_by_argument(
            Example.objects.filter(
                **ours, is_current=True, answer__is_current=True, argument__is_deleted=False
            )
        )
        return {
            pk: _Known(rejected.get(pk, ()), confirmed.get(pk, ()), examples.get(pk, ()))
            for pk in {*rejected, *confirmed, *examples}
        }

    def _rows_by_argument(
        self, decisions: QuerySet[Evidence] | QuerySet[Example]
    ) -> dict[int, tuple[int, ...]]:
        found = decisions.order_by().values_list("argument", "answer", "start", "end")
        pks, *places = np.fromiter(chain.from_iterable(found), int).reshape(-1, 4).T
        passages, rows = self._stored.rows_under_each(*places)
        return {
            pk: tuple(np.sort(rows[pks[passages] == pk]).tolist()) for pk in np.unique(pks).tolist()
        }


_board_of = KeptByAnalysis(_Board)


def sentence_scores(analysis: Analysis, arguments: Iterable[Argument]) -> dict[int, Scores]:
    """By argument, how likely each row of `sentences_of` is to make it; 0 or 1 once decided.

    A suggestion that was accepted unseen counts as undecided. The arrays are read-only.
    """
    arguments = list(arguments)
    if not arguments or not len(sentences_of(analysis)):
        return {argument.pk: np.zeros(0) for argument in arguments}
    board = _board_of(analysis)
    known = board.known(arguments)
    vectors = encoded(analysis, _texts(known))
    return {
        argument.pk: board.scores(argument.pk, one, vectors.get(one.words(argument)))
        for argument, one in known.items()
    }


def awaits_encoding(analysis: Analysis, arguments: Iterable[Argument]) -> bool:
    """Whether the worker has yet to read an argument's words. See also `encoding_failure`."""
    arguments = list(arguments)
    if not arguments or not len(sentences_of(analysis)):
        return False
    texts = _texts(_board_of(analysis).known(arguments))
    return len(encoded(analysis, texts)) < len(texts)


def _texts(known: dict[Argument, _Known]) -> set[str]:
    return {one.words(argument) for argument, one in known.items()} - {""}
