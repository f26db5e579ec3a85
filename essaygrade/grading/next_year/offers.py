"""What an earlier question has to give a later one. Nothing is written here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.answers.models import Fineness, Matching, Question
from essaygrade.answers.points import format_points
from essaygrade.answers.prepared import plain, wordings_of
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.rubric import live_criteria
from essaygrade.grading.learning.precedents import examples_in
from essaygrade.grading.models import Precedent
from essaygrade.grading.next_year.student_words import without_student_words
from essaygrade.grading.rubric_copy import copying
from essaygrade.grading.rubric_copy.files import Rubric, rubric_of
from essaygrade.grading.uploads.differences import Differences, differences


class Offer(NamedTuple):
    name: str
    label: str
    is_safe: bool
    """It changes nothing that has been set or marked here, so it starts ticked."""
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pair:
    question: Question
    earlier: Question

    @cached_property
    def _cleared(self) -> tuple[Rubric, int]:
        return without_student_words(rubric_of(self.earlier), self.earlier)

    @property
    def rubric(self) -> Rubric:
        return self._cleared[0]

    @property
    def left_out(self) -> int:
        """References and descriptions that are a student's own words."""
        return self._cleared[1]

    @property
    def new_references(self) -> list[str]:
        return copying.new_references(self.question, self.rubric)

    @property
    def lacks_wording(self) -> bool:
        return not (self.question.text and self.earlier.text)

    @cached_property
    def rewording(self) -> Differences | None:
        if self.lacks_wording or plain(self.question.text) in wordings_of(self.earlier):
            return None
        return differences(self.earlier.text, self.question.text)

    @property
    def changes_kind(self) -> bool:
        return self.question.kind != self.earlier.kind

    @cached_property
    def obstacle(self) -> str:
        if self.changes_kind and (self._is_marked or self._has_rubric):
            return _(
                "One is an essay and the other has short answers, and this one already has marks "
                "or a rubric. Nothing can be taken from it."
            )
        return ""

    @cached_property
    def offers(self) -> list[Offer]:
        return [] if self.obstacle else [*self._settings(), *self._marking(), *self._examples()]

    @property
    def fingerprint(self) -> str:
        """Of what the page shows, so that nothing is replaced that was set after it was opened."""
        ours = self.question
        shown = [(one.name, one.is_safe) for one in self.offers], self.earlier.pk, self.changes_kind
        maximums = [f"{one.max_points:.2f}" for one in (ours, self.earlier)]
        state = shown, maximums, ours.note, ours.references, ours.text
        return sha256(ascii(state).encode()).hexdigest()[:16]

    @cached_property
    def _is_marked(self) -> bool:
        return standing_marks().filter(answer__question=self.question).exists()

    @cached_property
    def _has_rubric(self) -> bool:
        return bool(copying.taken_names(self.question)) or live_criteria(self.question).exists()

    def _settings(self) -> Iterator[Offer]:
        ours, theirs = self.question, self.earlier
        if theirs.text and not ours.text:
            yield Offer("text", _("The question's wording"), True)
        if theirs.max_points != ours.max_points and not theirs.is_max_guessed:
            told = (
                _("A maximum of %(new)s in place of %(old)s, scaling the points given here")
                if self._is_marked or self._has_rubric
                else _("A maximum of %(new)s in place of %(old)s")
            )
            points = {
                "new": format_points(theirs.max_points),
                "old": format_points(ours.max_points),
            }
            is_safe = ours.is_max_guessed and not (self._is_marked or self._has_rubric)
            yield Offer("maximum", told % points, is_safe)
        if theirs.note and theirs.note != ours.note:
            told = _("The note for graders, in place of this one's")
            told = told if ours.note else _("The note for graders")
            yield Offer("note", told, not ours.note, (theirs.note,))
        if (theirs.matching, theirs.fineness) != (ours.matching, ours.fineness):
            is_unset = (ours.matching, ours.fineness) == (Matching.BOTH, Fineness.NORMAL)
            how = f"{theirs.get_matching_display()} · {theirs.get_fineness_display()}"
            yield Offer("grouping", _("How answers are grouped"), is_unset, (how,))

    def _marking(self) -> Iterator[Offer]:
        ours, rubric = self.question, self.rubric
        if new := self.new_references:
            told = (
                ngettext(
                    "Its reference answer, beside this one's",
                    "Its reference answers, beside this one's",
                    len(new),
                )
                if ours.references
                else ngettext("The reference answer", "The reference answers", len(new))
            )
            yield Offer("references", told, not (ours.references or self.rewording), tuple(new))
        if names := copying.new_names(ours, rubric):
            told = _("Its rubric, added to this one's") if self._has_rubric else _("The rubric")
            yield Offer("rubric", told, not self._has_rubric, (" · ".join(names),))
        there = copying.scaled(rubric, ours.max_points)
        summing = ours.floor, ours.cap, ours.starts_from_full
        if summing != (there.floor, there.cap, there.starts_from_full):
            # An essay's mark is summed even where there is no rubric.
            is_in_use = self._has_rubric or (ours.is_essay and self._is_marked)
            told = _("How the rubric adds up: its floor, its cap and where it starts")
            yield Offer("summing", told, not any(summing) and not is_in_use)

    def _examples(self) -> Iterator[Offer]:
        count = examples_in(self.earlier).count()
        if self.earlier.is_essay:
            told = ngettext(
                "Its %(count)s confirmed passage, as an example",
                "Its %(count)s confirmed passages, as examples",
                count,
            )
        else:
            told = ngettext(
                "Its %(count)s marked answer, as an example",
                "Its %(count)s marked answers, as examples",
                count,
            )
        in_use = Precedent.objects.filter(question=self.question, earlier=self.earlier).first()
        if count or in_use:
            # The same answer to another question may deserve another mark.
            is_chosen = in_use is not None and in_use.wording == self.question.text
            yield Offer("examples", told % {"count": count}, is_chosen or not self.rewording)
