"""The sheet on which several essays are looked over, each with the mark that it would get."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from essaygrade.answers.models import Answer
from essaygrade.grading.decisions.marks import current_marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.quotes import Match, Quote
from essaygrade.grading.decisions.ratings import Rated, Ratings
from essaygrade.grading.decisions.totals import counted_arguments, standing_evidence, total_points
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.looking_over import Shown, stamp_of
from essaygrade.grading.essays.reader import Piece, pieces_of
from essaygrade.grading.essays.worklist import Worklist
from essaygrade.grading.models import Argument, Mark

_MOST_ESSAYS, _MOST_CHARACTERS = 12, 15_000


@dataclass(frozen=True)
class SheetEssay:
    answer: Answer
    spans: list[tuple[Passage | None, list[Piece]]]
    """Its text: each sentence with its passage, and what lies between with None."""
    counted: list[Argument]
    rated: list[Rated]
    missing: list[tuple[Argument, Passage | None]]
    """The arguments that would earn points and that it lacks, each with its nearest sentence."""
    points: Decimal
    adjustment: Decimal
    is_marked: bool
    shown: Shown


def next_sheet(work: Worklist) -> list[SheetEssay]:
    """The most doubtful of the essays that are ready to be looked over."""
    essays, doubts = work.essays, _doubts(work)
    chosen: list[int] = []
    room = _MOST_CHARACTERS
    for pk in sorted(work.ready, key=lambda pk: -doubts[pk])[:_MOST_ESSAYS]:
        if room > 0:
            chosen.append(pk)
            room -= len(essays.stored.texts.get(pk, ""))
    return lay_out(work, chosen)


def lay_out(work: Worklist, chosen: list[int]) -> list[SheetEssay]:
    essays = work.essays
    answers, marks, found = essays.load(chosen), current_marks(chosen), defaultdict(list)
    for match in essays.matches(standing_evidence().filter(answer__in=chosen, present=True)):
        found[match.quote.answer.pk].append(match)
    ratings = Ratings(essays.question, chosen)
    return [
        _laid_out(work, one, found[one.pk], marks.get(one.pk) or Mark(), ratings) for one in answers
    ]


def _laid_out(
    work: Worklist, answer: Answer, found: list[Match], mark: Mark, ratings: Ratings
) -> SheetEssay:
    essays, pk = work.essays, answer.pk
    # A mark that has been given is shown as it stands.
    sure = work.sure_in(pk) if mark.points is None else {}
    matches = list(found)
    for one, rows in work.suggestions.items():
        if pk in rows and one.points:
            quote = Quote(answer, essays.passage(rows[pk]))
            matches.append(Match(one, quote, one in sure or None, 1, is_accepted=one in sure))
    credited = {match.argument for match in matches if match.present}
    made = [one for one in essays.arguments if one in credited]
    points = mark.points
    if points is None:
        points = total_points(essays.question, made, mark.adjustment, ratings.so_far(pk))
    accepted = tuple((one.pk, essays.passage(row)) for one, row in sure.items())
    sentences = set(map(essays.passage, essays.stored.rows_of(pk)))
    edges = sorted({0, len(answer.text), *(edge for one in sentences for edge in one[1:])})
    spans = [Passage(pk, start, end) for start, end in pairwise(edges)]
    lacking = [one for one in essays.arguments if one.points > 0 and one not in credited]
    return SheetEssay(
        answer,
        [(one if one in sentences else None, pieces_of(answer, one, matches)) for one in spans],
        counted_arguments(made),
        ratings.of(pk),
        [(one, _nearest(essays, one, pk)) for one in lacking],
        points,
        mark.adjustment,
        mark.points is not None,
        Shown(pk, stamp_of(points, made), accepted),
    )


def _nearest(essays: Essays, argument: Argument, essay: int) -> Passage | None:
    row = max(essays.stored.rows_of(essay), key=essays.open_scores(argument).item, default=None)
    return None if row is None else essays.passage(row)


def _doubts(work: Worklist) -> dict[int, float]:
    """By essay, the points that the model expects to be wrong: missed, or counted unconfirmed."""
    essays, doubts = work.essays, dict.fromkeys(work.ready, 0.0)
    seen = standing_evidence().filter(argument__in=essays.arguments, present=True)
    kinds = seen.order_by("-is_accepted").values_list("argument", "answer", "is_accepted")
    is_accepted = {(argument, essay): accepted for argument, essay, accepted in kinds}
    for one in essays.arguments:
        scores, sure = essays.matched.of[one.pk].scores, essays.sure.get(one, {})
        for pk in doubts:
            rows, accepted = essays.stored.rows_of(pk), is_accepted.get((one.pk, pk))
            if rows and accepted is not False:
                best = float(scores[rows.start : rows.stop].max())
                counts = accepted or (pk in sure and not work.is_marked(pk))
                doubts[pk] += abs(float(one.points)) * (1 - best if counts else best)
    return doubts
