"""Quizzes whose downloads number only a question's place, so that its wording must identify it."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from essaygrade.answers.readers.questions import stable_key
from essaygrade.answers.readers.tables.cells import cell_text
from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.common.plain import Asked, TableFormat
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.readers.tables.numbers import number_from

Cell = tuple[int, int]
"""An answer's row number and column."""

_PICTURE = re.compile(r"""\bsrc=["']([^"'?]*)""")
# A picture's address may be signed anew for each download.
_SIGNATURE = re.compile(r"""(\bsrc=["'][^"'?]*)[^"']*""")


@dataclass(frozen=True)
class Drawn:
    """A question as one attempt had it."""

    attempt: Hashable
    slot: str
    wording: str
    title: str = ""


class WordedQuiz(TableFormat):
    has_attempts = True

    @property
    def drawn(self) -> dict[Cell, Drawn]:
        raise NotImplementedError

    def is_choice(self, cells: Sequence[Cell]) -> bool:
        """Whether the question with these answers was answered by picking."""
        raise NotImplementedError

    def attempt_of(self, row: Row) -> Hashable:
        raise NotImplementedError

    def rows_of_attempt(self, row: Row) -> Sequence[Row]:
        return self._attempts[self.attempt_of(row)]

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        cells = [(row.number, columns.places[ColumnRole.ANSWER]) for row in rows]
        if ColumnRole.QUESTION_ID in columns.places or self.drawn.keys().isdisjoint(cells):
            mapped = super().questions(columns, rows, occurrence)
            return [one and replace(one, text=cell_text(one.text)) for one in mapped]
        if ColumnRole.QUESTION in columns.places or not any(o.wording for o in self.drawn.values()):
            return [self.asked.get(cell) for cell in cells]
        slots = [self.drawn[cell].slot if cell in self.drawn else "" for cell in cells]
        return [Asked(stable_key(slot), slot, label=slot) if slot else None for slot in slots]

    @cached_property
    def asked(self) -> dict[Cell, Asked]:
        asked: dict[Cell, Asked] = {}
        names: Counter[str] = Counter()
        for (text, _pictures, title, slot), cells in self._by_question().items():
            drawn = [self.drawn[cell] for cell in cells]
            wording = _SIGNATURE.sub(r"\1", min({one.wording for one in drawn}))
            name = cell_text(drawn[0].wording) or cell_text(drawn[0].title) or drawn[0].slot
            names[name] += 1
            question = Asked(
                stable_key(" ".join([wording, title, slot])),
                name if names[name] == 1 else f"{name} ({names[name]})",
                name if text or title else "",
                is_choice=self.is_choice(cells),
            )
            asked |= dict.fromkeys(cells, question)
        return asked

    def _by_question(self) -> dict[tuple[str, str, str, str], list[Cell]]:
        identify = cache(_identity)
        same = {cell: identify(one.wording, one.title) for cell, one in self.drawn.items()}
        slots = {(one.slot, same[cell]) for cell, one in self.drawn.items()}
        is_fixed = len(slots) == len({slot for slot, _question in slots})
        times = Counter((one.attempt, same[cell]) for cell, one in self.drawn.items())
        repeated = {question for (_attempt, question), count in times.items() if count > 1}
        questions = defaultdict(list)
        for cell, one in self.drawn.items():
            # "Explain your answer" may be asked twice. Unless they move, their places tell which.
            needs_slot = not any(same[cell]) or (is_fixed and same[cell] in repeated)
            questions[*same[cell], one.slot if needs_slot else ""].append(cell)
        return questions

    @cached_property
    def _attempts(self) -> dict[Hashable, list[Row]]:
        attempts = defaultdict(list)
        for row in self.rows():
            attempts[self.attempt_of(row)].append(row)
        return attempts


def with_maximums_rounded(row: Row, places: Iterable[int]) -> Row:
    """An LMS may share a point between three questions, and write 0.33333."""
    cells = list(row.cells)
    for place in places:
        if (worth := number_from(cells[place])) is not None:
            cells[place] = f"{worth:.2f}"
    return replace(row, cells=cells)


def _identity(wording: str, title: str) -> tuple[str, str, str]:
    return stable_key(cell_text(wording)), " ".join(_PICTURE.findall(wording)), stable_key(title)
