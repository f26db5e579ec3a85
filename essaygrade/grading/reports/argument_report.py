"""How many essays made each argument, and which wanted ones they missed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from essaygrade.analysis.models import Analysis
from essaygrade.answers.models import Question
from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.decisions.rubric import outline
from essaygrade.grading.decisions.scope import in_scope
from essaygrade.grading.decisions.totals import standing_evidence
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.models import Argument, Stance
from essaygrade.grading.reports.class_report import COMMONEST, Tally


@dataclass(frozen=True)
class ArgumentCount:
    """How many essays make an argument. Each is counted once, under the firmest of the three."""

    argument: Argument
    has_nested: bool
    confirmed: Tally
    accepted: Tally
    suggested: Tally

    @property
    def made(self) -> Tally:
        return Tally(self.confirmed.count + self.accepted.count, self.confirmed.out_of)


class ArgumentReport:
    def __init__(self, question: Question, analysis: Analysis | None, essay_count: int) -> None:
        self._question, self._essay_count = question, essay_count
        self._arguments = outline(question)
        self._made: defaultdict[int, set[int]] = defaultdict(set)
        self._confirmed: defaultdict[int, set[int]] = defaultdict(set)
        evidence = in_scope(question, standing_evidence()).filter(present=True).order_by()
        for pk, essay, is_accepted in evidence.values_list("argument", "answer", "is_accepted"):
            self._made[pk].add(essay)
            if not is_accepted:
                self._confirmed[pk].add(essay)
        suggestions = Essays(question, analysis).suggestions if analysis else {}
        self._suggested = {argument.pk: set(essays) for argument, essays in suggestions.items()}
        self.counts = [self._count(argument) for argument in self._arguments]

    @property
    def has_accepted(self) -> bool:
        return any(one.accepted.count for one in self.counts)

    def unwanted(self) -> list[tuple[Argument, Tally]]:
        """The commonest unwanted arguments."""
        return _commonest(
            (one, Tally(len(self._with_nested(self._made, one, one.stance)), self._essay_count))
            for one in self._arguments
            if one.stance == Stance.UNWANTED
        )

    def missed(self) -> list[tuple[Argument, Tally]]:
        """The wanted arguments that were missed most often.

        Among the essays marked by their arguments: of any other, nobody need have checked. Where
        any N count, an essay that has N of them misses none of the rest.
        """
        marks = marks_in_scope(self._question).filter(follows_arguments=True)
        essays = set(marks.values_list("answer", flat=True))
        missed = []
        for one in self._arguments:
            if one.stance == Stance.WANTED:
                lacking = essays - self._with_nested(self._made, one, one.stance)
                count = sum(not self._has_enough(essay, one.parent) for essay in lacking)
                missed.append((one, Tally(count, len(essays))))
        return _commonest(missed)

    def _count(self, argument: Argument) -> ArgumentCount:
        confirmed, made, suggested = (
            self._with_nested(essays, argument)
            for essays in (self._confirmed, self._made, self._suggested)
        )
        parts = confirmed, made - confirmed, suggested - made
        tallies = [Tally(len(part), self._essay_count) for part in parts]
        return ArgumentCount(argument, bool(self._nested(argument)), *tallies)

    def _nested(self, parent: Argument) -> list[Argument]:
        return [one for one in self._arguments if one.parent_id == parent.pk]

    def _with_nested(
        self, essays: Mapping[int, set[int]], argument: Argument, stance: str | None = None
    ) -> set[int]:
        family = [
            argument,
            *(one for one in self._nested(argument) if stance in (None, one.stance)),
        ]
        return {essay for one in family for essay in essays.get(one.pk, ())}

    def _has_enough(self, essay: int, parent: Argument | None) -> bool:
        if not (parent and parent.counts_at_most):
            return False
        made = sum(one.points > 0 and essay in self._made[one.pk] for one in self._nested(parent))
        return made >= parent.counts_at_most


def _commonest(rows: Iterable[tuple[Argument, Tally]]) -> list[tuple[Argument, Tally]]:
    return sorted((row for row in rows if row[1].count), key=lambda row: -row[1].count)[:COMMONEST]
