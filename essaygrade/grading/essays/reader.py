"""One essay laid out for reading: its text cut at every passage's edges, and its checklist."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from essaygrade.answers.models import Answer
from essaygrade.grading.decisions.comments import standing_comments
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.quotes import Match, Quote
from essaygrade.grading.decisions.totals import counted_arguments
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.models import Argument, PassageComment, Stance
from ml.arguments.alignment import SCALES
from ml.arguments.clusters import NO_CLUSTER

_SHOWN = ("confirmed", "accepted", "suggested")
_SINGULAR = 3
_WORDS_IN_A_POINT = 5


@dataclass(frozen=True)
class Piece:
    """A stretch of text that looks the same throughout."""

    start: int
    text: str
    match: Match | None
    """The firmest of the matches that cover it."""
    is_commented: bool
    tags: list[Match]
    """The matches that end here."""
    notes: list[int]
    """The numbers of the comments that end here."""


@dataclass(frozen=True)
class Span:
    """A sentence, or what lies between two."""

    passage: Passage
    pieces: list[Piece]
    is_sentence: bool
    is_unmatched: bool
    is_singular: bool
    """Among the few unmatched sentences that are least like anything in other essays."""


@dataclass(frozen=True)
class Check:
    """One argument on an essay's checklist, with its passages there."""

    argument: Argument
    key: int | None
    matches: list[Match]
    likeliest: Match | None
    """The open sentence nearest to the argument, however far."""
    counts: bool

    @property
    def made(self) -> list[Match]:
        return [match for match in self.matches if match.present]

    @property
    def state(self) -> str:
        if self.matches:
            return "made" if self.made else "suggested"
        is_asked_for = self.argument.stance == Stance.WANTED and self.argument.points
        return "missing" if is_asked_for else "absent"


class Reading:
    """One essay's text, comments and checklist, for the reader's page."""

    def __init__(self, essays: Essays, answer: Answer) -> None:
        self._essays, self._answer = essays, answer
        self._matches = essays.matches_in(answer)
        shown = (match for match in self._matches if match.state in _SHOWN)
        self._shown = sorted(shown, key=lambda match: _SHOWN.index(match.state))
        comments = standing_comments().filter(answer=answer).order_by("start", "end", "pk")
        self.comments: list[tuple[PassageComment, Quote]] = [
            (comment, Quote(answer, Passage.of(comment))) for comment in comments
        ]

    def spans(self) -> list[Span]:
        essays, answer = self._essays, self._answer
        rows = {essays.passage(row): row for row in essays.stored.rows_of(answer.pk)}
        edges = sorted({0, len(answer.text), *(edge for one in rows for edge in one[1:])})
        unmatched = [
            row
            for passage, row in rows.items()
            if not any(match.quote.passage.overlaps(passage) for match in self._shown)
        ]
        singular, spans = self._most_singular(unmatched), []
        commented = [quote.passage for _, quote in self.comments]
        for start, end in pairwise(edges):
            passage = Passage(answer.pk, start, end)
            row, pieces = rows.get(passage), pieces_of(answer, passage, self._shown, commented)
            spans.append(Span(passage, pieces, row is not None, row in unmatched, row in singular))
        return spans

    def checklist(self) -> list[Check]:
        counted = counted_arguments({match.argument for match in self._shown if match.present})
        checks = []
        for number, argument in enumerate(self._essays.arguments, 1):
            undecided = [m for m in self._matches if m.argument == argument and m.present is None]
            checks.append(
                Check(
                    argument,
                    number if number < 10 else None,
                    [match for match in self._shown if match.argument == argument],
                    max(undecided, key=lambda match: match.score, default=None),
                    argument in counted,
                )
            )
        return checks

    def _most_singular(self, rows: list[int]) -> list[int]:
        stored = self._essays.stored
        rows = [row for row in rows if len(stored.text(row).split()) >= _WORDS_IN_A_POINT]
        if not rows:
            return []
        likeness = stored.vectors @ stored.vectors[rows].T
        likeness[(stored.answer_ids == self._answer.pk) | ~self._essays.is_listed] = -1
        nearest = dict(zip(rows, likeness.max(axis=0).tolist(), strict=True))
        # In a large class, even a point that nobody else makes is usually in some cluster.
        alike = SCALES[self._essays.analysis.space].similar
        rows = [
            row for row in rows if stored.cluster_ids[row] == NO_CLUSTER or nearest[row] < alike
        ]
        return sorted(rows, key=nearest.__getitem__)[:_SINGULAR]


def pieces_of(
    answer: Answer, span: Passage, shown: Sequence[Match], commented: Sequence[Passage] = ()
) -> list[Piece]:
    """A stretch of an essay, cut at the edges of its matches, the firmest first, and comments."""
    matches = [match for match in shown if match.quote.passage.overlaps(span)]
    notes = [(number, one) for number, one in enumerate(commented, 1) if one.overlaps(span)]
    marked = [*(match.quote.passage for match in matches), *(one for _, one in notes), span]
    edges = {edge for one in marked for edge in one[1:] if span.start <= edge <= span.end}
    pieces = []
    for start, end in pairwise(sorted(edges)):
        here = Passage(span.answer_id, start, end)
        covering = [match for match in matches if match.quote.passage.overlaps(here)]
        pieces.append(
            Piece(
                start,
                answer.text[start:end],
                covering[0] if covering else None,
                any(passage.overlaps(here) for _, passage in notes),
                [match for match in covering if match.quote.passage.end == end],
                [number for number, passage in notes if passage.end == end],
            )
        )
    return pieces
