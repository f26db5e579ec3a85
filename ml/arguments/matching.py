"""Which sentences make which arguments, from likeness, readings and decisions. NumPy only."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from ml.arguments.known import Argument
from ml.arguments.likeness import Likeness, anchor_rows
from ml.arguments.readings import denials_in
from ml.encoders.base import Numbers, Scores, Vectors
from ml.entailment import CONTRADICTION, NEUTRAL, SUPPORT, chances
from ml.learning import sigmoid
from ml.text.words import words

SUGGESTED = 0.5
"""The score above which a sentence is suggested."""
# Without a description no reading adds to a score, and just being an example gives up to 0.73.
_SURE, _SURE_BY_EXAMPLES = 0.9, 0.75

# What a reading adds, per logit of support and of contradiction over "neither".
_PER_SUPPORT, _PER_CONTRADICTION, _FOR_A_READING = 0.32, -0.15, 0.25
_SCORE_IF_DENIED = 0.1
# Of the confirmed sentences. With more denials, the grader's argument is not on one side.
_DENIALS_CONFIRMED, _SHARE_OF_DENIALS = 2, 0.3
# Students copy the question, which then resembles and even supports its answers.
_QUESTION_MARKS = ("?", "？", "؟")
_UNLIKELY = -1.0
_WORDS_IN_A_QUOTE = 4
# A claim that follows "in my opinion" gets little support, but more than this.
_NO_SUPPORT = 0.02

_WORTH_READING = 0.18
_READ_PER_ARGUMENT = 300

_BASE_RATE_REACH = 2.0
# Of the sentences that readers passed over, only the likeliest teach anything. Leaving the rest
# out also means that one more essay read changes few of the arguments.
_MOST_PASSED_OVER, _WORTH_TEACHING = 100, -1.0
# The model's own idea of how common an argument is counts as so many essays read.
_ESSAYS_IN_THE_PRIOR = 40
_ARGUMENTS_IN_THE_PRIOR = 10
# The last few that would make up the count are mostly wrong.
_SHARE_SOUGHT = 0.85
_MOST_RAISED = 3.0

Name = TypeVar("Name", bound=Hashable)
ReadingsOf = Callable[[str], Vectors]
"""From a claim, a reading per sentence; NaN where there is none. The same array until it grows."""


class Match(NamedTuple):
    scores: Scores
    """Per sentence, how likely it is to make the argument. Exactly 0 or 1 once decided."""
    claim: str
    is_unread: NDArray[np.bool_]
    """Per sentence, whether the second stage has yet to read it against the claim."""
    to_read: Numbers
    """The rows that it should read now, the likeliest first."""
    is_sure: NDArray[np.bool_]
    """Per sentence, whether it may be accepted unseen."""


@dataclass(frozen=True, eq=False)
class _Priors:
    """Before the regression. The essays read play no part in them."""

    argument: Argument
    claim: str
    rivalry: Scores
    readings: Vectors | None
    logits: Scores
    is_denial: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class _Learned:
    priors: _Priors
    read: tuple[int, ...]
    lesson: tuple[bytes, bytes, bool]
    """All that the regression was given beside the priors."""
    fitted: Scores
    weights: Scores
    logits: Scores


class Matcher(Generic[Name]):
    """Scores one class's sentences against its arguments.

    It works out again only the arguments that changed, and threads can share it.
    """

    def __init__(
        self, texts: Sequence[str], vectors: Vectors, essay_of: Numbers, space: str
    ) -> None:
        """An essay's sentences are in consecutive rows."""
        self._texts, self._vectors, self._essay_of = texts, vectors, essay_of
        self._starts = np.sort(np.unique(essay_of, return_index=True)[1])
        self._likeness = Likeness(vectors, space)
        self._asks = np.array([text.rstrip('"”»').endswith(_QUESTION_MARKS) for text in texts])
        self._words = cache(lambda row: frozenset(words(texts[row])))
        self._anchors: object = None
        self._rivalries: dict[Name, Scores] = {}
        self._learned: dict[Name, _Learned] = {}
        self._lock = threading.Lock()

    def match(
        self, arguments: Mapping[Name, Argument], readings_of: ReadingsOf | None = None
    ) -> dict[Name, Match]:
        """A `Match` for each of the rival arguments. The second stage needs `readings_of`."""
        if not (arguments and len(self._vectors)):
            nothing = Match(np.zeros(0), "", np.zeros(0, bool), np.zeros(0, int), np.zeros(0, bool))
            return dict.fromkeys(arguments, nothing)
        with self._lock:
            anchors = {
                name: (one.description, anchor_rows(one), one.holds_others)
                for name, one in arguments.items()
            }
            if anchors != self._anchors:
                rivalries = self._likeness.rivalries(list(arguments.values()))
                self._anchors = anchors
                self._rivalries = dict(zip(arguments, rivalries, strict=True))
            learned = self._learned = {
                name: self._updated(name, one, readings_of) for name, one in arguments.items()
            }
        lifts = self._lifts(list(learned.values()))
        return {name: _match(learned[name], by) for name, by in zip(learned, lifts, strict=True)}

    def _updated(self, name: Name, argument: Argument, readings_of: ReadingsOf | None) -> _Learned:
        earlier = self._learned.get(name)
        priors = self._priors(
            replace(argument, read=()),
            self._rivalries[name],
            readings_of,
            earlier.priors if earlier else None,
        )
        if earlier and earlier.priors is priors and earlier.read == argument.read:
            return earlier
        return self._learn(priors, argument.read, earlier)

    def _priors(
        self,
        argument: Argument,
        rivalry: Scores,
        readings_of: ReadingsOf | None,
        earlier: _Priors | None,
    ) -> _Priors:
        same = earlier if earlier and earlier.argument == argument else None
        claim = same.claim if same else argument.claim(self._texts, self._vectors)
        readings = readings_of(claim) if readings_of and claim else None
        if same and same.rivalry is rivalry and same.readings is readings:
            return same
        logits = self._likeness.logits(argument, rivalry)
        is_denial = np.zeros(len(logits), bool)
        if readings is not None:
            shifts, is_denial = _verdicts(argument, readings)
            logits += shifts
            logits[is_denial] = np.minimum(logits[is_denial], logit(_SCORE_IF_DENIED))
            if argument.description:
                logits[self._only_quoting(claim, readings, logits > _UNLIKELY)] = _UNLIKELY
        logits[self._asks] = np.minimum(logits[self._asks], _UNLIKELY)
        return _Priors(argument, claim, rivalry, readings, logits, is_denial)

    def _only_quoting(self, claim: str, readings: Vectors, among: NDArray[np.bool_]) -> list[int]:
        """The rows that have all of its words and no support for it, such as a copied question."""
        if len(needed := set(words(claim))) < _WORDS_IN_A_QUOTE:
            return []
        rows = np.flatnonzero(among & ~np.isnan(readings[:, 0]))
        unsure = rows[chances(readings[rows])[:, SUPPORT] < _NO_SUPPORT]
        return [row for row in unsure.tolist() if needed <= self._words(row)]

    def _learn(self, priors: _Priors, read: tuple[int, ...], earlier: _Learned | None) -> _Learned:
        argument, before = priors.argument, priors.logits
        confirmed, was_read = list(argument.confirmed), np.isin(self._essay_of, read)
        # A reader may tick only one of an essay's sentences that make the argument.
        is_absent = was_read & ~np.isin(self._essay_of, self._essay_of[confirmed])
        is_absent[list(argument.rejected)] = True
        is_absent[confirmed] = False
        passed_over = np.flatnonzero(is_absent & was_read)
        if len(passed_over) > _MOST_PASSED_OVER:
            is_absent[passed_over[np.argsort(-before[passed_over])[_MOST_PASSED_OVER:]]] = False
            is_absent[passed_over[before[passed_over] < _WORTH_TEACHING]] = False

        decided = np.union1d(np.flatnonzero(is_absent), confirmed).astype(int)
        expected, targets = sigmoid(before[decided]), 1.0 - is_absent[decided]
        # Confirming what was suggested is no news. Taken as news, it would widen the argument
        # with every confirmation, and the review would never end.
        is_no_news = (targets == 1) & (expected > SUGGESTED) & ~was_read[decided]
        targets = np.where(is_no_news, expected, targets)
        lesson = decided.tobytes(), targets.tobytes(), bool(read)
        if earlier and earlier.priors is priors and earlier.lesson == lesson:
            fitted, weights = earlier.fitted, earlier.weights
        else:
            # A rejected sentence is like the right ones in being near the argument. That is not
            # why it was rejected, so only the rest of it teaches.
            scores, weights = self._likeness.kernel.learn(
                before,
                decided,
                targets,
                shared=_BASE_RATE_REACH * bool(read),
                start=earlier.weights if earlier else None,
                apart_from=self._likeness.centre(argument),
            )
            fitted = logit(np.clip(scores, 1e-9, 1 - 1e-9))
            # The regression would doubt a lone rejection among confident suggestions.
            if len(alone := np.flatnonzero(is_absent & ~was_read)):
                likely = np.flatnonzero(fitted > _UNLIKELY)
                fitted[self._likeness.like_rejected(argument, alone, likely)] = _UNLIKELY
        # A reader may have overlooked a sentence, so it teaches the others and is still shown.
        logits = fitted.copy()
        logits[passed_over] = np.maximum(fitted, before)[passed_over]
        return _Learned(priors, read, lesson, fitted, weights, logits)

    def _lifts(self, learned: Sequence[_Learned]) -> list[float]:
        """How far to raise each argument, for the unread essays to make it as the read ones do."""
        if not any(one.read for one in learned):
            return [0.0] * len(learned)
        essays, bests, counts = self._essay_of[self._starts], [], []
        for one in learned:
            logits = np.where(one.priors.is_denial, -np.inf, one.logits)
            logits[list(one.priors.argument.confirmed)] = np.inf
            best, was_read = (
                np.maximum.reduceat(logits, self._starts),
                np.isin(essays, one.read),
            )
            bests.append(np.sort(best[~was_read])[::-1])
            share = (bests[-1] > 0).sum() / max(1, len(bests[-1]))
            counts.append((share, was_read.sum(), (best[was_read] == np.inf).sum()))
        shares, read, found = np.transpose(counts)
        # A few essays say little about one argument, and more about all of them together.
        ratio = (found.sum() + _ARGUMENTS_IN_THE_PRIOR) / (shares @ read + _ARGUMENTS_IN_THE_PRIOR)
        wanted = (found + _ESSAYS_IN_THE_PRIOR * ratio * shares) / (read + _ESSAYS_IN_THE_PRIOR)
        lifts = []
        for best, share in zip(bests, wanted, strict=True):
            last = best[: round(_SHARE_SOUGHT * share * len(best))].min(initial=np.inf)
            lifts.append(float(np.clip(0.01 - last, 0, _MOST_RAISED)))
        return lifts


def _verdicts(argument: Argument, readings: Vectors) -> tuple[Scores, NDArray[np.bool_]]:
    """What the readings add to each sentence's logit, and which sentences deny the claim."""
    rows = np.flatnonzero(~np.isnan(readings[:, 0]))
    shifts, is_denial = np.zeros(len(readings)), np.zeros(len(readings), bool)
    is_denial[rows] = denials_in(readings[rows])
    confirmed = is_denial[np.intersect1d(rows, argument.confirmed).astype(int)]
    if confirmed.sum() >= max(_DENIALS_CONFIRMED, _SHARE_OF_DENIALS * len(confirmed)):
        return shifts, np.zeros(len(readings), bool)
    # A student's sentence has details that no other supports, so against one only a denial counts.
    if argument.description:
        over = readings[rows] - readings[rows, NEUTRAL, None]
        shifts[rows] = _PER_SUPPORT * over[:, SUPPORT] + _PER_CONTRADICTION * over[:, CONTRADICTION]
        shifts[rows] += _FOR_A_READING
    return shifts, is_denial


def _match(learned: _Learned, lift: float) -> Match:
    argument, readings = learned.priors.argument, learned.priors.readings
    scores = np.clip(sigmoid(learned.logits + lift), 0.001, 0.999)
    is_denial = learned.priors.is_denial
    scores[is_denial] = np.minimum(scores[is_denial], _SCORE_IF_DENIED)
    is_unread, to_read = np.zeros(len(scores), bool), np.zeros(0, int)
    if readings is not None:
        is_unread = np.isnan(readings[:, 0])
        open_scores = np.where(is_unread, scores, 0)
        open_scores[[*argument.rejected, *argument.confirmed]] = 0
        to_read = _to_read(open_scores, int((~is_unread).sum()))
    scores[list(argument.rejected)] = 0
    scores[list(argument.confirmed)] = 1
    scores.flags.writeable = False
    is_sure = ~is_unread & (scores > (_SURE if argument.description else _SURE_BY_EXAMPLES))
    if readings is not None and argument.description:
        # A sentence that is only on the topic can score well, above all in a small class.
        is_sure[is_sure] = chances(readings[is_sure])[:, SUPPORT] > _NO_SUPPORT
    return Match(scores, learned.priors.claim, is_unread, to_read, is_sure)


def _to_read(scores: Scores, already: int) -> Numbers:
    """All that would be suggested, and the next best while there is room."""
    rows = np.flatnonzero(scores > _WORTH_READING)
    suggested = int((scores > SUGGESTED).sum())
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    rows = rows[: max(suggested, _READ_PER_ARGUMENT - already)]
    # Every decision lifts a few unlikely sentences, and those can wait for a reason to read.
    return rows if suggested or 4 * len(rows) > already else rows[:0]
