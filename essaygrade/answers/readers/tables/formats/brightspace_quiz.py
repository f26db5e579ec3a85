"""Brightspace's “Attempt Details” of a quiz: a row for each answer, option or blank.

The layout is as in the D2L parser of github.com/JoyOfCodingPDX/JoyOfCoding, and as public
scripts read the types and “Answer Match”.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from decimal import Decimal
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.documents import is_handed_in, typed_text_with
from essaygrade.answers.readers.tables.cells import Written, attached, cell_text, read_cell
from essaygrade.answers.readers.tables.columns import STUDENT_ROLES, ColumnRole
from essaygrade.answers.readers.tables.common.worded import (
    Cell,
    Drawn,
    WordedQuiz,
    with_maximums_rounded,
)
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.readers.tables.numbers import is_number, number_from

_HEADERS = """orgdefinedid username firstname lastname attempt attemptstart attemptend section q
    qtype qtitle qtext bonus difficulty answer answermatch score outof""".split()  # noqa: SIM905
_PEOPLE = _HEADERS[:4]
_WRITTEN = {"WR", "LA"}
_SHORT = {"SA", "MSA", "FIB"}
_PICKED = {"MC", "TF", "MS", "MAT", "ORD", "LIK"}
_TICKS = {"checked", "unchecked"}
_Typed = tuple[tuple[str, ...], tuple[str, ...]]
"""The “Answer” and the “Answer Match” of each of an answer's rows."""
_DATE = re.compile(r"\d[:.]\d\d|^\d{5},\d")


class AttemptDetails(WordedQuiz):
    title = gettext_noop("Brightspace's Attempt Details")

    def fits(self) -> bool:
        return bool(self._places)

    def roles(self) -> list[ColumnRole]:
        guessed, place = super().roles(), self._places.get
        ids = [self._places[name] for name in ("username", "orgdefinedid") if name in self._places]
        places: dict[ColumnRole, int | None] = {
            guessed[n]: n for n in self._people if guessed[n] in STUDENT_ROLES
        }
        known = {
            ColumnRole.STUDENT_ID: min(ids, key=lambda n: self.column(n).count(""), default=None),
            ColumnRole.FIRST_NAME: place("firstname"),
            ColumnRole.LAST_NAME: place("lastname"),
            ColumnRole.QUESTION: place("qtext", place("qtitle")),
            ColumnRole.ANSWER: place("answer"),
            ColumnRole.MAX_POINTS: place("outof"),
        }
        return self.with_roles(places | {role: n for role, n in known.items() if n is not None})

    def rows(self) -> list[Row]:
        """The first row of each answer, which stands for them all."""
        worth = [self._places["outof"]] if "outof" in self._places else []
        return [with_maximums_rounded(rows[0], worth) for rows in self._parts.values()]

    def reason_to_skip(self, row: Row) -> str:
        is_open = self._has_ends and not self._cell(row, "attemptend")
        return _("Left out, as an unfinished attempt") if is_open else ""

    def warnings(self) -> list[str]:
        warnings = []
        if any(self._type(row) in _WRITTEN for row in self.table.rows):
            warnings.append(
                _("The file lacks what students attached. If they could, look in Brightspace too.")
            )
        if any(self._cell(row, "bonus").casefold() == "true" for row in self.table.rows):
            warnings.append(_("A bonus question counts towards the maximum here, as others do."))
        return warnings

    def attempt_of(self, row: Row) -> Hashable:
        return *(row.cells[place] for place in self._people), self._cell(row, "attempt")

    def attempt_number(self, row: Row) -> int | None:
        number = number_from(self._cell(row, "attempt"))
        return None if number is None else int(number)

    def oldest_first(self, attempts: Sequence[Row]) -> list[Row]:
        return sorted(attempts, key=lambda row: self.attempt_number(row) or 0)

    def lms_points(self, columns: AnswerColumns, row: Row) -> Decimal | None:
        """Unknown where an answer's rows differ, since they may be its parts or its total."""
        scores = {self._cell(part, "score") for part in self._parts[row.number]} - {""}
        return number_from(scores.pop()) if len(scores) == 1 else None

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        cell = row.number, columns.places[ColumnRole.ANSWER]
        if cell not in self.asked:
            return read_cell(columns.cell(row, ColumnRole.ANSWER))
        parts, question = self._parts[row.number], self.asked[cell]
        if question.is_choice:
            return self._picked(parts), ()
        if self._type(row) in _WRITTEN:
            return self._written(parts)
        names = self._typed_in[question.key]
        if not names:
            problem = _("The file does not show whether this is the student's or the right answer.")
            return cell_text(self._cell(row, "answer")), (typed_text_with(problem),)
        typed = ["".join(self._cell(part, name) for name in names) for part in parts]
        if self._type(row) not in _SHORT and len(parts) == 1:
            return read_cell(typed[0])
        # The one box of a short answer may have a row for each answer that is accepted.
        blanks = list(dict.fromkeys(typed)) if self._type(row) == "SA" else typed
        return "; ".join(blanks).strip() if any(blanks) else "", ()

    @cached_property
    def drawn(self) -> dict[Cell, Drawn]:
        return {
            (row.number, self._places["answer"]): Drawn(
                self.attempt_of(row),
                "Q" + ".".join(filter(None, [self._cell(row, "section"), self._cell(row, "q")])),
                self._cell(row, "qtext"),
                self._cell(row, "qtitle"),
            )
            for row, *_others in self._parts.values()
        }

    def is_choice(self, cells: Sequence[Cell]) -> bool:
        answers = [self._parts[number] for number, _place in cells]
        if (kind := self._type(answers[0][0])) in _WRITTEN | _SHORT | _PICKED:
            return kind in _PICKED
        matches = {self._cell(row, "answermatch").casefold() for rows in answers for row in rows}
        options = {frozenset(self._cell(row, "answer") for row in rows) for rows in answers}
        is_listed = len(options) == 1 and len(options.pop()) > 1 and len(matches) == 2
        return matches <= _TICKS or is_listed

    def _picked(self, parts: Sequence[Row]) -> str:
        pairs = [(self._cell(row, "answer"), self._cell(row, "answermatch")) for row in parts]
        if len(pairs) == 1 and not pairs[0][1]:
            return cell_text(pairs[0][0])
        picked = (
            cell_text(option if match.casefold() == "checked" else f"{option} → {match}")
            for option, match in pairs
            if match and match.casefold() != "unchecked"
        )
        return "; ".join(sorted(picked))

    def _written(self, parts: Sequence[Row]) -> Written:
        cells = (self._cell(row, name) for row in parts for name in ("answer", "answermatch"))
        read = [read_cell(cell) for cell in dict.fromkeys(cells)]
        text = "\n\n".join(text for text, _documents in read if text)
        documents = next((documents for _text, documents in read if documents), ())
        if not documents and any(is_handed_in(text) for text, _documents in read):
            documents = attached()
        if not (text or documents) and number_from(self._cell(parts[0], "score")):
            problem = _("It has points but no text, so it may be a file. See it in the LMS.")
            documents = (typed_text_with(problem),)
        return text, documents

    @cached_property
    def _typed_in(self) -> dict[str, tuple[str, ...]]:
        """Each question's columns of what students typed. Another may hold the right answer."""
        given: dict[str, set[_Typed]] = defaultdict(set)
        for (number, _place), question in self.asked.items():
            if not question.is_choice:
                rows = self._parts[number]
                answers = tuple(self._cell(row, "answer") for row in rows)
                matches = tuple(self._cell(row, "answermatch") for row in rows)
                given[question.key].add((answers, matches))
        is_match_used = any(any(matches) for typed in given.values() for _answers, matches in typed)
        return {key: _typed_columns(typed, is_match_used) for key, typed in given.items()}

    @cached_property
    def _parts(self) -> dict[int, list[Row]]:
        """Each answer's rows, by the number of the first."""
        answers = defaultdict(list)
        for row in self.table.rows:
            question = [self._cell(row, name) for name in ("section", "q", "qtitle", "qtext")]
            is_heading = not (self._type(row) or self._cell(row, "q") or self._cell(row, "answer"))
            if not is_heading:
                answers[self.attempt_of(row), *question].append(row)
        return {rows[0].number: rows for rows in answers.values()}

    @cached_property
    def _has_ends(self) -> bool:
        return any(self._cell(row, "attemptend") for row in self.table.rows)

    def _type(self, row: Row) -> str:
        return re.sub(r"\W", "", self._cell(row, "qtype").upper())

    def _cell(self, row: Row, name: str) -> str:
        return row.cells[self._places[name]] if name in self._places else ""

    @cached_property
    def _people(self) -> list[int]:
        first = min(place for name, place in self._places.items() if name not in _PEOPLE)
        named = [place for name, place in self._places.items() if name in _PEOPLE]
        return sorted({*named, *(place for place in range(first) if self.headers[place])})

    @cached_property
    def _places(self) -> dict[str, int]:
        named = {name: place for name in _HEADERS if (place := self.headed(name)) is not None}
        is_worded = "qtext" in named or "qtitle" in named
        if is_worded and "answer" in named and ("qtype" in named or "answermatch" in named):
            # A survey's export counts responses, and names its students in rows of their own.
            return named if self.headed("responses") is None else {}
        filled = [place for place, header in enumerate(self.headers) if header]
        if len(filled) != len(_HEADERS):
            return {}
        places = dict(zip(_HEADERS, filled, strict=True))
        tests = {
            **dict.fromkeys(["attempt", "q", "difficulty", "outof"], is_number),
            "attemptstart": lambda cell: bool(_DATE.search(cell)),
            "bonus": str.isalpha,
        }
        is_shaped = all(self.holding(test, [places[name]]) for name, test in tests.items())
        return places if is_shaped else {}


def _typed_columns(typed: set[_Typed], is_match_used: bool) -> tuple[str, ...]:
    """A right answer is the same for everyone. Empty if that may be all that there is."""
    answers = {one for one, _matches in typed}
    matches = {one for _answers, one in typed if any(one)}
    if not matches:
        is_doubtful = is_match_used and len(answers) == 1 and any(map(any, answers))
        return () if is_doubtful else ("answer",)
    if not any(any(one) and any(other) for one, other in typed):
        return "answer", "answermatch"
    is_ticked = all(cell.casefold() in _TICKS for one in matches for cell in one)
    return ("answer",) if is_ticked or len(answers) > len(matches) else ("answermatch",)
