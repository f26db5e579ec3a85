"""What merging two questions would do, or why it cannot be done. Nothing is written here."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from essaygrade.answers.api import is_shared
from essaygrade.answers.models import Answer, Question
from essaygrade.grading.decisions.comments import standing_comments
from essaygrade.grading.decisions.marks import marked_ids, standing_marks
from essaygrade.grading.decisions.questions import scaled_bounds
from essaygrade.grading.decisions.rubric import live_criteria, live_items, outline
from essaygrade.grading.models import Argument, Criterion, Draw, Mark, RubricItem

Entry = Argument | RubricItem

_LONGEST_NAME = 200


@dataclass(frozen=True)
class EntryFate:
    """What becomes of one of the absorbed question's arguments or rubric items."""

    entry: Entry
    name: str
    twin: Entry | None
    """The kept question's entry that is the same in every way, and takes its place."""


class Plan:
    def __init__(self, kept: Question, absorbed: Question) -> None:
        self.kept, self.absorbed = kept, absorbed
        self.ratio = float(kept.max_points / absorbed.max_points)

    @cached_property
    def obstacle(self) -> str:
        """Why they cannot be merged, or ""."""
        kept, absorbed = self.kept, self.absorbed
        labels = {"kept": kept.label, "absorbed": absorbed.label}
        if kept == absorbed or kept.assessment_id != absorbed.assessment_id:
            return _("Choose another question of the same assessment.")
        if count := len({pair[0].student_id for pair in self._pairs if self._clash(pair)}):
            return _(
                "%(kept)s and %(absorbed)s cannot be one question, because some students have "
                "both in the same attempt (%(count)s in all)."
            ) % (labels | {"count": str(count)})
        # Consent was stated for the students of one question, and copies are tied to that one.
        if is_shared(kept) or is_shared(absorbed):
            return _(
                "One of these questions is shared for research. End that on the course's Research "
                "use page first."
            )
        # Its mark could no longer be compared with the reading, and would count as an error.
        if Draw.objects.filter(answer__question__in=[kept, absorbed], closed_at=None).exists():
            return _("The audit is waiting for a reading of an answer here. Finish that first.")
        if self._has_rubric and kept.kind != absorbed.kind:
            return (
                _(
                    "%(absorbed)s has a rubric for another kind of question than %(kept)s is. Make "
                    "them the same kind in their settings first."
                )
                % labels
            )
        if not self._rates_alike:
            return (
                _(
                    "%(kept)s and %(absorbed)s have different criteria, so marks would be left "
                    "without a level. Give them the same criteria first."
                )
                % labels
            )
        if self._has_rubric and not self._sums_alike:
            return (
                _(
                    "The marks of %(absorbed)s would change, because %(kept)s sums its rubric "
                    "differently. Give them the same floor, cap and starting points first."
                )
                % labels
            )
        return ""

    @property
    def answers(self) -> int:
        return self.absorbed.current_answers().count()

    @property
    def marks(self) -> int:
        return self._marks.count()

    @property
    def blanks(self) -> list[Answer]:
        """Those that give way to an answer to the other question, in the same attempt."""
        marked = marked_ids(self.kept) | marked_ids(self.absorbed)
        spare = (filter(self._is_spare, reversed(pair)) for pair in self._pairs)
        return [min(some, key=lambda one: one.pk in marked) for some in spare]

    @cached_property
    def fates(self) -> list[EntryFate]:
        ours = {one.name.casefold(): one for one in _entries(self.kept)}
        theirs, fates = _entries(self.absorbed), []
        taken = {*ours, *(one.name.casefold() for one in theirs)}
        twins: dict[int, int] = {}
        for entry in theirs:
            namesake = ours.get(entry.name.casefold())
            if namesake and self._are_twins(entry, namesake, twins):
                twins[entry.pk] = namesake.pk
                fates.append(EntryFate(entry, namesake.name, namesake))
                continue
            name, number = entry.name, 1
            while namesake and name.casefold() in taken:
                number += 1
                name = f"{entry.name[: _LONGEST_NAME - 8]} ({number})"
            taken.add(name.casefold())
            fates.append(EntryFate(entry, name, None))
        return fates

    @cached_property
    def twin_criteria(self) -> list[tuple[Criterion, Criterion]]:
        """Each of the absorbed question's criteria that the kept one has too, with that one."""
        ours = {_scoring(one, 1): one for one in live_criteria(self.kept)}
        theirs = ((one, _scoring(one, self.ratio)) for one in live_criteria(self.absorbed))
        return [(one, ours[scoring]) for one, scoring in theirs if scoring in ours]

    @property
    def _rates_alike(self) -> bool:
        """They have the same criteria, or one has none and no summed mark that would need them."""
        counts = {one: live_criteria(one).count() for one in (self.kept, self.absorbed)}
        if set(counts.values()) == {len(self.twin_criteria)}:
            return True
        summed = standing_marks().filter(follows_arguments=True)
        bare = [question for question, count in counts.items() if not count]
        return bool(bare) and not summed.filter(answer__question__in=bare).exists()

    @property
    def references(self) -> list[str]:
        return list(dict.fromkeys([*self.kept.references, *self.absorbed.references]))

    @property
    def note(self) -> str:
        ours, theirs = self.kept.note, self.absorbed.note
        return ours if theirs in ours else f"{ours}\n\n{theirs}".strip()

    def _are_twins(self, theirs: Entry, ours: Entry, twins: dict[int, int]) -> bool:
        if (theirs.scaled(self.ratio)["points"], theirs.comment) != (
            ours.points,
            ours.comment,
        ):
            return False
        if not (isinstance(theirs, Argument) and isinstance(ours, Argument)):
            return True
        parent = twins.get(theirs.parent_id, theirs.parent_id) if theirs.parent_id else None
        details = ("description", "stance", "counts_at_most")
        is_alike = all(getattr(theirs, name) == getattr(ours, name) for name in details)
        return is_alike and parent == ours.parent_id

    @cached_property
    def _pairs(self) -> list[tuple[Answer, Answer]]:
        """The kept question's answer and the absorbed one's, in each attempt that has both."""
        ours = {(one.student_id, one.attempt): one for one in self.kept.current_answers()}
        return [
            (ours[one.student_id, one.attempt], one)
            for one in self.absorbed.current_answers()
            if (one.student_id, one.attempt) in ours
        ]

    def _clash(self, pair: tuple[Answer, Answer]) -> bool:
        # In the LMS even a blank has a place of its own, which waits for a mark.
        return self.kept.assessment.is_pulled or not any(map(self._is_spare, pair))

    def _is_spare(self, answer: Answer) -> bool:
        return not answer.text and answer.is_readable and answer.pk not in self._remarked

    @cached_property
    def _remarked(self) -> set[int]:
        """The answers that have been given something other than a bare zero."""
        inside = {"answer__question__in": [self.kept, self.absorbed]}
        marks = Mark.objects.filter(Q(points__gt=0) | ~Q(feedback=""), is_current=True)
        rows = marks.filter(**inside), standing_comments().filter(**inside)
        return {pk for some in rows for pk in some.values_list("answer", flat=True)}

    @property
    def _marks(self) -> QuerySet[Mark]:
        return standing_marks().filter(answer__question=self.absorbed)

    @cached_property
    def _has_rubric(self) -> bool:
        summed = self._marks.filter(follows_arguments=True)
        return bool(_entries(self.absorbed) or live_criteria(self.absorbed) or summed.exists())

    @property
    def _sums_alike(self) -> bool:
        kept, theirs = self.kept, scaled_bounds(self.absorbed, self.ratio)
        caps = {kept.max_points if cap is None else cap for cap in (kept.cap, theirs["cap"])}
        starts_alike = kept.is_essay or kept.starts_from_full == self.absorbed.starts_from_full
        return starts_alike and len(caps) == 1 and kept.floor == theirs["floor"]


def _scoring(criterion: Criterion, ratio: float) -> tuple[object, ...]:
    """What two criteria must share for a rating on one to mean the same on the other."""
    most = criterion.scaled(ratio)["points"]
    levels = [(one.name, one.scaled(ratio)["points"]) for one in criterion.live_levels]
    return criterion.name.casefold(), most, *levels


def _entries(question: Question) -> list[Entry]:
    """Each argument comes before those nested in it."""
    return [*outline(question), *live_items(question)]
