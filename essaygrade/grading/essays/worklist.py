"""What is left of an essay question for one grader: to confirm, to read and to look over."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from django.db.models import Min

from essaygrade.courses.models import User
from essaygrade.grading.decisions.inventory import inventory_of
from essaygrade.grading.decisions.marks import marks_in_scope, original_only_ids
from essaygrade.grading.decisions.ratings import essays_lacking_levels
from essaygrade.grading.decisions.scope import in_scope
from essaygrade.grading.decisions.totals import can_go_unread
from essaygrade.grading.essays.arguments import left_arguments
from essaygrade.grading.essays.essay_class import ArgumentSummary, Essays, by_essay
from essaygrade.grading.essays.naming import is_naming_finished
from essaygrade.grading.models import INDIVIDUAL, Argument, Edit, TakenOut
from essaygrade.grading.team.claims import held_by_colleagues
from essaygrade.grading.team.shares import share_of
from essaygrade.grading.web.checks import check_of


class _Marked(NamedTuple):
    how: str
    was_shown: bool
    follows_arguments: bool
    decided_in: int | None


class Worklist:
    """It keeps to the grader's scope and share, and loads no essay."""

    def __init__(self, grader: User, essays: Essays, *, with_unseen: bool = False) -> None:
        """`with_unseen` is for a grader who has chosen to look over every mark that is unseen."""
        self.grader, self.essays, self._question = grader, essays, essays.question
        self.with_unseen = with_unseen

    @classmethod
    def of(cls, grader: User, essays: Essays) -> "Worklist":
        """One for a page and its step bar together."""
        worklist: Worklist = vars(essays).setdefault(f"_for_{grader.pk}", cls(grader, essays))
        return worklist

    @cached_property
    def is_named(self) -> bool:
        return not self.ungraded or is_naming_finished(self.grader, self._question)

    @cached_property
    def ungraded(self) -> list[int]:
        return [pk for pk in self._own if pk not in self._marks]

    def open_to(self, argument: Argument) -> list[int]:
        """The essays whose mark it would count in, and that nobody has read for it."""
        return [pk for pk in self._own if not self._is_settled(pk, argument)]

    @cached_property
    def suggestions(self) -> dict[Argument, dict[int, int]]:
        """Those of `Essays.suggestions` that are in essays open to their argument."""
        return {
            one: {pk: rows[pk] for pk in self._own if pk in rows and not self._is_settled(pk, one)}
            for one, rows in self.essays.suggestions.items()
        }

    def summaries(self) -> list[ArgumentSummary]:
        return self.essays.summaries(self.suggestions)

    @cached_property
    def to_confirm(self) -> list[Argument]:
        """The arguments whose suggestions wait for the grader, or are still being looked for."""
        waiting = [
            one
            for one, rows in self.suggestions.items()
            if (one.points or one.comment) and (rows or one.pk in self.essays.matched.unencoded)
        ]
        left = left_arguments(self.grader, self._question) if waiting else set()
        return [one for one in waiting if one.pk not in left]

    def must_be_read(self, essay: int) -> bool:
        """Whether an ungraded essay needs a person to read it. Every reason for that is here.

        A doubtful suggestion or a suggested deduction is no reason while its argument is still to
        be confirmed, since judging one sentence is less work.
        """
        hoped_for = [one for one in self._suggested[essay] if one.points > 0]
        return (
            essay in self._taken_out
            or essay in self._flagged
            or essay in self._unrated
            or not can_go_unread([*self.essays.made_by(essay), *hoped_for])
            or any(one.pk not in self._unconfirmed for one in self._doubtful[essay])
        )

    @cached_property
    def to_read(self) -> list[int]:
        return [pk for pk in self.ungraded if pk not in self._held and self.must_be_read(pk)]

    @cached_property
    def to_look_over(self) -> list[int]:
        """The other ungraded essays, and unseen marks unless an audit is less work."""
        marked = (pk for pk in self.essays.answer_ids if pk in self._marks)
        unseen = [pk for pk in marked if not self._is_seen(pk) and pk not in self._flagged]
        if not self.with_unseen:
            own = set(self._own) if unseen and self._is_looking_less_work else set()
            unseen = [pk for pk in unseen if pk in own]
        apart = self._held.union(self.to_read)
        return [pk for pk in self.ungraded if pk not in apart] + unseen

    @cached_property
    def ready(self) -> list[int]:
        """Of those to look over, the ones whose mark waits for no suggestion to be judged."""
        return [pk for pk in self.to_look_over if pk in self._marks or not self._doubtful[pk]]

    @property
    def has_unrated(self) -> bool:
        return bool(self.to_read and self._unrated)

    def is_marked(self, essay: int) -> bool:
        return essay in self._marks

    def sure_in(self, essay: int) -> dict[Argument, int]:
        """By argument, the row of the sentence that would score in the essay unconfirmed."""
        return {one: rows[essay] for one, rows in self.essays.sure.items() if essay in rows}

    @cached_property
    def _suggested(self) -> defaultdict[int, list[Argument]]:
        return by_essay(self.essays.suggestions)

    @cached_property
    def _doubtful(self) -> defaultdict[int, list[Argument]]:
        """By essay, the suggested arguments that would score, but not unconfirmed."""
        sure, suggested = self.essays.sure, self.essays.suggestions.items()
        return by_essay(
            {one: rows.keys() - sure.get(one, {}) for one, rows in suggested if one.points}
        )

    @cached_property
    def _unconfirmed(self) -> set[int]:
        return {one.pk for one in self.to_confirm}

    @property
    def _is_looking_less_work(self) -> bool:
        return check_of(self._question.assessment).is_by_looking

    def _is_seen(self, essay: int) -> bool:
        return self._marks[essay].was_shown or self._marks[essay].how in INDIVIDUAL

    def _is_settled(self, essay: int, argument: Argument) -> bool:
        mark = self._marks.get(essay)
        if mark is None or not mark.follows_arguments:
            return mark is not None
        return mark.how in INDIVIDUAL and (mark.decided_in or 0) > self._named.get(argument.pk, 0)

    @cached_property
    def _own(self) -> list[int]:
        """Those that have only an original have a step of their own."""
        share = share_of(self.grader, self._question)
        apart = original_only_ids(self._question) if self._flagged else set()
        listed = self.essays.answer_ids
        return [pk for pk in listed if pk not in apart and (share is None or pk in share)]

    @cached_property
    def _marks(self) -> dict[int, _Marked]:
        rows = marks_in_scope(self._question).order_by().values_list("answer", *_Marked._fields)
        return {answer: _Marked(*rest) for answer, *rest in rows}

    @cached_property
    def _named(self) -> dict[int, int]:
        """By argument, the action that made it."""
        edits = Edit.objects.filter(action__question=self._question, model=Argument._meta.label)
        return dict(edits.order_by().values_list("row_id").annotate(Min("action")))

    @cached_property
    def _held(self) -> set[int]:
        """What a colleague has been served, and has not marked yet."""
        return held_by_colleagues(self.grader, self._question) - self._marks.keys()

    @cached_property
    def _flagged(self) -> set[int]:
        """A sheet has no originals, so it cannot show the whole of these."""
        return self.essays.unreadable

    @cached_property
    def _taken_out(self) -> set[int]:
        if not inventory_of(self._question).has_taken_out:
            return set()
        rows = in_scope(self._question, TakenOut.objects.filter(is_current=True))
        return set(rows.order_by().values_list("answer", flat=True))

    @cached_property
    def _unrated(self) -> set[int]:
        return set(essays_lacking_levels(self._question, self.essays.criteria))
