"""Moodle's grading worksheet: a row per participant, with their online text but not their files."""

import re
from collections.abc import Sequence
from functools import cached_property

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.answers.readers.questions import SUBMISSION_KEY, SUBMISSION_LABEL
from essaygrade.answers.readers.tables.cells import Written
from essaygrade.answers.readers.tables.columns import ColumnRole
from essaygrade.answers.readers.tables.common.moodle import NOTHING, MoodleTable
from essaygrade.answers.readers.tables.common.plain import Asked
from essaygrade.answers.readers.tables.grids import Row
from essaygrade.answers.readers.tables.headers import MOODLE_PARTICIPANT, MOODLE_STATUS
from essaygrade.answers.readers.tables.layout import AnswerColumns
from essaygrade.answers.readers.tables.numbers import is_number
from essaygrade.answers.readers.tables.students import participant_key
from essaygrade.answers.records import DocumentRecord

_ONLINE_TEXT_ONLY = gettext_noop(
    "A worksheet holds online text only, and this submission has none. Add the assignment's ZIP, "
    "from “Download all submissions”."
)
_NOT_SUBMITTED = re.compile(r"no submission|ei palautusta|keine abgabe|ingen inlämning", re.I)
_DRAFT = re.compile(r"draft|luonnos|entwurf|utkast", re.I)
_OWN_HEADERS = ("onlinetext", "gradecanbechanged")
_LAST_MODIFIED = re.compile(r"[^?]+\([^\d(]+\)")


class GradingWorksheet(MoodleTable):
    title = gettext_noop("Moodle's grading worksheet")

    def fits(self) -> bool:
        is_named = None not in (self.headed("identifier"), self.headed(*_OWN_HEADERS))
        statuses = [] if self._status is None else self.column(self._status)
        is_shaped = any(map(MOODLE_STATUS.fullmatch, statuses)) or len(self._modified) == 2
        return self._identifier is not None and (is_named or (bool(statuses) and is_shaped))

    def roles(self) -> list[ColumnRole]:
        guessed = {role: place for place, role in enumerate(super().roles())}
        people = range((self._identifier or 0) + 1, self._status or 0)
        places = {
            ColumnRole.NAME: guessed.get(ColumnRole.NAME, people[0] if people else None),
            ColumnRole.EMAIL: guessed.get(ColumnRole.EMAIL, self.email_among(people)),
            ColumnRole.MAX_POINTS: guessed.get(ColumnRole.MAX_POINTS, self._maximum()),
            ColumnRole.STUDENT_ID: self._identifier,
            ColumnRole.ANSWER: self._online_text(),
        }
        return self.with_roles(places)

    def check(self, roles: Sequence[ColumnRole]) -> None:
        is_adjacent = len(self._modified) == 2 and self._modified[1] - self._modified[0] == 1
        if ColumnRole.ANSWER not in roles and is_adjacent:
            raise UnreadableFile(
                _(
                    "This is a grading worksheet without online text, so it holds no answers. "
                    "Upload the assignment's ZIP instead, from “Download all submissions”."
                )
            )

    def remark(self, row: Row) -> str:
        if not self._is_submitted(row):
            return _("Nothing was submitted, which counts as a blank answer")
        return _("A draft that was not submitted") if _DRAFT.match(self._status_of(row)) else ""

    def warnings(self) -> list[str]:
        return [
            _(
                "A worksheet runs paragraphs together and lacks attached files. The assignment's "
                "ZIP has both, and can be added to the same assessment."
            )
        ]

    def student_key(self, key: str) -> str:
        found = MOODLE_PARTICIPANT.fullmatch(key)
        return participant_key(found["number"]) if found else key

    def questions(
        self, columns: AnswerColumns, rows: Sequence[Row], occurrence: int
    ) -> list[Asked | None]:
        return [Asked(SUBMISSION_KEY, SUBMISSION_KEY, label=SUBMISSION_LABEL)] * len(rows)

    def answer(self, columns: AnswerColumns, row: Row) -> Written:
        text = self.text(columns, row, ColumnRole.ANSWER)
        if text or not self._is_submitted(row):
            return text, ()
        return text, (DocumentRecord("Submitted files", b"", problem=_(_ONLINE_TEXT_ONLY)),)

    def _is_submitted(self, row: Row) -> bool:
        is_dated = not self._modified or row.cells[self._modified[0]] not in NOTHING
        status = self._status_of(row)
        if status.casefold().startswith("submitted"):
            return True
        return is_dated and not _NOT_SUBMITTED.match(status)

    def _status_of(self, row: Row) -> str:
        return "" if self._status is None else row.cells[self._status]

    def _online_text(self) -> int | None:
        named = self.headed("onlinetext", "verkkoteksti", "texteingabeonline", "textonline")
        if named is None and len(self._modified) == 2:
            submitted, graded = self._modified
            return submitted + 1 if graded - submitted == 2 else None
        return named

    def _maximum(self) -> int | None:
        """It is the same in every row, and follows the grade, which may be too."""
        between = range(self._status or 0, self._modified[0] if self._modified else 0)
        constant = [place for place in reversed(between) if len(set(self.column(place))) == 1]
        return self.holding(is_number, constant)

    @cached_property
    def _identifier(self) -> int | None:
        first = next(place for place, header in enumerate(self.headers) if header)
        named = self.headed("identifier")
        return self.holding(MOODLE_PARTICIPANT.fullmatch, [first if named is None else named])

    @cached_property
    def _status(self) -> int | None:
        named = self.headed("status", "tila")
        every = range(len(self.headers))
        return self.holding(MOODLE_STATUS.fullmatch, every) if named is None else named

    @cached_property
    def _modified(self) -> list[int]:
        """“Last modified (submission)” and “Last modified (grade)”, which enclose the text."""
        places = [n for n, header in enumerate(self.headers) if _LAST_MODIFIED.fullmatch(header)]
        is_reversed = places and self.headed("lastmodifiedsubmission") == places[-1]
        return places[-2:][:: -1 if is_reversed else 1]
