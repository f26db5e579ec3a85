"""A corpus's essays, for measurements that do not care who wrote them."""

from pathlib import Path

from essaygrade.answers.readers import (
    ColumnRole,
    Repeats,
    Table,
    format_of,
    open_files,
    read_file,
    read_records,
)
from essaygrade.answers.readers.entries import entries_at
from essaygrade.answers.readers.tables.columns import STUDENT_ROLES
from essaygrade.answers.records import ClassRecords, Kind


def read_essays(path: Path) -> ClassRecords:
    """A table's writers are left out, since a corpus may have IDs that an upload would refuse."""
    table = open_files(entries_at(path))
    if not isinstance(table, Table):
        return read_file(path, kind=Kind.ESSAY)
    guessed = format_of(table).roles()
    roles = [ColumnRole.IGNORED if role in STUDENT_ROLES else role for role in guessed]
    return read_records(table, roles, Repeats.REFUSE, Kind.ESSAY)
