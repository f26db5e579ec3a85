"""One question's essays: clusters of sentences, and learning which make a named argument."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from ml.arguments.clusters import NO_CLUSTER, cluster_sentences, extend_clusters, ranked
from ml.arguments.known import Argument, is_statement
from ml.arguments.matching import SUGGESTED, Match, Matcher
from ml.arguments.readings import Readings
from ml.arguments.sides import parted, side_pairs
from ml.arguments.space import ARGUMENT_SPACE, WORDING_DIMENSIONS, ArgumentSpace, WithoutPrompt
from ml.arguments.topic import beyond_topic
from ml.encoders import CachingEncoder, Encoder, Vectors, load_encoder
from ml.encoders.base import Numbers, Scores, SpaceState
from ml.encoders.spaces import (
    BOTH,
    MEANING,
    TERMS,
    Space,
    check_choices,
    class_space,
    fit_class_space,
)
from ml.entailment import CachingCrossEncoder, CrossEncoder, load_cross_encoder
from ml.text.languages import detect_language

_WORDING_SHARE = 0.35


class ArgumentModel:
    """Suggests which sentences make which arguments, and improves with every decision.

    Given the `vectors()` of an earlier model of the same essays, it loads an encoder only for
    a written description. Unless `second_stage` is false or the matching is by terms, a
    cross-encoder reads each cluster and each argument's best candidates.
    """

    def __init__(
        self,
        prompt: str,
        essays: Sequence[Sequence[str]],
        *,
        encoder: Encoder | None = None,
        cross_encoder: CrossEncoder | None = None,
        second_stage: bool = True,
        language: str | None = None,
        vectors: Vectors | None = None,
        space_state: SpaceState | None = None,
        matching: str = BOTH,
        fineness: int = 0,
    ) -> None:
        check_choices(matching, fineness)
        if any(isinstance(essay, str) for essay in essays):
            raise TypeError("each essay is a list of sentences; see ml.split_sentences")
        self.prompt = prompt
        self.essays = [list(essay) for essay in essays]
        self._sentences = [sentence for essay in self.essays for sentence in essay]
        if vectors is not None and len(vectors) != len(self._sentences):
            raise ValueError("vectors need one row per sentence")
        self.language = language or detect_language([prompt, *self._sentences])
        self.matching, self.fineness = matching, fineness
        self.space = ARGUMENT_SPACE if matching == BOTH else matching
        """Names the scale of its cosines, for `Matcher` and `ml.arguments.alignment`."""
        self._chosen_encoder = encoder
        self._chosen_cross_encoder = cross_encoder
        self._has_second_stage = second_stage and matching != TERMS
        self._vectors, self._space_state = vectors, space_state
        ends = list(accumulate(len(essay) for essay in self.essays))
        self._rows = [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        self._essay_of = np.repeat(np.arange(len(self.essays)), [len(rows) for rows in self._rows])
        self._arguments: dict[str, Argument] = {}
        self._read: set[int] = set()
        self._matches: dict[str, Match] = {}
        self._readings = Readings(self._sentences)

    def vectors(self) -> Vectors:
        """A unit row per sentence, in order; cosine is their similarity."""
        if self._vectors is None:
            self._vectors = self.encode(self._sentences)
        return self._vectors

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Other texts as unit rows of shape (texts, width) that compare with `vectors()`."""
        return self._space.encode(texts)

    def space_state(self) -> SpaceState:
        """What was fitted on the class. A model that is given it encodes as this one does."""
        if self._space_state is None:
            state = fit_class_space(
                self.matching,
                self._sentences,
                self.language,
                wording_share=_WORDING_SHARE,
                dimensions=WORDING_DIMENSIONS,
            )
            if self.space == ARGUMENT_SPACE:
                blend = self._class_space(state)
                state |= ArgumentSpace.fit(
                    self._encoder, blend, self.prompt, self.essays, self.language
                )
            self._space_state = state
        return self._space_state

    def clusters(self, *, earlier: Sequence[int] | None = None) -> list[int]:
        """A cluster number per sentence, -1 for none. Cluster 0 is shared by most essays.

        Given the `earlier` numbers of the first sentences, it keeps them and places the rest.
        """
        if earlier is not None and len(earlier) > len(self._sentences):
            raise ValueError("earlier has more numbers than there are sentences")
        if not self._sentences:
            return []
        clusters = self._alike(earlier)
        if self._has_second_stage:
            settled = 0 if earlier is None else len(earlier)
            if pairs := side_pairs(clusters, self._sentences, self.vectors(), settled):
                clusters = parted(clusters, pairs, self._cross_encoder, self._essay_of, settled)
            if earlier is None:
                clusters = ranked(clusters, self._essay_of)
        return [int(cluster) for cluster in clusters]

    def _alike(self, earlier: Sequence[int] | None) -> Numbers:
        clusters = np.full(len(self._sentences), NO_CLUSTER)
        vectors, says_more = beyond_topic(
            self.prompt, self._sentences, len(self.essays), self.vectors(), self.language
        )
        # The other spaces already give the topic's words little weight.
        if self.space != MEANING:
            vectors = self.vectors()
        if earlier is None:
            clusters[says_more] = cluster_sentences(
                vectors[says_more], self._essay_of[says_more], self.space, self.fineness
            )
        else:
            clusters[: len(earlier)] = earlier
            rows = np.flatnonzero(says_more | (clusters != NO_CLUSTER))
            clusters[rows] = extend_clusters(vectors[rows], clusters[rows[rows < len(earlier)]])
        return clusters

    def describe(
        self, name: str, description: str, *, examples: Iterable[tuple[int, int]] = ()
    ) -> None:
        """Say what an argument is, in words or by (essay, sentence) pairs such as a cluster's.

        Examples are candidates, not decisions: rejecting their like lowers them. Without a
        description, a name of four words or more serves as one.
        """
        rows = {self._rows[essay][sentence] for essay, sentence in examples}
        words = description.strip() or (name if is_statement(name) else "")
        vector = self.encode([words])[0] if words else None
        self._change(name, description=words, vector=vector, examples=tuple(sorted(rows)))

    def record(self, essay: int, labels: Sequence[Collection[str]]) -> None:
        """Learn a whole essay: each sentence makes the arguments named for it, and no other."""
        rows = self._rows[essay]
        if len(labels) != len(rows) or any(isinstance(names, str) for names in labels):
            raise ValueError(f"essay {essay} needs {len(rows)} sets of names, one per sentence")
        self._read.add(range(len(self.essays))[essay])
        for name in dict.fromkeys([*self._arguments, *(n for one in labels for n in sorted(one))]):
            self._decide(name, {row: name in one for row, one in zip(rows, labels, strict=True)})
            self._change(name, read=tuple(sorted(self._read)))

    def decide(self, essay: int, sentence: int, name: str, present: bool) -> None:
        """Confirm or reject one candidate; the rest of its essay stays unknown."""
        self._decide(name, {self._rows[essay][sentence]: bool(present)})

    def forget(self, essay: int, sentence: int, name: str) -> None:
        if name in self._arguments:
            self._decide(name, {self._rows[essay][sentence]: None})

    def scores(self, name: str) -> list[float]:
        """Per sentence, how likely it is to make the argument; exactly 0 or 1 once decided."""
        return [float(score) for score in self._scores_of(name)]

    def predict(self) -> list[list[set[str]]]:
        """Per essay, per sentence, the names of the arguments that it probably makes."""
        labels: list[set[str]] = [set() for _ in self._sentences]
        for name in self._arguments:
            for row in np.flatnonzero(self._scores_of(name) > SUGGESTED):
                labels[row].add(name)
        return [labels[rows.start : rows.stop] for rows in self._rows]

    def next_to_read(self) -> int | None:
        """The unread essay whose arguments are most in doubt, or None when all are read."""

        def worth(essay: int) -> tuple[float, int]:
            rows = self._rows[essay]
            # An argument counts once per essay, so only its best sentence's doubt matters.
            best = [
                self._scores_of(name)[rows.start : rows.stop].max(initial=0)
                for name in self._arguments
            ]
            return sum(score * (1 - score) for score in best), len(rows)

        unread = (essay for essay in range(len(self.essays)) if essay not in self._read)
        return max(unread, key=worth, default=None)

    def _decide(self, name: str, verdicts: dict[int, bool | None]) -> None:
        argument = self._argument(name)
        known = dict.fromkeys(argument.confirmed, True) | dict.fromkeys(argument.rejected, False)
        latest = (known | verdicts).items()
        self._change(
            name,
            confirmed=tuple(row for row, present in latest if present),
            rejected=tuple(row for row, present in latest if present is False),
        )

    def _change(self, name: str, **changes: Any) -> None:
        self._arguments[name], self._matches = replace(self._argument(name), **changes), {}

    def _argument(self, name: str) -> Argument:
        if name in self._arguments:
            return self._arguments[name]
        # Essays read earlier were labelled without this name, so they do not make it.
        read = tuple(sorted(self._read))
        return Argument(rejected=tuple(row for one in read for row in self._rows[one]), read=read)

    def _scores_of(self, name: str) -> Scores:
        if name not in self._arguments:
            raise KeyError(f"no argument named {name!r} has been described or decided")
        while not self._matches:
            readings_of = self._readings.of if self._has_second_stage else None
            matches = self._matcher.match(self._arguments, readings_of)
            # A reading can bring other sentences forward, and those are read in their turn.
            if unread := [match for match in matches.values() if len(match.to_read)]:
                for match in unread:
                    self._readings.read(match.claim, match.to_read, self._cross_encoder)
            else:
                self._matches = matches
        return self._matches[name].scores

    @cached_property
    def _matcher(self) -> Matcher[str]:
        return Matcher(self._sentences, self.vectors(), self._essay_of, self.space)

    @cached_property
    def _cross_encoder(self) -> CrossEncoder:
        return CachingCrossEncoder(self._chosen_cross_encoder or load_cross_encoder())

    @cached_property
    def _encoder(self) -> Encoder:
        return CachingEncoder(self._chosen_encoder or load_encoder())

    @cached_property
    def _space(self) -> Space:
        state = self.space_state()
        space = self._class_space(state)
        if self.space == ARGUMENT_SPACE:
            return ArgumentSpace(self._encoder, space, self.prompt, self.language, state)
        return WithoutPrompt(space, self.prompt)

    def _class_space(self, state: SpaceState) -> Space:
        return class_space(self.matching, lambda: self._encoder, self.language, state)
