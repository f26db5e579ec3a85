"""Which sentences make an argument, after the latest decisions. No neural model is loaded here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from django.db.models import Min

from essaygrade.analysis.api import encoded
from essaygrade.analysis.cache import AnalysisCache
from essaygrade.analysis.models import Analysis
from essaygrade.analysis.second_stage.sentences import StoredReadings
from essaygrade.analysis.stored import sentences_of
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.learning.cache import RevisionCache
from essaygrade.grading.learning.earlier_passages import EarlierPassages, with_examples
from essaygrade.grading.models import Argument, Edit, Example, How
from ml.arguments import known
from ml.arguments.matching import Match, Matcher
from ml.encoders import Vectors

_PLACE = ("argument", "answer", "start", "end")


@dataclass(frozen=True)
class Matches:
    """How the sentences match each argument.

    A suggestion that was accepted unseen counts as undecided.
    """

    of: Mapping[int, Match]
    unencoded: frozenset[int]
    """Those whose words the worker has yet to encode. See also `encoding_failure`."""
    awaits_examples: bool = False
    """The worker has yet to encode passages that were confirmed in an earlier question."""


class SentenceLearner:
    """One class's matching, as `ArgumentModel` does it, from what the worker has stored."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, stored = analysis, sentences_of(analysis)
        self.stored = stored
        self._earlier = EarlierPassages(analysis)
        self._last: tuple[object, Matcher[int]] | None = None
        self._readings = StoredReadings(analysis.question_id, stored.sentences)
        self._decisions: RevisionCache[dict[int, known.Argument]] = RevisionCache()

    def __len__(self) -> int:
        return len(self.stored)

    def matches(self, question: Question, arguments: Sequence[Argument]) -> Matches:
        """Match the sentences to the arguments. They compete, so give all of the question's."""
        if not (arguments and len(self)):
            nothing = {one.pk: known.Argument() for one in arguments}
            return Matches(self._matcher_for({}).match(nothing), frozenset())
        decided = self._decisions.get(question, self._read)
        given = {one.pk: decided.get(one.pk, known.Argument()) for one in arguments}
        words = {one.pk: text for one in arguments if (text := _words(one, given[one.pk]))}
        vectors = encoded(self._analysis, set(words.values()))
        for pk, text in words.items():
            if text in vectors:
                given[pk] = replace(given[pk], description=text, vector=vectors[text])
        examples, awaits_examples = self._earlier.by_argument(question, arguments)
        for pk, total in examples.items():
            given[pk] = with_examples(given[pk], total)
        for pk in given.keys() & {one.parent_id for one in arguments}:
            given[pk] = replace(given[pk], holds_others=True)
        readings_of = self._readings.latest() if self._analysis.has_sentence_reading else None
        unencoded = frozenset(pk for pk, text in words.items() if text not in vectors)
        matcher = self._matcher_for(examples)
        return Matches(matcher.match(given, readings_of), unencoded, awaits_examples)

    def _matcher_for(self, examples: Mapping[int, Vectors]) -> Matcher[int]:
        """A matcher takes an argument's vector to change only with its description."""
        state, last = {pk: total.tobytes() for pk, total in examples.items()}, self._last
        if last is None or last[0] != state:
            stored, space = self.stored, self._analysis.space
            matcher: Matcher[int] = Matcher(
                stored.sentences, stored.vectors, stored.answer_ids, space
            )
            last = self._last = state, matcher
        return last[1]

    def _read(self) -> dict[int, known.Argument]:
        ours = {"argument__question": self._analysis.question_id}
        evidence = standing_evidence().filter(**ours, is_accepted=False)
        decided = list(evidence.order_by("pk").values_list("present", *_PLACE))
        rejected = self._rows_by_argument(place for present, *place in decided if not present)
        confirmed = self._rows_by_argument(place for present, *place in decided if present)
        given = Example.objects.filter(
            **ours, is_current=True, answer__is_current=True, argument__is_deleted=False
        )
        examples = self._rows_by_argument(given.order_by("pk").values_list(*_PLACE))
        read = self._essays_read()
        return {
            pk: known.Argument(
                examples=tuple(sorted(examples.get(pk, ()))),
                confirmed=confirmed.get(pk, ()),
                # A sentence with a confirmed part makes the argument, whatever else was rejected.
                rejected=tuple(sorted(set(rejected.get(pk, ())) - set(confirmed.get(pk, ())))),
                read=read.get(pk, ()),
            )
            for pk in {*rejected, *confirmed, *examples, *read}
        }

    def _essays_read(self) -> dict[int, tuple[int, ...]]:
        """By argument, the essays whose reader had it on the checklist, and marked by that."""
        question_id = self._analysis.question_id
        marks = standing_marks().filter(
            answer__question=question_id, how=How.READ, follows_arguments=True
        )
        read = sorted(marks.exclude(decided_in=None).order_by().values_list("answer", "decided_in"))
        if not read:
            return {}
        edits = Edit.objects.filter(action__question=question_id, model=Argument._meta.label)
        created = edits.order_by().values_list("row_id").annotate(Min("action"))
        return {pk: tuple(essay for essay, at in read if at > since) for pk, since in created}

    def _rows_by_argument(self, found: Iterable[Sequence[int]]) -> dict[int, tuple[int, ...]]:
        """The sentences under each `_PLACE`, in the order given."""
        pks, *places = np.fromiter(chain.from_iterable(found), int).reshape(-1, 4).T
        passages, rows = self.stored.rows_under_each(*places)
        return {
            pk: tuple(dict.fromkeys(rows[pks[passages] == pk].tolist()))
            for pk in np.unique(pks).tolist()
        }


sentence_learner_of = AnalysisCache(SentenceLearner)


def _words(argument: Argument, decided: known.Argument) -> str:
    """The text that its sentences are compared with, if any."""
    has_sentences = decided.examples or decided.confirmed
    stands_in = known.is_statement(argument.name) or not has_sentences
    return argument.description.strip() or (argument.name if stands_in else "")
