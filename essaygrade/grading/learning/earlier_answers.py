"""An earlier question's marked short answers, read where they are stored whenever they change."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from django.db.models import Count, F, Max

from essaygrade.analysis.models import Analysis, EarlierAnswer
from essaygrade.analysis.stored import StoredAnswers
from essaygrade.analysis.vectors import unpack
from essaygrade.answers.models import Question
from essaygrade.answers.prepared import plain
from essaygrade.grading.decisions.marks import standing_marks
from essaygrade.grading.decisions.rubric import live_items
from essaygrade.grading.decisions.totals import item_points, scaled
from essaygrade.grading.learning.cache import RevisionCache
from essaygrade.grading.learning.given_marks import GivenMark, given_marks, teaching_marks
from essaygrade.grading.learning.precedents import counterparts, examples_in, precedent_of
from essaygrade.grading.learning.two_years import Repeats, Rows, TwoYears
from essaygrade.grading.models import Precedent, RubricItem
from ml.encoders.base import Scores
from ml.short_answers.findings import with_findings
from ml.short_answers.rubric.scoring import ItemMark

_ROUNDING = Decimal("0.01")


@dataclass(frozen=True)
class _Marks:
    """The earlier question's, by answer."""

    most: Decimal
    items: list[RubricItem]
    given: dict[int, GivenMark]
    seen: set[int]
    teaching: set[int]


@dataclass(frozen=True, eq=False)
class EarlierClass:
    """The earlier wordings that a person saw, and whose marks all agreed. It holds no text."""

    title: str
    years: TwoYears
    _precedent: Precedent
    _marks: _Marks
    _agreed: list[GivenMark]
    _item_chances: list[dict[str, float]]

    def lessons(
        self, question: Question, items: list[RubricItem], own: Mapping[int, ItemMark]
    ) -> tuple[dict[int, ItemMark], Repeats]:
        is_reworded = plain(question.text) != plain(self._precedent.wording)
        return self.years.lessons(own, self._carried(question, items), is_reworded=is_reworded)

    def _carried(self, question: Question, items: list[RubricItem]) -> list[ItemMark]:
        """Each wording's mark in this question's points, with its items if they still add up."""
        ours = counterparts(self._precedent.entries, self._marks.items, items)
        place, most = {item.pk: number for number, item in enumerate(items)}, question.max_points

        def carried(mark: GivenMark) -> ItemMark:
            points = scaled(mark.points, float(most / self._marks.most))
            used = list(dict.fromkeys(ours[pk] for pk in mark.items if pk in ours))
            total = item_points(question, used)
            if not used or abs(total - points) > _ROUNDING * len(used):
                return GivenMark(points, (), ()).as_learnt(most, place)
            known = {item.pk for pk, item in ours.items() if pk not in mark.unseen}
            ticked = tuple(item.pk for item in used)
            return GivenMark(total, ticked, tuple(place.keys() - known)).as_learnt(most, place)

        each = {mark: carried(mark) for mark in set(self._agreed)}
        return [each[mark] for mark in self._agreed]

    def with_wordings(
        self, items: list[RubricItem], own: Sequence[Scores | None]
    ) -> list[Scores | None]:
        """Each item's chances by its wording, with the earlier answers' after the class's."""
        ours = counterparts(self._precedent.entries, self._marks.items, items)
        earlier = {item: str(pk) for pk, item in ours.items()}
        return [
            None
            if chances is None
            else np.r_[chances, [one.get(earlier.get(item, ""), 0.5) for one in self._item_chances]]
            for item, chances in zip(items, own, strict=True)
        ]


class EarlierClassCache:
    def __init__(self, analysis: Analysis, stored: StoredAnswers, own: Rows) -> None:
        self._analysis, self._stored, self._own = analysis, stored, own
        self._marks: RevisionCache[_Marks] = RevisionCache()
        self._last: tuple[object, EarlierClass | None] | None = None

    def current(self, question: Question) -> EarlierClass | None:
        """The same object until something in it changes."""
        precedent = precedent_of(question) if len(self._stored) else None
        if precedent is None:
            self._marks, self._last = RevisionCache(), None
            return None
        earlier = precedent.earlier
        marks = self._marks.get(earlier, lambda: _read_marks(earlier))
        rows = self._analysis.earlier_answers.aggregate(Max("pk"), Count("pk"))
        names = [item.name for item in marks.items]
        state = precedent.entries, precedent.wording, _title(earlier), marks, names, rows
        if self._last is None or self._last[0] != state:
            self._last = state, self._load(precedent, marks)
        return self._last[1]

    def _load(self, precedent: Precedent, marks: _Marks) -> EarlierClass | None:
        alike = defaultdict(list)
        written = self._analysis.earlier_answers.exclude(kind=0)
        for row in written.annotate(text=F("answer__text")):
            if row.answer_id in marks.given:
                alike[row.twin].append(row)
        rows, agreed, teaches = [], [], []
        for twins in alike.values():
            ids = {row.answer_id for row in twins}
            deciding = (ids & marks.teaching) or (ids & marks.seen)
            if deciding and len({marks.given[pk].points for pk in ids}) == 1:
                rows.append(twins[0])
                agreed.append(_common([marks.given[pk] for pk in sorted(deciding)]))
                teaches.append(deciding <= marks.teaching)
        if not rows:
            return None
        years = TwoYears(self._own, self._as_rows(rows, [row.text for row in rows]), teaches)
        chances = [row.items for row in rows]
        return EarlierClass(_title(precedent.earlier), years, precedent, marks, agreed, chances)

    def _as_rows(self, rows: Sequence[EarlierAnswer], texts: list[str]) -> Rows:
        stored, row_of = self._stored, self._stored.row_of
        vectors = np.array([unpack(row.vector) for row in rows])
        if stored.findings is not None:
            findings = np.array([unpack(row.findings) for row in rows])
            vectors = with_findings(vectors, findings[:, : stored.findings.shape[1]])
        beyond = int(stored.kinds.max()) + 1
        twins = [stored.twins[row_of[one.twin]] if one.twin in row_of else -1 for one in rows]
        kinds = [
            stored.kinds[row_of[one.kind]] if one.kind in row_of else beyond + abs(one.kind)
            for one in rows
        ]
        priors = np.array([row.prior for row in rows])
        return Rows(vectors, priors, np.array(twins), np.array(kinds), texts)


def _read_marks(earlier: Question) -> _Marks:
    items, inside = list(live_items(earlier)), {"answer__question": earlier}
    return _Marks(
        earlier.max_points,
        items,
        given_marks(earlier, items, standing_marks()),
        set(examples_in(earlier).values_list("answer", flat=True)),
        set(teaching_marks().filter(**inside).values_list("answer", flat=True)),
    )


def _common(marks: Sequence[GivenMark]) -> GivenMark:
    """Their points are the same. It has items unless they differ in them."""
    itemised = [mark for mark in marks if mark.items]
    is_agreed = len({mark.items for mark in itemised}) == 1
    return itemised[0] if is_agreed else GivenMark(marks[0].points, (), ())


def _title(earlier: Question) -> str:
    return f"{earlier.assessment} ({earlier.assessment.course})"
