"""An upload's files, opened and read as the instructor has chosen so far."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.http import QueryDict
from django.utils.translation import gettext as _

from essaygrade.answers.models import READERS, Answer, Assessment
from essaygrade.answers.readers import (
    ColumnRole,
    Entry,
    Repeats,
    StudentsBy,
    Table,
    UnreadableFile,
    format_of,
    open_files,
    read_records,
    read_submissions,
)
from essaygrade.answers.readers.submissions import SeveralAttempts
from essaygrade.answers.records import ClassRecords
from essaygrade.grading.uploads.encodings import chosen_encoding
from essaygrade.grading.uploads.question_choices import SAMPLES

_GRADE_ROLES = (ColumnRole.POINTS, ColumnRole.FEEDBACK)


@dataclass(frozen=True)
class ColumnChoice:
    header: str
    role: ColumnRole
    samples: list[str]


class OpenedFiles:
    def __init__(
        self, files: Sequence[Entry], posted: QueryDict, assessments: Sequence[Assessment]
    ) -> None:
        contents = _digest(repr([_digest(file.read()) for file in files]).encode())
        self.encoding = chosen_encoding(posted) if contents in posted.get("fingerprint", "") else ""
        self._opened = open_files(files, posted.get("sheet", ""), self.encoding)
        self.table = self._opened if isinstance(self._opened, Table) else None
        layout = self.table and (self.table.sheet, self.table.headers)
        self.fingerprint = contents + _digest(repr(layout).encode())
        # Choices made for another file or sheet say nothing about this one.
        self.is_previewed = posted.get("fingerprint") == self.fingerprint
        self.choices = posted if self.is_previewed else QueryDict()
        self.opened_from = posted.get("opened_from", "")
        self.title = _title_of(files)
        by = self.choices.get("students_by", "")
        self.students_by = StudentsBy(by) if by in StudentsBy.values else None
        self.roles = self._roles(self.table, assessments) if self.table else []

    def read(self, repeats: Repeats) -> tuple[ClassRecords, str]:
        """The records, or a problem that a choice on the page can mend. Any other is raised."""
        mendable = UnreadableFile if self.table else SeveralAttempts
        try:
            if isinstance(self._opened, Table):
                return read_records(self._opened, self.roles, repeats), ""
            return read_submissions(self._opened, self.students_by, repeats=repeats), ""
        except mendable as error:
            return ClassRecords([], []), str(error)

    @property
    def columns(self) -> list[ColumnChoice]:
        if self.table is None:
            return []
        columns = []
        for place, header in enumerate(self.table.headers):
            cells = dict.fromkeys(row.cells[place] for row in self.table.rows[:200])
            samples = [cell for cell in cells if cell][:SAMPLES]
            columns.append(ColumnChoice(header, self.roles[place], samples))
        return columns

    @property
    def is_remapped(self) -> bool:
        return self.table is not None and self.roles != format_of(self.table).roles()

    @property
    def roles_to_remember(self) -> list[tuple[str, ColumnRole]]:
        roles = [ColumnRole.IGNORED if role in _GRADE_ROLES else role for role in self.roles]
        return list(zip(self.table.headers, roles, strict=True)) if self.table else []

    def _roles(self, table: Table, assessments: Sequence[Assessment]) -> list[ColumnRole]:
        """As chosen, else as they were for the last file with these headers, else guessed."""
        chosen = self.choices.getlist("role")
        if len(chosen) == len(table.headers) and set(chosen) <= set(ColumnRole.values):
            return [ColumnRole(role) for role in chosen]
        for assessment in reversed(assessments):
            if [header for header, _ in assessment.column_roles] == table.headers:
                return _as_stored(assessment, format_of(table).roles())
        roles = format_of(table).roles()
        # Other columns would give the students and questions of this assessment other keys.
        opened = (one for one in assessments if str(one.pk) == self.opened_from)
        for header, role in next((one.column_roles for one in opened), []):
            is_key = role in (ColumnRole.STUDENT_ID, ColumnRole.QUESTION_ID) and role not in roles
            place = table.headers.index(header) if header in table.headers else None
            if is_key and place is not None and roles[place] == ColumnRole.IGNORED:
                roles[place] = ColumnRole(role)
        return roles


def _as_stored(assessment: Assessment, guessed: Sequence[ColumnRole]) -> list[ColumnRole]:
    """With the maximums that older readers ignored: all of Blackboard's tests share a header."""
    stored = [ColumnRole(role) for _, role in assessment.column_roles]
    older = Answer.objects.filter(question__assessment=assessment, readers__lt=READERS)
    if ColumnRole.MAX_POINTS in stored or not older.exists():
        return stored
    return [
        guess if (role, guess) == (ColumnRole.IGNORED, ColumnRole.MAX_POINTS) else role
        for role, guess in zip(stored, guessed, strict=True)
    ]


def _title_of(files: Sequence[Entry]) -> str:
    first = files[0].path
    if len(first.parts) > 1:
        return first.parts[0]
    return first.stem.removesuffix(".tar") if len(files) == 1 else _("Documents")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
