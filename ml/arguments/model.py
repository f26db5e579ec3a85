"""One question's essays: clusters of sentences, and learning which make a named argument."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate

import numpy as np

from ml.arguments.clusters import NO_CLUSTER, cluster_sentences, extend_clusters
from ml.arguments.matching import Argument, Matcher
from ml.arguments.space import POINTS, WORDING_DIMENSIONS, PlainSpace, PointSpace
from ml.arguments.topic import beyond_topic
from ml.encoders import CachingEncoder, Encoder, Vectors, load_encoder
from ml.encoders.base import Scores
from ml.encoders.spaces import BOTH, MEANING, Space, check_choices, class_space
from ml.entailment import CrossEncoder
from ml.text.languages import detect_language

_WORDING_SHARE = 0.35


class ArgumentModel:
    """Suggests which sentences make which arguments, and improves with every decision.

    Given the `vectors()` of an earlier model of the same essays, it loads an encoder only for
    a written description. With `plain_blend`, matching by both is only the encoder beside
    character TF-IDF, as in analyses that were stored without `PointSpace`.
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
        matching: str = BOTH,
        fineness: int = 0,
        independent: bool = False,
        plain_blend: bool = False,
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
        self.space = POINTS if matching == BOTH and not plain_blend else matching
        """Names the scale of its cosines, for `Matcher` and `ml.arguments.alignment`."""
        self._independent = independent
        self._chosen_encoder = encoder
        self._chosen_cross_encoder, self._second_stage = cross_encoder, second_stage
        self._vectors = vectors
        ends = list(accumulate(len(essay) for essay in self.essays))
        self._rows = [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        self._arguments: dict[str, Argument] = {}
        self._read: set[int] = set()
        self._scores: dict[str, Scores] = {}

    def vectors(self) -> Vectors:
        """A unit row per sentence, in order; cosine is their similarity."""
        if self._vectors is None:
            self._vectors = self.encode(self._sentences)
        return self._vectors

    def clusters(self, *, earlier: Sequence[int] | None = None) -> list[int]:
        """A cluster number per sentence, -1 for none. Cluster 0 is shared by most essays.

        Given the `earlier` numbers of the first sentences, it keeps them and places the rest.
        """
        if earlier is not None and len(earlier) > len(self._sentences):
            raise ValueError("earlier has more numbers than there are sentences")
        clusters = np.full(len(self._sentences), NO_CLUSTER)
        if self._sentences:
            vectors, says_more = beyond_topic(
                self.prompt, self._sentences, len(self.essays), self.vectors(), self.language
            )
            # The other spaces already give the topic's words little weight.
            if self.space not in (BOTH, MEANING):
                vectors = self.vectors()
            if earlier is None:
                essay_of = np.repeat(range(len(self.essays)), [len(rows) for rows in self._rows])
                clusters[says_more] = cluster_sentences(
                    vectors[says_more], essay_of[says_more], self.space, self.fineness
                )
            else:
                clusters[: len(earlier)] = earlier
                rows = np.flatnonzero(says_more | (clusters != NO_CLUSTER))
                clusters[rows] = extend_clusters(vectors[rows], clusters[rows[rows < len(earlier)]])
        return [int(cluster) for cluster in clusters]

    def describe(
        self, name: str, description: str, *, examples: Iterable[tuple[int, int]] = ()
    ) -> None:
        """Say what an argument is, in words or by (essay, sentence) pairs such as a cluster's.

        Examples are candidates, not decisions: rejecting their like lowers them.
        """
        rows = {self._rows[essay][sentence] for essay, sentence in examples}
        described = self.encode([description])[0] if description.strip() else None
        argument = self._changing(name)
        argument.description, argument.examples = described, rows

    def record(self, essay: int, labels: Sequence[Collection[str]]) -> None:
        """A whole essay was read: each sentence makes the arguments named for it, and no other."""
        rows = self._rows[essay]
        if len(labels) != len(rows) or any(isinstance(names, str) for names in labels):
            raise ValueError(f"essay {essay} needs {len(rows)} sets of names, one per sentence")
        self._read.add(range(len(self.essays))[essay])
        for name in [*self._arguments, *(name for names in labels for name in sorted(names))]:
            self._changing(name).decisions.update(
                (row, name in names) for row, names in zip(rows, labels, strict=True)
            )

    def decide(self, essay: int, sentence: int, name: str, present: bool) -> None:
        """Confirm or reject one candidate; the rest of its essay stays unknown."""
        row = self._rows[essay][sentence]
        self._changing(name).decisions[row] = bool(present)

    def forget(self, essay: int, sentence: int, name: str) -> None:
        if name in self._arguments:
            self._changing(name).decisions.pop(self._rows[essay][sentence], None)

    def scores(self, name: str) -> list[float]:
        """Per sentence, how likely it is to make the argument; exactly 0 or 1 once decided."""
        return [float(score) for score in self._scores_of(name)]

    def predict(self) -> list[list[set[str]]]:
        """Per essay, per sentence, the names of the arguments that it probably makes."""
        labels: list[set[str]] = [set() for _ in self._sentences]
        for name in self._arguments:
            for row in np.flatnonzero(self._scores_of(name) > 0.5):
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

    def _changing(self, name: str) -> Argument:
        self._scores = {}
        if name not in self._arguments:
            # Essays read earlier were labelled without this name, so they do not make it.
            absent = {row: False for essay in self._read for row in self._rows[essay]}
            self._arguments[name] = Argument(decisions=absent)
        return self._arguments[name]

    def _scores_of(self, name: str) -> Scores:
        if name not in self._arguments:
            raise KeyError(f"no argument named {name!r} has been described or decided")
        if self._independent:
            if name not in self._scores:
                self._scores[name] = self._matcher.match(self._arguments[name]).scores
        elif not self._scores:
            self._scores = self._matcher.scores(self._arguments, whole_essays=bool(self._read))
        return self._scores[name]

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.vectors(), self.space)

    @cached_property
    def _space(self) -> Space:
        encoder = cache(lambda: CachingEncoder(self._chosen_encoder or load_encoder()))
        space = class_space(
            self.matching,
            encoder,
            self._sentences,
            self.language,
            wording_share=_WORDING_SHARE,
            dimensions=WORDING_DIMENSIONS,
        )
        if self.space == POINTS:
            return PointSpace(encoder(), space, self.prompt, self.essays, self.language)
        return PlainSpace(space, self.prompt)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Other texts as rows that compare with `vectors()`."""
        return self._space.encode(texts)
