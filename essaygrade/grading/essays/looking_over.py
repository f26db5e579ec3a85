"""What a grader decided on a sheet: which essays' marks stand, and which are to be read."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.decisions.actions import acting, append
from essaygrade.grading.decisions.evidence import write_evidence
from essaygrade.grading.decisions.marks import confirm_seen, current_marks, write_marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.ratings import Ratings
from essaygrade.grading.decisions.rubric import live_arguments
from essaygrade.grading.decisions.scope import current_in_scope, require_in_scope
from essaygrade.grading.decisions.totals import (
    can_go_unread,
    confirmed_arguments,
    standing_evidence,
    total_points,
)
from essaygrade.grading.essays.marks import mark_unread
from essaygrade.grading.models import Action, ActionKind, Argument, How, Mark, TakenOut


@dataclass(frozen=True)
class Shown:
    """An essay as the sheet showed it."""

    answer_id: int
    stamp: int
    accepted: tuple[tuple[int, Passage], ...]
    """The suggestions that its mark counted, each with its argument."""

    def __str__(self) -> str:
        accepted = (f"{argument}-{one.start}-{one.end}" for argument, one in self.accepted)
        return " ".join([f"{self.answer_id}-{self.stamp}", *accepted])


class Outcome(NamedTuple):
    confirmed: int
    taken_out: int
    changed: int
    """Essays that were left, because they are no longer as they were shown."""


def stamp_of(points: Decimal, made: Iterable[Argument]) -> int:
    """It changes with an essay's points, and with the arguments behind them."""
    return zlib.crc32(f"{points:.2f} {sorted(one.pk for one in made)}".encode())


def look_over(
    actor: User, question: Question, shown: Collection[Shown], taken_out: Collection[int]
) -> Outcome:
    """Give the marks that were shown, as seen, and send the essays taken out to be read.

    The suggestions in them score, but stay accepted: a glance teaches the model nothing.
    """
    with acting(actor, question, ActionKind.LOOK_OVER) as action:
        by_essay = {one.answer_id: one for one in shown if one.answer_id not in taken_out}
        posted = {*by_essay, *taken_out}
        require_in_scope(question, posted)
        marks = current_marks(posted)
        # A request that is sent again finds these done, and so does a slower colleague's.
        done = {pk for pk, one in marks.items() if one.points is not None and one.was_shown}
        readable = current_in_scope(question).filter(pk__in=posted - done, is_readable=True)
        still_open = set(readable.values_list("pk", flat=True))
        given = {pk for pk, one in marks.items() if one.points is not None}
        to_read = TakenOut.objects.filter(answer__in=still_open - given, is_current=True)
        still_open -= set(to_read.values_list("answer", flat=True))

        arguments = live_arguments(question).in_bulk()
        listed = [by_essay[pk] for pk in still_open & by_essay.keys()]
        standing = _as_shown(question, listed, marks, arguments)
        for pk, argument in arguments.items():
            if passages := [one for essay in standing for of, one in essay.accepted if of == pk]:
                write_evidence(action, argument, passages, True, is_accepted=True)
        confirmed = {one.answer_id for one in standing}
        confirm_seen(action, confirmed & given)
        mark_unread(action, confirmed - given, was_shown=True)
        out = sorted(still_open.intersection(taken_out))
        _take_out(action, out, marks)
    changed = len(by_essay.keys() - confirmed - done) + len(done.intersection(taken_out))
    return Outcome(len(confirmed), len(out), changed)


def _as_shown(
    question: Question, shown: list[Shown], marks: dict[int, Mark], arguments: dict[int, Argument]
) -> list[Shown]:
    """Those that would get the very mark that was shown, for the same reasons."""
    answer_ids = [one.answer_id for one in shown]
    made, decided = confirmed_arguments(question, answer_ids), defaultdict(list)
    ratings = Ratings(question, answer_ids)
    for row in standing_evidence().filter(answer__in=answer_ids):
        decided[row.argument_id].append(Passage.of(row))

    def is_unchanged(essay: Shown) -> bool:
        mark, has = marks.get(essay.answer_id) or Mark(), made[essay.answer_id]
        if mark.points is not None:
            return not essay.accepted and essay.stamp == stamp_of(mark.points, has)
        if ratings.lacking(essay.answer_id):
            return False
        for pk, passage in essay.accepted:
            if pk not in arguments or any(map(passage.overlaps, decided[pk])):
                return False
        every = {*has, *(arguments[pk] for pk, _passage in essay.accepted)}
        points = total_points(question, every, mark.adjustment, ratings.so_far(essay.answer_id))
        return can_go_unread(every) and essay.stamp == stamp_of(points, every)

    return list(filter(is_unchanged, shown))


def _take_out(action: Action, answer_ids: list[int], marks: dict[int, Mark]) -> None:
    """A mark that has been doubted must not go out. What was written for the student stays."""
    append(action, [TakenOut(answer_id=pk) for pk in answer_ids])
    cleared = [
        Mark(
            answer_id=pk,
            feedback=marks[pk].feedback,
            adjustment=marks[pk].adjustment,
            how=How.READ,
            was_shown=True,
        )
        for pk in answer_ids
        if pk in marks
    ]
    write_marks(action, cleared)
