"""The downloads that are taken for the one with the answers, but hold only marks.

Moodle's are as in its source, in mod/quiz/report/overview and grade/export.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from django.utils.translation import gettext as _

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.tables.columns import STUDENT_ROLES, ColumnRole
from essaygrade.answers.readers.tables.common.plain import TableFormat
from essaygrade.answers.readers.tables.headers import (
    MOODLE_GRADE,
    Meaning,
    meaning_of,
    number_in,
    reads_as_question,
)
from essaygrade.answers.readers.tables.numbers import is_number, number_from

_QUESTION_MARK = re.compile(r"[^\d/]{0,20}\d[^/]{0,15}/ ?\d+(?P<decimals>[.,]\d+)?")
_TIME = re.compile(r"\d[:.h時] ?\d\d|^\d{5},\d")
_UNIX_TIME = re.compile(r"[12](?:\d{9}(?:\.0)?|[.,]\d+E\+0?9)", re.I)
_CANVAS_ASSIGNMENT = re.compile(r".+ \(\d+\)")
_BLACKBOARD_COLUMN = re.compile(r"[^|]+\d[^\d|]{0,40}\] ?\|\d+")
_WORDS_FOR_NO_MARK = 2


class MarksOnly(TableFormat):
    def fits(self) -> bool:
        return bool(self._refusal)

    def roles(self) -> list[ColumnRole]:
        return [role if role in STUDENT_ROLES else ColumnRole.IGNORED for role in super().roles()]

    def check(self, roles: Sequence[ColumnRole]) -> None:
        if ColumnRole.ANSWER not in roles:
            raise UnreadableFile(self._refusal)

    @cached_property
    def _refusal(self) -> str:
        if Meaning.ANSWER in map(meaning_of, self.headers):
            return ""
        if self._is_moodles_grades():
            return _(
                "This is Moodle's Grades report, which has marks but no answers. In the quiz's "
                "Results, choose the Responses report, tick “question text” and download that."
            )
        if self._is_moodles_gradebook():
            return _(
                "This is Moodle's gradebook, which has marks but no answers. Download a quiz's "
                "Responses report, or an assignment's ZIP from “Download all submissions”."
            )
        if self._is_canvas_gradebook():
            return _(
                "This is Canvas's gradebook, which has marks but no answers. Download a quiz's "
                "Student Analysis report, or an assignment's ZIP from “Download Submissions”."
            )
        if self._is_item_analysis():
            return _(
                "This is Canvas's Item Analysis, which has statistics but no answers. Download "
                "the quiz's Student Analysis report."
            )
        if any(map(_BLACKBOARD_COLUMN.fullmatch, self.headers)):
            return _(
                "This is Blackboard's gradebook, which has marks but no answers. Choose “Download "
                "Results” for a test, or download an assignment's files."
            )
        if self.headed("endoflineindicator") is not None:
            return _(
                "This is Brightspace's gradebook, which has marks but no answers. Export a quiz's "
                "attempts from its Grade page, or download an assignment's files."
            )
        return ""

    def _is_moodles_grades(self) -> bool:
        grade = next((n for n, one in enumerate(self.headers) if MOODLE_GRADE.fullmatch(one)), None)
        if grade is None:
            return False
        after = {n: one for n, one in enumerate(self.headers) if n > grade and one}
        marks = {n: found for n, one in after.items() if (found := _QUESTION_MARK.fullmatch(one))}
        others = [one for n, one in after.items() if n not in marks and "/" not in one]
        if len(others) > 1 or any(number_in(one) or reads_as_question(one) for one in others):
            return False
        has_times = grade >= 6 and all(self.holding(_TIME.search, [grade - n]) for n in (2, 3))
        is_moodles = has_times or (bool(marks) and all(one["decimals"] for one in marks.values()))
        return is_moodles and self._holds_marks(list(marks))

    def _is_moodles_gradebook(self) -> bool:
        last = max(place for place, header in enumerate(self.headers) if header)
        is_stamped = self.holding(_UNIX_TIME.fullmatch, [last]) is not None
        is_shaped = is_stamped and last >= 3 and self.headers[last - 1].endswith((")", "）"))
        return is_shaped or self.headed("lastdownloadedfromthiscourse") is not None

    def _is_canvas_gradebook(self) -> bool:
        places = [n for n, one in enumerate(self.headers) if _CANVAS_ASSIGNMENT.fullmatch(one)]
        if not places or places[0] < 3:
            return False
        # Above the students, a row with no ID gives the points possible.
        has_maximums = any(
            not row.cells[1] and all(is_number(row.cells[place]) for place in places)
            for row in self.table.rows[:3]
        )
        is_named = None not in (self.headed("sisloginid"), self.headed("section"))
        return has_maximums or (is_named and self._holds_marks(places))

    def _is_item_analysis(self) -> bool:
        if self.headed("difficultyindex", "itemdifficulty", "discriminationindex") is not None:
            return self.headed("questionid", "itemid") is not None
        # Those who answered are the top, the middle and the bottom students together.
        counts = ([number_from(cell) or 0 for cell in row.cells[2:6]] for row in self.table.rows)
        return (
            len(self.headers) >= 18
            and all(one[0] == sum(one[1:]) for one in counts)
            and all(self.holding(is_number, [place]) for place in range(2, 16))
        )

    def _holds_marks(self, places: Sequence[int]) -> bool:
        """Numbers, but for a phrase such as “Requires grading”."""
        cells = {cell for place in places for cell in self.column(place)}
        return sum(any(map(str.isalpha, cell)) for cell in cells) <= _WORDS_FOR_NO_MARK
